//! Durations and periods, for which Parquet has no type.
//!
//! pandas, Polars and pyarrow store them as bare integers, and say what those count in an Arrow schema among the
//! file's metadata.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::{Span, ToSpan, civil::DateTime};
use parquet::file::metadata::FileMetaData;
use polars_arrow_format::ipc::{
    FieldRef, MessageHeaderRef, MessageRef, TimeUnit, TypeRef, planus::ReadAsRoot,
};

/// What a column's integers count.
#[derive(Clone, Copy)]
pub(super) enum Count {
    Duration {
        per_second: f64,
    },
    /// pandas' periods since 1970, with their length if it is a usual one.
    Periods(Option<Span>),
}

/// By the column's name. A schema that cannot be read says nothing.
pub(super) fn counts(file: &FileMetaData) -> HashMap<String, Count> {
    let read = || {
        let entry = file.key_value_metadata()?.iter().find(|entry| entry.key == "ARROW:schema")?;
        let bytes = BASE64_STANDARD.decode(entry.value.as_ref()?).ok()?;
        // The message follows its length and, since Arrow 0.15, a marker before that.
        let message =
            MessageRef::read_as_root(bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?).ok()?;
        let MessageHeaderRef::Schema(schema) = message.header().ok()?? else { return None };
        let fields = schema.fields().ok()??.into_iter().flatten();
        Some(fields.filter_map(|field| Some((field.name().ok()??.into(), count(field)?))).collect())
    };
    read().unwrap_or_default()
}

fn count(field: FieldRef) -> Option<Count> {
    if let TypeRef::Duration(duration) = field.type_().ok()?? {
        let per_second = match duration.unit().ok()? {
            TimeUnit::Second => 1.0,
            TimeUnit::Millisecond => 1e3,
            TimeUnit::Microsecond => 1e6,
            TimeUnit::Nanosecond => 1e9,
        };
        return Some(Count::Duration { per_second });
    }
    let extension = |key: &str| {
        let mut entries = field.custom_metadata().ok()??.into_iter().flatten();
        entries.find(|entry| entry.key().ok().flatten() == Some(key))?.value().ok()?
    };
    (extension("ARROW:extension:name")? == "pandas.period").then_some(())?;
    let details: serde_json::Value = serde_json::from_str(extension("ARROW:extension:metadata")?).ok()?;
    // A period of `10min` is numbered by its first minute.
    Some(Count::Periods(
        match details["freq"].as_str()?.trim_start_matches(|letter: char| letter.is_numeric()) {
            "M" => Some(1.month()),
            "D" => Some(1.day()),
            "h" | "H" => Some(1.hour()),
            "min" | "T" => Some(1.minute()),
            "s" | "S" => Some(1.second()),
            _ => None,
        },
    ))
}

/// The microseconds since 1970 at which a period begins.
pub(super) fn start(periods: i64, length: Span) -> Option<i64> {
    let epoch = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
    epoch
        .checked_add(length.checked_mul(periods).ok()?)
        .ok()?
        .duration_since(epoch)
        .as_micros()
        .try_into()
        .ok()
}
