//! The table for people: 100 columns wide, with demangled names. Its widths are fixed, so that it can stream.
//!
//! A function takes one line if the columns leave room for its name, and otherwise a paragraph.

use std::io::{self, Write};

use limpid_demangle::{Detail, demangle};

use super::{Row, Sink};
use crate::Property;

pub(super) const WIDTH: usize = 100;
/// The least room for a name beside the numbers.
const NAME_WIDTH: usize = 24;
/// A paragraph has two cells on a line.
const CELL_WIDTH: usize = WIDTH / 2 - 2;

pub(super) struct Table<'a> {
    columns: &'a [Property],
    out: &'a mut (dyn Write + Send),
    /// The room for a name, if a function takes one line.
    name_width: Option<usize>,
    file: Option<String>,
}

fn column_width(column: Property) -> usize {
    column.heading().len().max(6)
}

impl<'a> Table<'a> {
    pub fn new(columns: &'a [Property], out: &'a mut (dyn Write + Send)) -> Self {
        let numbers: usize = columns.iter().map(|&column| column_width(column) + 1).sum();
        Table {
            columns,
            out,
            name_width: WIDTH.checked_sub(numbers + 1).filter(|&room| room >= NAME_WIDTH),
            file: None,
        }
    }
}

impl Sink for Table<'_> {
    fn row(&mut self, row: &Row<'_>) -> io::Result<()> {
        let out = &mut self.out;
        if self.file.is_none() && self.name_width.is_some() {
            self.columns
                .iter()
                .try_for_each(|&column| write!(out, "{:>1$} ", column.heading(), column_width(column)))?;
            writeln!(out, " function")?;
        }
        if self.file.as_deref() != Some(row.file) {
            writeln!(out, "{}:", shortened(row.file, WIDTH - 1))?;
            self.file = Some(row.file.into());
        }
        let name = demangled(row.function);
        if let Some(room) = self.name_width {
            self.columns
                .iter()
                .try_for_each(|&column| write!(out, "{:>1$} ", row.values[column.index()], column_width(column)))?;
            return writeln!(out, " {}", shortened(&name, room));
        }
        writeln!(out, "{}", shortened(&name, WIDTH))?;
        for pair in self.columns.chunks(2) {
            for column in pair {
                let room = CELL_WIDTH.saturating_sub(column.name().len() + 1);
                write!(out, "  {} {:>room$}", column.name(), row.values[column.index()])?;
            }
            writeln!(out)?;
        }
        writeln!(out)
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        Ok(())
    }
}

fn demangled(name: &[u8]) -> String {
    if name.is_empty() { "(unnamed)".into() } else { demangle(&String::from_utf8_lossy(name), Detail::Name) }
}

/// At most `room` characters, with the middle left out, and none that a terminal would act on.
pub(super) fn shortened(text: &str, room: usize) -> String {
    let chars: Vec<char> = text.chars().map(|each| if each.is_control() { '?' } else { each }).collect();
    if chars.len() <= room {
        return chars.into_iter().collect();
    }
    let start = (room - 1) / 2;
    chars[..start].iter().chain(&['…']).chain(&chars[chars.len() - (room - 1 - start)..]).collect()
}
