//! Parquet: two columns of text and one of unsigned 32-bit integers for each property, compressed with Snappy.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, Int32Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};

use super::{Row, Sink};
use crate::Property;
use crate::table::FORMAT_VERSION;

/// How many values are unpacked at once.
const BATCH: usize = 256;

type Out<'a> = &'a mut (dyn Write + Send);

pub(super) struct Parquet<'a> {
    columns: &'a [Property],
    writer: SerializedFileWriter<Out<'a>>,
    /// The rows of the current group, by column.
    files: Texts,
    functions: Texts,
    values: Vec<Numbers>,
    rows_waiting: usize,
    rows_written: usize,
}

/// A column of text, in runs of equal rows.
#[derive(Default)]
struct Texts {
    bytes: Vec<u8>,
    /// The length of each run's text, and its number of rows.
    runs: Vec<(u32, u32)>,
}

impl Texts {
    fn push(&mut self, text: &str) {
        match self.runs.last_mut() {
            Some((length, rows)) if *length as usize == text.len() && self.bytes.ends_with(text.as_bytes()) => {
                *rows += 1
            }
            _ => {
                self.bytes.extend_from_slice(text.as_bytes());
                self.runs.push((text.len() as u32, 1));
            }
        }
    }

    fn drain(&mut self) -> impl Iterator<Item = ByteArray> {
        let mut bytes = self.bytes.drain(..);
        self.runs.drain(..).flat_map(move |(length, rows)| {
            std::iter::repeat_n(bytes.by_ref().take(length as usize).collect::<Vec<u8>>().into(), rows as usize)
        })
    }
}

/// A column of numbers, nearly all of which fit a byte.
#[derive(Clone, Default)]
struct Numbers {
    /// `u8::MAX` stands for the next of `large`.
    small: Vec<u8>,
    large: Vec<u32>,
}

impl Numbers {
    fn push(&mut self, value: u32) {
        self.small.push(value.try_into().unwrap_or(u8::MAX));
        self.large.extend((value >= u8::MAX.into()).then_some(value));
    }

    fn drain(&mut self) -> impl Iterator<Item = i32> {
        let mut large = self.large.drain(..).map(u32::cast_signed);
        self.small.drain(..).filter_map(move |small| if small == u8::MAX { large.next() } else { Some(small.into()) })
    }
}

fn io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |cause| *cause),
        other => io::Error::other(other),
    }
}

impl<'a> Parquet<'a> {
    pub fn new(columns: &'a [Property], out: Out<'a>) -> io::Result<Self> {
        let numbers: String =
            columns.iter().map(|column| format!("required int32 {} (INTEGER(32, false));", column.name())).collect();
        let schema = format!(
            "message properties {{ required binary file (STRING); required binary function (STRING); {numbers} }}"
        );
        let schema = parquet::schema::parser::parse_message_type(&schema).map_err(io_error)?;
        let version = KeyValue::new("limpid.properties.version".into(), FORMAT_VERSION.to_string());
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_column_dictionary_enabled("function".into(), false)
            .set_offset_index_disabled(true)
            .set_key_value_metadata(Some(vec![version]));
        let writer =
            SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build())).map_err(io_error)?;
        let files = Texts::default();
        let functions = Texts::default();
        let values = vec![Numbers::default(); columns.len()];
        Ok(Parquet { columns, writer, files, functions, values, rows_waiting: 0, rows_written: 0 })
    }

    /// Each group's description stays in memory until the end, and so do the rows of the current one. Groups that grow
    /// as the square root of the file keep the sum least.
    fn group_size(&self) -> usize {
        (16 * self.rows_written.isqrt()).max(16384)
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        self.rows_written += std::mem::take(&mut self.rows_waiting);
        let mut group = self.writer.next_row_group()?;
        write_column::<ByteArrayType>(&mut group, self.files.drain())?;
        write_column::<ByteArrayType>(&mut group, self.functions.drain())?;
        self.values.iter_mut().try_for_each(|values| write_column::<Int32Type>(&mut group, values.drain()))?;
        group.close().map(drop)
    }
}

fn write_column<T: DataType>(
    group: &mut SerializedRowGroupWriter<'_, Out<'_>>,
    values: impl Iterator<Item = T::T>,
) -> Result<(), ParquetError> {
    let mut column = group.next_column()?.expect("the schema has a column for each list");
    let mut values = values.peekable();
    while values.peek().is_some() {
        column.typed::<T>().write_batch(&values.by_ref().take(BATCH).collect::<Vec<_>>(), None, None)?;
    }
    column.close()
}

impl Sink for Parquet<'_> {
    fn row(&mut self, row: &Row<'_>) -> io::Result<()> {
        self.files.push(row.file);
        self.functions.push(&String::from_utf8_lossy(row.function));
        for (values, column) in self.values.iter_mut().zip(self.columns) {
            values.push(row.values[column.index()]);
        }
        self.rows_waiting += 1;
        if self.rows_waiting >= self.group_size() { self.write_group().map_err(io_error) } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        if self.rows_waiting != 0 {
            self.write_group().map_err(io_error)?;
        }
        self.writer.close().map(drop).map_err(io_error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_rows_come_back_as_they_went_in() {
        let mut texts = Texts::default();
        let mut numbers = Numbers::default();
        for _group in 0..2 {
            let names = ["ab", "ab", "b", "", "", "ab"];
            names.iter().for_each(|name| texts.push(name));
            assert!(texts.drain().eq(names.map(ByteArray::from)));
            let values = [0, 254, 255, 256, u32::MAX, 7];
            values.iter().for_each(|&value| numbers.push(value));
            assert!(numbers.drain().eq(values.map(u32::cast_signed)));
        }
    }
}
