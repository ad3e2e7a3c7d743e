//! Corpora side by side: each property's total, divided by the number of functions, blocks, instructions or operands.

use std::io::{self, Write};

use serde_json::json;

use super::Format;
use super::plain::{csv_error, inert};
use super::table::{WIDTH, shortened};
use crate::table::{BLOCKS, COUNT, FORMAT_VERSION, INSTRUCTIONS, Per};
use crate::{Property, Rows, Set};

/// The sums of one corpus.
pub struct Totals {
    name: String,
    functions: u64,
    sums: [u64; COUNT],
}

impl Totals {
    pub fn new(name: String) -> Totals {
        Totals { name, functions: 0, sums: [0; COUNT] }
    }

    /// Adds rows that have at least the detailed properties.
    pub fn add(&mut self, rows: &Rows) {
        for (_, values) in rows.iter() {
            self.functions += 1;
            self.sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += u64::from(value));
        }
    }

    fn count(&self, unit: Per) -> u64 {
        let operand_kinds = Set::Detailed.properties().filter(|property| property.per() == Per::Operand);
        match unit {
            Per::Function => self.functions,
            Per::Block => self.sums[BLOCKS.index()],
            Per::Instruction => self.sums[INSTRUCTIONS.index()],
            Per::Operand => operand_kinds.map(|kind| self.sums[kind.index()]).sum(),
        }
    }

    fn share(&self, property: Property) -> f64 {
        self.sums[property.index()] as f64 / self.count(property.per()).max(1) as f64
    }
}

const UNITS: [(Per, &str); 4] =
    [(Per::Function, "function"), (Per::Block, "block"), (Per::Instruction, "instruction"), (Per::Operand, "operand")];

fn unit_name(property: Property) -> &'static str {
    UNITS[property.per() as usize].1
}

/// Writes the comparison as JSON, as CSV, or for any other format as a table.
pub fn compare(corpora: &[Totals], columns: &[Property], format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Json => as_json(corpora, columns, out),
        Format::Csv => as_csv(corpora, columns, out),
        _ => as_table(corpora, columns, out),
    }
}

fn as_json(corpora: &[Totals], columns: &[Property], out: &mut dyn Write) -> io::Result<()> {
    let describe = |corpus: &Totals| {
        let entry = |&column: &Property| {
            let figures =
                json!({"total": corpus.sums[column.index()], "per": unit_name(column), "share": corpus.share(column)});
            (column.name().to_owned(), figures)
        };
        let properties: serde_json::Map<_, _> = columns.iter().map(entry).collect();
        json!({"name": corpus.name, "functions": corpus.functions, "properties": properties})
    };
    writeln!(
        out,
        "{:#}",
        json!({"version": FORMAT_VERSION, "corpora": corpora.iter().map(describe).collect::<Vec<_>>()})
    )
}

fn as_csv(corpora: &[Totals], columns: &[Property], out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let names = corpora.iter().map(|corpus| inert(&corpus.name).into_owned());
    writer.write_record(["property".into(), "per".into()].into_iter().chain(names)).map_err(csv_error)?;
    for &column in columns {
        let shares = corpora.iter().map(|corpus| corpus.share(column).to_string());
        writer
            .write_record([column.name().into(), unit_name(column).into()].into_iter().chain(shares))
            .map_err(csv_error)?;
    }
    writer.flush()
}

/// Three corpora fit across the page, each with its share and how many times the first corpus's that is.
fn as_table(corpora: &[Totals], columns: &[Property], out: &mut dyn Write) -> io::Result<()> {
    const LABEL: usize = 42;
    const CELL: usize = (WIDTH - LABEL) / 3;
    let line = |out: &mut dyn Write, label: &str, cells: &mut dyn Iterator<Item = (String, String)>| {
        let cells: String = cells.map(|(figure, ratio)| format!("{figure:>0$}{ratio:>8}", CELL - 8)).collect();
        writeln!(out, "{}", format!("{label:LABEL$}{cells}").trim_end())
    };
    for (number, corpus) in (1..).zip(corpora) {
        writeln!(out, "{:>4} {}", format!("[{number}]"), shortened(&corpus.name, WIDTH - 6))?;
    }
    for (page, shown) in corpora.chunks(3).enumerate() {
        for (unit, name) in UNITS {
            writeln!(out)?;
            let mut heads = (3 * page + 1..).take(shown.len()).map(|number| (format!("[{number}]"), String::new()));
            line(out, "", &mut heads)?;
            line(
                out,
                &format!("{name}s"),
                &mut shown.iter().map(|corpus| (corpus.count(unit).to_string(), String::new())),
            )?;
            for &column in columns.iter().filter(|column| column.per() == unit) {
                line(
                    out,
                    &format!("  {}", column.name()),
                    &mut shown.iter().map(|corpus| cell(corpus, &corpora[0], column)),
                )?;
            }
        }
    }
    writeln!(out, "\nEach figure is a share of the count above it, or for functions a mean. × compares it with [1].")
}

fn cell(corpus: &Totals, first: &Totals, column: Property) -> (String, String) {
    let share = corpus.share(column);
    let base = first.share(column);
    let figure = if column.per() == Per::Function { format!("{share:.2} ") } else { format!("{:.3}%", 100.0 * share) };
    let ratio = match share / base {
        ratio if std::ptr::eq(corpus, first) || !ratio.is_finite() => String::new(),
        ratio @ ..100.0 => format!("{ratio:.2}×"),
        ratio => format!("{ratio:.0}×"),
    };
    (figure, ratio)
}
