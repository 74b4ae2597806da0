//! Reads back a result table that was written as Parquet.

use std::{fs::File, io, path::Path};

use parquet::{
    basic::LogicalType,
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::DataType,
    errors::{ParquetError, Result},
    file::reader::{FileReader, SerializedFileReader},
};

use super::{Column, units};
use crate::{Frame, read::Notation};

/// The table at `path`, as it was written. Times with a zone are in UTC, and elapsed seconds are numbers.
pub fn load(path: &Path) -> io::Result<Frame> {
    let file = SerializedFileReader::new(File::open(path)?)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    let units = units::read(file.metadata().file_metadata());
    let mut frame = Frame { name, notation: Notation::Rows, columns: Vec::new(), units };
    for (index, field) in file.metadata().file_metadata().schema_descr().columns().iter().enumerate() {
        if let Some(LogicalType::Timestamp(stamp)) = field.logical_type_ref() {
            frame.notation =
                if stamp.is_adjusted_to_u_t_c { Notation::Zoned { offset: 0 } } else { Notation::Local };
        }
        let mut column = match field.physical_type() {
            parquet::basic::Type::INT64 => Column::Time(Vec::new()),
            parquet::basic::Type::INT32 => Column::Code(Vec::new()),
            parquet::basic::Type::DOUBLE => Column::Number(Vec::new()),
            _ => Column::Text(Vec::new()),
        };
        for group in 0..file.num_row_groups() {
            let group = file.get_row_group(group)?;
            append(&mut column, group.get_column_reader(index)?, group.metadata().num_rows() as usize)?;
        }
        frame.columns.push((field.name().into(), column));
    }
    Ok(frame)
}

fn append(column: &mut Column, reader: ColumnReader, rows: usize) -> Result<()> {
    match (column, reader) {
        (Column::Time(times), ColumnReader::Int64ColumnReader(reader)) => times.extend(cells(reader, rows)?),
        (Column::Code(codes), ColumnReader::Int32ColumnReader(reader)) => {
            codes.extend(cells(reader, rows)?.map(|code| code.unwrap_or(0) as u8));
        }
        (Column::Number(numbers), ColumnReader::DoubleColumnReader(reader)) => {
            numbers.extend(cells(reader, rows)?.map(|number| number.unwrap_or(f64::NAN)));
        }
        (Column::Text(texts), ColumnReader::ByteArrayColumnReader(reader)) => {
            let text =
                |bytes: parquet::data_type::ByteArray| String::from_utf8_lossy(bytes.data()).into_owned();
            texts.extend(cells(reader, rows)?.map(|bytes| bytes.map(text).unwrap_or_default()));
        }
        _ => return Err(ParquetError::General("a column is of no kind that results have".into())),
    }
    Ok(())
}

fn cells<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    rows: usize,
) -> Result<impl Iterator<Item = Option<T::T>>> {
    let (mut defined, mut values) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
    reader.read_records(rows, Some(&mut defined), None, &mut values)?;
    let mut values = values.into_iter();
    Ok(defined.into_iter().map(move |defined| if defined > 0 { values.next() } else { None }))
}
