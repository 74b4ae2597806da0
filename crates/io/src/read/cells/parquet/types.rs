//! What stored values mean, by the format's logical types and the converted types of older writers.

use jiff::{SignedDuration, civil};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::data_type::{
    AsBytes, BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type,
    Int64Type, Int96Type,
};
use parquet::errors::Result;
use parquet::schema::types::ColumnDescriptor;
use sensemble_engine::Clock;

use super::arrow::Count;
use super::chunks::{Batch, Chunks};
use crate::read::cells::Typed;
use crate::read::parse::number::widened;

/// Gives a column's next so many cells.
pub(super) type Decoder = Box<dyn FnMut(usize) -> Result<Typed> + Send>;

/// `count` is what Arrow says that the column's integers count, where Parquet has no type for it.
pub(super) fn decoder(chunks: Chunks, count: Option<Count>) -> Decoder {
    fn of<T: DataType>(
        chunks: Chunks,
        convert: impl Fn(&Batch<T::T>, &ColumnDescriptor) -> Typed + Send + 'static,
    ) -> Decoder {
        let (column, mut next) = (chunks.column.clone(), chunks.batches::<T>());
        Box::new(move |rows| Ok(convert(&next(rows)?, &column)))
    }
    match chunks.column.physical_type() {
        Type::DOUBLE => of::<DoubleType>(chunks, |batch, _| numbers(batch, |&number| number)),
        Type::FLOAT => of::<FloatType>(chunks, |batch, _| numbers(batch, |&number| widened(number))),
        Type::BOOLEAN => of::<BoolType>(chunks, |batch, _| numbers(batch, |&truth| truth.into())),
        Type::INT32 => of::<Int32Type>(chunks, |batch, column| match column.converted_type() {
            ConvertedType::UINT_32 => numbers(batch, |&bits| bits.cast_unsigned().into()),
            _ => integers(batch, column, None),
        }),
        Type::INT64 => of::<Int64Type>(chunks, move |batch, column| integers(batch, column, count)),
        // The format does not say whether these have a zone, and pyarrow gives them none.
        Type::INT96 => of::<Int96Type>(chunks, |batch, _| {
            Typed::Times(batch.cells(None, |time| Some(time.to_micros())), None)
        }),
        Type::BYTE_ARRAY => of::<ByteArrayType>(chunks, bytes),
        Type::FIXED_LEN_BYTE_ARRAY => of::<FixedLenByteArrayType>(chunks, bytes),
    }
}

fn numbers<T>(batch: &Batch<T>, number: impl Fn(&T) -> f64) -> Typed {
    Typed::Numbers(batch.cells(f64::NAN, number))
}

fn integers<T: Copy + Into<i64>>(batch: &Batch<T>, column: &ColumnDescriptor, count: Option<Count>) -> Typed {
    let micros = |value: i64, unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => value.saturating_mul(1000),
        TimeUnit::MICROS => value,
        TimeUnit::NANOS => value.div_euclid(1000),
    };
    let spelled =
        |text: &dyn Fn(i64) -> String| Typed::texts(batch.cells(String::new(), |&v| text(v.into())));
    let times = |is_utc: bool, time: &dyn Fn(i64) -> Option<i64>| {
        Typed::Times(batch.cells(None, |&value| time(value.into())), is_utc.then_some(0))
    };
    let stamps = |unit: &TimeUnit, is_utc| times(is_utc, &|value| Some(micros(value, unit)));
    let clocks = |unit: &TimeUnit| {
        spelled(&|value| {
            civil::Time::midnight().wrapping_add(SignedDuration::from_micros(micros(value, unit))).to_string()
        })
    };
    let any = |test: fn(i64) -> bool| batch.present().iter().any(|&value| test(value.into()));
    match (column.logical_type_ref(), column.converted_type(), count) {
        (Some(LogicalType::Timestamp(stamp)), ..) => stamps(&stamp.unit, stamp.is_adjusted_to_u_t_c),
        (Some(LogicalType::Time(of_day)), ..) => clocks(&of_day.unit),
        (_, ConvertedType::TIMESTAMP_MILLIS, _) => stamps(&TimeUnit::MILLIS, true),
        (_, ConvertedType::TIMESTAMP_MICROS, _) => stamps(&TimeUnit::MICROS, true),
        (_, ConvertedType::TIME_MILLIS, _) => clocks(&TimeUnit::MILLIS),
        (_, ConvertedType::TIME_MICROS, _) => clocks(&TimeUnit::MICROS),
        (_, ConvertedType::DATE, _) => times(false, &|days| days.checked_mul(Clock::DAY)),
        (_, ConvertedType::DECIMAL, _) => numbers(batch, |&value| decimal(value.into().into(), column)),
        (.., Some(Count::Duration { per_second })) => {
            numbers(batch, |&value| value.into() as f64 / per_second)
        }
        (.., Some(Count::Periods(Some(length)))) => {
            times(false, &|periods| super::arrow::start(periods, length))
        }
        // Their numbers must not pass for readings, or for seconds.
        (.., Some(Count::Periods(None))) => spelled(&|periods| format!("period {periods}")),
        (_, ConvertedType::UINT_64, _) if any(|value| value < 0) => {
            spelled(&|bits| bits.cast_unsigned().to_string())
        }
        // A float would change an id this long.
        _ if any(|value| value.unsigned_abs() >= 1 << 53) => spelled(&|value| value.to_string()),
        _ => numbers(batch, |&value| value.into() as f64),
    }
}

fn bytes<T: AsBytes>(batch: &Batch<T>, column: &ColumnDescriptor) -> Typed {
    let hexadecimal = |value: &T| value.as_bytes().iter().map(|byte| format!("{byte:02x}")).collect();
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Float16), _) => numbers(batch, |value| {
            value.as_bytes().try_into().map_or(f64::NAN, |bits| half::f16::from_le_bytes(bits).into())
        }),
        (_, ConvertedType::DECIMAL) => numbers(batch, |value| long_decimal(value.as_bytes(), column)),
        (Some(LogicalType::Uuid), _) => Typed::texts(batch.cells(String::new(), hexadecimal)),
        _ => texts(&batch.cells(&[][..], T::as_bytes)),
    }
}

/// The values of a dictionary are the same few stretches of memory, and each is decoded once.
fn texts(cells: &[&[u8]]) -> Typed {
    let (mut all, mut known) = (String::new(), foldhash::HashMap::default());
    let range = |bytes: &&[u8]| {
        *known.entry((bytes.as_ptr(), bytes.len())).or_insert_with(|| {
            let start = all.len() as u32;
            all.push_str(String::from_utf8_lossy(bytes).trim());
            (start, all.len() as u32)
        })
    };
    let ranges = cells.iter().map(range).collect();
    Typed::Texts(all, ranges)
}

/// Two's complement of any length, the highest byte first.
fn long_decimal(bytes: &[u8], column: &ColumnDescriptor) -> f64 {
    let Some((first, rest)) = bytes.split_first() else { return f64::NAN };
    let (mut digits, mut dropped) = (i128::from(first.cast_signed()), 0);
    for &byte in rest {
        // Beyond 120 bits, only a number's size matters to a float.
        match digits.checked_mul(256).filter(|_| dropped == 0) {
            Some(shifted) => digits = shifted + i128::from(byte),
            None => dropped += 8,
        }
    }
    let number = decimal(digits, column) * 2f64.powi(dropped);
    // That product is off in its last bit, which fifteen digits do not show.
    if dropped == 0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
}

/// The float nearest to a decimal, as its text would give.
fn decimal(digits: i128, column: &ColumnDescriptor) -> f64 {
    match column.type_scale() {
        scale @ 0..=15 if digits.unsigned_abs() < 1 << 53 => digits as f64 / 10u64.pow(scale as u32) as f64,
        scale => format!("{digits}e-{scale}").parse().unwrap_or(f64::NAN),
    }
}
