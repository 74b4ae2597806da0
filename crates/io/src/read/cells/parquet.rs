//! The flat columns of a Parquet file.

use std::fs::File;

use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};
use sensemble_engine::Clock;

use super::{Cell, Format, Opened, Page, Pages, guarded, rows_per_page};
use crate::read::account::some_of;
use crate::read::error::{ReadError, Result};
use crate::read::input::Input;
use crate::read::limits::COLUMNS;

pub(super) fn open(input: &Input) -> Result<Opened> {
    let file = SerializedFileReader::new(input.file()?).map_err(damaged)?;
    let columns = file.metadata().file_metadata().schema_descr().columns().iter().cloned().enumerate();
    let (columns, lists): (Vec<_>, Vec<_>) = columns.partition(|(_, column)| column.max_rep_level() == 0);
    COLUMNS.check(columns.len())?;
    let mut description = String::from("Parquet");
    if !lists.is_empty() {
        let names = lists.iter().map(|(_, column)| &column.path().parts()[0]);
        description.push_str(&format!(" (lists are not read: {})", some_of(names, 8)));
    }
    let pages = Parquet { file, columns, readers: Vec::new(), next_group: 0, left_in_group: 0, line: 0 };
    Ok((Box::new(pages), Format { description, named: true, decimal_comma: None }))
}

fn damaged(error: ParquetError) -> ReadError {
    ReadError::damaged("Parquet", error)
}

struct Parquet {
    file: SerializedFileReader<File>,
    columns: Vec<(usize, ColumnDescPtr)>,
    readers: Vec<ColumnReader>,
    next_group: usize,
    left_in_group: usize,
    /// Rows given so far; they stand in for lines.
    line: u64,
}

impl Pages for Parquet {
    fn fill(&mut self, page: &mut Page) -> Result<bool> {
        if self.next_group == 0 {
            self.columns.iter().for_each(|(_, column)| page.push(Cell::Text(&column.path().string())));
            page.end_row(0);
        }
        guarded("Parquet", || self.add_rows(page).map_err(damaged))
    }
}

impl Parquet {
    fn add_rows(&mut self, page: &mut Page) -> Result<bool, ParquetError> {
        let full = rows_per_page(self.columns.len());
        while page.len() < full {
            if self.left_in_group == 0 {
                if self.next_group == self.file.num_row_groups() || self.columns.is_empty() {
                    return Ok(false);
                }
                let group = self.file.get_row_group(self.next_group)?;
                let readers = self.columns.iter().map(|(index, _)| group.get_column_reader(*index));
                self.readers = readers.collect::<Result<_, _>>()?;
                self.left_in_group = group.metadata().num_rows().max(0) as usize;
                self.next_group += 1;
            }
            let count = self.left_in_group.min(full - page.len());
            let columns = self.readers.iter_mut().zip(&self.columns);
            let columns = columns.map(|(reader, (_, column))| read_column(reader, column, count));
            let columns = columns.collect::<Result<Vec<_>, _>>()?;
            for row in 0..count {
                for column in &columns {
                    match &column[row] {
                        Value::Cell(cell) => page.push(*cell),
                        Value::Integer(integer) => page.push_integer((*integer).into()),
                        Value::Text(text) => page.push(Cell::Text(text)),
                    }
                }
                self.line += 1;
                page.end_row(self.line);
            }
            self.left_in_group -= count;
        }
        Ok(true)
    }
}

enum Value {
    Cell(Cell<'static>),
    Integer(i64),
    Text(Box<str>),
}

fn read_column(
    reader: &mut ColumnReader,
    column: &ColumnDescriptor,
    count: usize,
) -> Result<Vec<Value>, ParquetError> {
    let number = |number| Value::Cell(Cell::Number(number));
    let unsigned = column.converted_type() == ConvertedType::UINT_32;
    match reader {
        ColumnReader::DoubleColumnReader(reader) => values(reader, column, count, number),
        // Through its shortest decimal, so that 21.3 stays 21.3.
        ColumnReader::FloatColumnReader(reader) => {
            values(reader, column, count, |v| Value::Text(v.to_string().into()))
        }
        ColumnReader::BoolColumnReader(reader) => values(reader, column, count, |v| Value::Integer(v.into())),
        ColumnReader::Int32ColumnReader(reader) => values(reader, column, count, |v| {
            integer(if unsigned { (v as u32).into() } else { v.into() }, column)
        }),
        ColumnReader::Int64ColumnReader(reader) => values(reader, column, count, |v| integer(v, column)),
        ColumnReader::Int96ColumnReader(reader) => {
            values(reader, column, count, |v| Value::Cell(Cell::Time(v.to_micros(), None)))
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            values(reader, column, count, |v| bytes(v.data(), column))
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            values(reader, column, count, |v| bytes(v.data(), column))
        }
    }
}

/// The next `count` values, with nulls in their places.
fn values<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    count: usize,
    convert: impl Fn(T::T) -> Value,
) -> Result<Vec<Value>, ParquetError> {
    let (mut levels, mut present) = (Vec::with_capacity(count), Vec::with_capacity(count));
    if reader.read_records(count, Some(&mut levels), None, &mut present)?.0 < count {
        return Err(ParquetError::EOF(format!("column {} ends early", column.name())));
    }
    let mut present = present.into_iter().map(convert);
    let is_there = |row| levels.get(row).is_none_or(|&level| level == column.max_def_level());
    let value = |row| is_there(row).then(|| present.next()).flatten().unwrap_or(Value::Cell(Cell::EMPTY));
    Ok((0..count).map(value).collect())
}

fn integer(value: i64, column: &ColumnDescriptor) -> Value {
    let micros = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => value.saturating_mul(1000),
        TimeUnit::MICROS => value,
        TimeUnit::NANOS => value.div_euclid(1000),
    };
    let time = |micros, utc: bool| Value::Cell(Cell::Time(micros, utc.then_some(0)));
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(stamp)), _) => time(micros(&stamp.unit), stamp.is_adjusted_to_u_t_c),
        (Some(LogicalType::Time(of_day)), _) => {
            let since_midnight = jiff::SignedDuration::from_micros(micros(&of_day.unit));
            Value::Text(jiff::civil::Time::midnight().wrapping_add(since_midnight).to_string().into())
        }
        (_, ConvertedType::TIMESTAMP_MILLIS) => time(micros(&TimeUnit::MILLIS), true),
        (_, ConvertedType::TIMESTAMP_MICROS) => time(value, true),
        (_, ConvertedType::DATE) => time(value.saturating_mul(Clock::DAY), false),
        (_, ConvertedType::DECIMAL) => decimal(value.into(), column),
        (_, ConvertedType::UINT_64) if value < 0 => Value::Text((value as u64).to_string().into()),
        _ => Value::Integer(value),
    }
}

fn bytes(bytes: &[u8], column: &ColumnDescriptor) -> Value {
    match (column.logical_type_ref(), column.converted_type(), bytes) {
        (Some(LogicalType::Float16), _, &[low, high]) => {
            Value::Cell(Cell::Number(half::f16::from_le_bytes([low, high]).into()))
        }
        (_, ConvertedType::DECIMAL, [first, rest @ ..]) => decimal(
            rest.iter().fold((*first as i8).into(), |high: i128, &low| high << 8 | i128::from(low)),
            column,
        ),
        (Some(LogicalType::Uuid), ..) => {
            Value::Text(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
        }
        _ => Value::Text(String::from_utf8_lossy(bytes).into()),
    }
}

fn decimal(digits: i128, column: &ColumnDescriptor) -> Value {
    Value::Cell(Cell::Number(digits as f64 / 10f64.powi(column.type_scale())))
}
