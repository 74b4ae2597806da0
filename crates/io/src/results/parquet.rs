//! Parquet, with typed times and nulls for empty cells.

use std::{fs::File, io, sync::Arc};

use bytes::Bytes;
use parquet::{
    basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical},
    column::writer::{ColumnCloseResult, ColumnWriter, ColumnWriterImpl, get_column_writer},
    data_type::DataType,
    errors::Result,
    file::{
        properties::WriterProperties,
        writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite},
    },
    schema::types::Type,
};
use rayon::prelude::*;

use super::{
    table::{Cells, Column, Kind},
    units::{self, Units},
};
use crate::read::Notation;

const GROUP_ROWS: usize = 1 << 20;

pub(super) struct ParquetWriter(SerializedFileWriter<File>);

impl ParquetWriter {
    pub(super) fn new(file: File, fields: &[(&str, Kind)], times: Notation) -> io::Result<Self> {
        let fields = fields.iter().map(|&(name, kind)| field(name, kind, times).map(Arc::new));
        let schema =
            Type::group_type_builder("schema").with_fields(fields.collect::<Result<_>>()?).build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(Self(SerializedFileWriter::new(file, schema.into(), properties.into())?))
    }

    pub(super) fn note(&mut self, units: &Units, are_of_columns: bool) {
        let fields = are_of_columns.then(|| units::of_fields(units, self.0.schema_descr()));
        units::of_file(units)
            .into_iter()
            .chain(fields)
            .for_each(|entry| self.0.append_key_value_metadata(entry));
    }

    pub(super) fn write(&mut self, rows: usize, cells: &impl Cells) -> io::Result<()> {
        for first in (0..rows).step_by(GROUP_ROWS) {
            let (schema, properties) = (self.0.schema_descr(), self.0.properties());
            let encode_column = |column: usize| -> Result<(Bytes, ColumnCloseResult)> {
                let mut encoded = TrackedWrite::new(Vec::new());
                let pages = Box::new(SerializedPageWriter::new(&mut encoded));
                let writer = get_column_writer(schema.column(column), properties.clone(), pages);
                let closed = encode(cells(column, first..rows.min(first + GROUP_ROWS)), writer)?;
                Ok((encoded.into_inner()?.into(), closed))
            };
            let columns: Vec<_> = (0..schema.num_columns()).into_par_iter().map(encode_column).collect();
            let mut group = self.0.next_row_group()?;
            for column in columns {
                let (encoded, closed) = column?;
                group.append_column(&encoded, closed)?;
            }
            group.close()?;
        }
        Ok(())
    }

    pub(super) fn finish(self) -> io::Result<()> {
        Ok(self.0.close().map(drop)?)
    }
}

fn field(name: &str, kind: Kind, times: Notation) -> Result<Type> {
    let (physical, logical) = match kind {
        Kind::Time => match times {
            Notation::Rows => (Physical::INT64, None),
            Notation::Elapsed => (Physical::DOUBLE, None),
            _ => (Physical::INT64, Some(LogicalType::timestamp(times != Notation::Local, TimeUnit::MICROS))),
        },
        Kind::Number => (Physical::DOUBLE, None),
        Kind::Code => (Physical::INT32, Some(LogicalType::integer(8, true))),
        Kind::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
    };
    Type::primitive_type_builder(name, physical)
        .with_repetition(Repetition::OPTIONAL)
        .with_logical_type(logical)
        .build()
}

fn encode(column: Column, writer: ColumnWriter) -> Result<ColumnCloseResult> {
    match (column, writer) {
        (Column::Time(times), ColumnWriter::Int64ColumnWriter(writer)) => fill(writer, times.into_iter()),
        (Column::Time(elapsed), ColumnWriter::DoubleColumnWriter(writer)) => {
            fill(writer, elapsed.into_iter().map(|micros| micros.map(|micros| micros as f64 / 1e6)))
        }
        (Column::Number(values), ColumnWriter::DoubleColumnWriter(writer)) => {
            fill(writer, values.into_iter().map(|value| value.is_finite().then_some(value)))
        }
        (Column::Code(codes), ColumnWriter::Int32ColumnWriter(writer)) => {
            fill(writer, codes.into_iter().map(|code| Some(code.into())))
        }
        (Column::Text(names), ColumnWriter::ByteArrayColumnWriter(writer)) => {
            fill(writer, names.into_iter().map(|name| Some(name.into_bytes().into())))
        }
        _ => Err(parquet::errors::ParquetError::General("a column is not of its declared kind".into())),
    }
}

fn fill<T: DataType>(
    mut writer: ColumnWriterImpl<T>,
    cells: impl Iterator<Item = Option<T::T>>,
) -> Result<ColumnCloseResult> {
    let mut defined = Vec::new();
    let values: Vec<_> = cells.inspect(|cell| defined.push(i16::from(cell.is_some()))).flatten().collect();
    writer.write_batch(&values, Some(&defined), None)?;
    writer.close()
}
