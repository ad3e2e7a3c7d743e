//! Writes rows of properties as they arrive, in one of five formats. Only sorting holds any back.

mod compare;
#[cfg(feature = "parquet")]
mod parquet;
mod plain;
mod table;

use std::cmp::Reverse;
use std::io::{self, Write};
use std::rc::Rc;

use crate::{Property, Rows};

pub use compare::{Totals, compare};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// For people, in 100 columns.
    Table,
    /// What `opt -passes='print<func-properties>'` prints.
    Llvm,
    Json,
    Csv,
    Parquet,
}

impl Format {
    pub const NAMES: [(&str, Format); 5] = [
        ("table", Format::Table),
        ("llvm", Format::Llvm),
        ("json", Format::Json),
        ("csv", Format::Csv),
        ("parquet", Format::Parquet),
    ];
}

/// One function.
struct Row<'a> {
    file: &'a str,
    function: &'a [u8],
    /// By [`Property::index`].
    values: &'a [u32],
}

/// One format's writer.
trait Sink {
    fn row(&mut self, row: &Row<'_>) -> io::Result<()>;
    fn finish(self: Box<Self>) -> io::Result<()>;
}

/// Which rows to keep, and in what order.
#[derive(Clone, Copy, Debug)]
pub struct Ranking {
    /// The largest come first. Ties keep the order of the input.
    pub by: Property,
    pub top: Option<usize>,
}

struct HeldRow {
    file: Rc<str>,
    function: Box<[u8]>,
    values: Box<[u32]>,
}

pub struct Report<'a> {
    sink: Box<dyn Sink + 'a>,
    ranking: Option<Ranking>,
    held: Vec<HeldRow>,
}

impl<'a> Report<'a> {
    pub fn new(
        format: Format,
        columns: &'a [Property],
        ranking: Option<Ranking>,
        out: &'a mut (dyn Write + Send),
    ) -> io::Result<Report<'a>> {
        let sink: Box<dyn Sink> = match format {
            Format::Table => Box::new(table::Table::new(columns, out)),
            Format::Llvm => Box::new(plain::Llvm::new(columns, out)),
            Format::Json => Box::new(plain::Json::new(columns, out)?),
            Format::Csv => Box::new(plain::Csv::new(columns, out)?),
            #[cfg(feature = "parquet")]
            Format::Parquet => Box::new(parquet::Parquet::new(columns, out)?),
            #[cfg(not(feature = "parquet"))]
            Format::Parquet => {
                return Err(io::Error::other("this build has no Parquet; install with --features parquet"));
            }
        };
        Ok(Report { sink, ranking, held: Vec::new() })
    }

    /// Adds a module's rows, which must have every column, and the one that is sorted by.
    pub fn add(&mut self, file: &str, rows: &Rows) -> io::Result<()> {
        let Some(ranking) = self.ranking else {
            return rows.iter().try_for_each(|(function, values)| self.sink.row(&Row { file, function, values }));
        };
        let file: Rc<str> = file.into();
        let hold = |(function, values): (&[u8], &[u32])| HeldRow {
            file: file.clone(),
            function: function.into(),
            values: values.into(),
        };
        self.held.extend(rows.iter().map(hold));
        if ranking.top.is_some_and(|top| self.held.len() / 2 > top) {
            self.rank(ranking);
        }
        Ok(())
    }

    fn rank(&mut self, ranking: Ranking) {
        self.held.sort_by_key(|row| Reverse(row.values[ranking.by.index()]));
        self.held.truncate(ranking.top.unwrap_or(usize::MAX));
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.ranking.into_iter().for_each(|ranking| self.rank(ranking));
        for HeldRow { file, function, values } in &self.held {
            self.sink.row(&Row { file, function, values })?;
        }
        self.sink.finish()
    }
}
