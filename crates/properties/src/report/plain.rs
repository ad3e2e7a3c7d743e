//! LLVM's format, JSON and CSV. In the last two, bytes of a name that are not UTF-8 become U+FFFD.

use std::borrow::Cow;
use std::io::{self, Write};

use super::{Row, Sink};
use crate::Property;
use crate::table::FORMAT_VERSION;

/// Appends a number. This is most of the work of a report, and `write!` takes several times as long.
fn push_number(text: &mut Vec<u8>, number: u32) {
    if number >= 10 {
        push_number(text, number / 10);
    }
    text.push(b'0' + (number % 10) as u8);
}

/// Makes lines of text in which each value follows a label.
struct Labelled {
    columns: Vec<(Property, String)>,
    text: Vec<u8>,
}

impl Labelled {
    fn new(columns: &[Property], label: impl Fn(&str) -> String) -> Labelled {
        Labelled { columns: columns.iter().map(|&column| (column, label(column.name()))).collect(), text: Vec::new() }
    }

    fn row(&mut self, start: &[&[u8]], values: &[u32], end: &[u8]) -> &[u8] {
        self.text.clear();
        start.iter().for_each(|part| self.text.extend_from_slice(part));
        for (column, label) in &self.columns {
            self.text.extend_from_slice(label.as_bytes());
            push_number(&mut self.text, values[column.index()]);
        }
        self.text.extend_from_slice(end);
        &self.text
    }
}

pub(super) struct Llvm<'a> {
    lines: Labelled,
    out: &'a mut (dyn Write + Send),
}

impl<'a> Llvm<'a> {
    pub fn new(columns: &[Property], out: &'a mut (dyn Write + Send)) -> Self {
        Llvm { lines: Labelled::new(columns, |name| format!("\n{name}: ")), out }
    }
}

impl Sink for Llvm<'_> {
    fn row(&mut self, row: &Row<'_>) -> io::Result<()> {
        let start = [b"Printing analysis results of CFA for function '", row.function, b"':"];
        self.out.write_all(self.lines.row(&start, row.values, b"\n\n"))
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        Ok(())
    }
}

/// An object with the format's version and a list of functions, each on a line.
pub(super) struct Json<'a> {
    lines: Labelled,
    out: &'a mut (dyn Write + Send),
    separator: &'static str,
}

impl<'a> Json<'a> {
    pub fn new(columns: &'a [Property], out: &'a mut (dyn Write + Send)) -> io::Result<Self> {
        write!(out, "{{\"version\": {FORMAT_VERSION}, \"functions\": [")?;
        Ok(Json { lines: Labelled::new(columns, |name| format!(", \"{name}\": ")), out, separator: "" })
    }
}

impl Sink for Json<'_> {
    fn row(&mut self, row: &Row<'_>) -> io::Result<()> {
        let file = serde_json::json!(row.file);
        let function = serde_json::json!(String::from_utf8_lossy(row.function));
        let separator = std::mem::replace(&mut self.separator, ",");
        let start = format!("{separator}\n{{\"file\": {file}, \"function\": {function}");
        self.out.write_all(self.lines.row(&[start.as_bytes()], row.values, b"}"))
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        self.out.write_all(b"\n]}\n")
    }
}

pub(super) struct Csv<'a> {
    columns: &'a [Property],
    writer: csv::Writer<&'a mut (dyn Write + Send)>,
}

/// Puts an apostrophe before text that a spreadsheet would take for a formula, and before text that starts with one
/// already, so that taking one off always gives the text back.
pub(super) fn inert(text: &str) -> Cow<'_, str> {
    let is_risky = text.starts_with(['\'', '\t', '\r', '\n']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_risky { format!("'{text}").into() } else { text.into() }
}

/// Keeps the kind of an I/O error, which the crate's own conversion hides.
pub(super) fn csv_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

impl<'a> Csv<'a> {
    pub fn new(columns: &'a [Property], out: &'a mut (dyn Write + Send)) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(out);
        writer
            .write_record(["file", "function"].into_iter().chain(columns.iter().map(|column| column.name())))
            .map_err(csv_error)?;
        Ok(Csv { columns, writer })
    }
}

impl Sink for Csv<'_> {
    fn row(&mut self, row: &Row<'_>) -> io::Result<()> {
        let mut record = csv::ByteRecord::with_capacity(512, self.columns.len() + 2);
        record.push_field(inert(row.file).as_bytes());
        record.push_field(inert(&String::from_utf8_lossy(row.function)).as_bytes());
        let mut digits = Vec::new();
        for column in self.columns {
            digits.clear();
            push_number(&mut digits, row.values[column.index()]);
            record.push_field(&digits);
        }
        self.writer.write_byte_record(&record).map_err(csv_error)
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.writer.flush()
    }
}
