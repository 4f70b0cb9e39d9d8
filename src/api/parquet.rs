//! Results as a Parquet file, a row group at a time.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as PhysicalType};
use parquet::data_type::{ByteArrayType, DataType, DoubleType};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use crate::data::Cells;

/// Doubles and strings, either of which may be null.
#[derive(Debug)]
pub struct ParquetWriter(SerializedFileWriter<Vec<u8>>);

impl ParquetWriter {
    /// For columns of these names and kinds.
    pub fn new<'a>(columns: impl Iterator<Item = (&'a str, &'a Cells)>) -> io::Result<Self> {
        let field = |(name, cells)| {
            let field = match cells {
                &Cells::Numbers(_) => Type::primitive_type_builder(name, PhysicalType::DOUBLE),
                _ => Type::primitive_type_builder(name, PhysicalType::BYTE_ARRAY)
                    .with_logical_type(Some(LogicalType::String)),
            };
            field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
        };
        let fields = columns.map(field).collect::<Result<_, _>>()?;
        let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_enabled(false);
        Ok(Self(SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into())?))
    }

    /// Sends these columns to `out`, as one row group.
    pub fn write<'a>(
        &mut self,
        columns: impl Iterator<Item = &'a Cells>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let mut group = self.0.next_row_group()?;
        for cells in columns {
            let Some(column) = group.next_column()? else { break };
            if let Cells::Numbers(numbers) = cells {
                let cell = |&number: &f64| (!number.is_nan()).then_some(number);
                write_column::<DoubleType>(column, numbers.iter().map(cell))?;
            } else {
                let cell = |text: &String| (!text.is_empty()).then(|| text.as_str().into());
                write_column::<ByteArrayType>(column, cells.texts().iter().map(cell))?;
            }
        }
        group.close()?;
        self.0.flush()?;
        out.write_all(&std::mem::take(self.0.inner_mut()))
    }

    /// Sends the footer, without which the file cannot be read.
    pub fn finish(self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&self.0.into_inner()?)
    }
}

fn write_column<T: DataType>(
    mut column: SerializedColumnWriter,
    cells: impl Iterator<Item = Option<T::T>>,
) -> Result<(), ParquetError> {
    let mut levels = Vec::new();
    let values = Vec::from_iter(cells.inspect(|cell| levels.push(cell.is_some().into())).flatten());
    column.typed::<T>().write_batch(&values, Some(&levels), None)?;
    column.close()
}
