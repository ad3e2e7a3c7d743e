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

type Out<'a> = &'a mut (dyn Write + Send);

pub(super) struct Parquet<'a> {
    columns: &'a [Property],
    writer: SerializedFileWriter<Out<'a>>,
    files: Vec<ByteArray>,
    functions: Vec<ByteArray>,
    /// By column.
    values: Vec<Vec<i32>>,
    rows_written: usize,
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
            .set_offset_index_disabled(true)
            .set_key_value_metadata(Some(vec![version]));
        let writer =
            SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build())).map_err(io_error)?;
        let values = vec![Vec::new(); columns.len()];
        Ok(Parquet { columns, writer, files: Vec::new(), functions: Vec::new(), values, rows_written: 0 })
    }

    /// Each group's description stays in memory until the end, and so do the rows of the current one. Groups that grow
    /// as the square root of the file keep the sum least.
    fn group_size(&self) -> usize {
        (16 * self.rows_written.isqrt()).max(1024)
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        self.rows_written += self.files.len();
        let mut group = self.writer.next_row_group()?;
        write_column::<ByteArrayType>(&mut group, &mut self.files)?;
        write_column::<ByteArrayType>(&mut group, &mut self.functions)?;
        self.values.iter_mut().try_for_each(|values| write_column::<Int32Type>(&mut group, values))?;
        group.close().map(drop)
    }
}

/// Writes and empties `values`.
fn write_column<T: DataType>(
    group: &mut SerializedRowGroupWriter<'_, Out<'_>>,
    values: &mut Vec<T::T>,
) -> Result<(), ParquetError> {
    let mut column = group.next_column()?.expect("the schema has a column for each list");
    column.typed::<T>().write_batch(values, None, None)?;
    values.clear();
    column.close()
}

impl Sink for Parquet<'_> {
    fn row(&mut self, row: &Row<'_>) -> io::Result<()> {
        let same_file = self.files.last().filter(|last| last.data() == row.file.as_bytes()).cloned();
        self.files.push(same_file.unwrap_or_else(|| row.file.into()));
        self.functions.push((*String::from_utf8_lossy(row.function)).into());
        for (values, column) in self.values.iter_mut().zip(self.columns) {
            values.push(row.values[column.index()].cast_signed());
        }
        if self.files.len() >= self.group_size() { self.write_group().map_err(io_error) } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        if !self.files.is_empty() {
            self.write_group().map_err(io_error)?;
        }
        self.writer.close().map(drop).map_err(io_error)
    }
}
