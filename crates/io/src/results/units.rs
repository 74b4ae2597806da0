//! Units in a Parquet file's metadata, in the places where Arrow, pandas and Polars look.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use parquet::{
    basic::{LogicalType, Type as Physical},
    file::metadata::{FileMetaData, KeyValue},
    schema::types::{ColumnDescriptor, SchemaDescriptor},
};
use polars_arrow_format::ipc::{self, planus};
use sensemble_core::Channel;
use serde_json::json;

/// As the CF conventions spell it.
const KEY: &str = "units";

/// By channel, of those that have one.
pub type Units = BTreeMap<String, String>;

/// The units of `channels`.
pub fn units_of<'a>(channels: impl IntoIterator<Item = &'a Channel>) -> Units {
    channels.into_iter().filter_map(|channel| Some((channel.name.clone(), channel.unit.clone()?))).collect()
}

/// Those that a file was written with.
pub(crate) fn read(file: &FileMetaData) -> Units {
    let entry = file.key_value_metadata().and_then(|entries| entries.iter().find(|entry| entry.key == KEY));
    entry.and_then(|entry| serde_json::from_str(entry.value.as_ref()?).ok()).unwrap_or_default()
}

/// The entries for the whole file. pandas makes the second its frame's `attrs`.
pub(super) fn of_file(units: &Units) -> [KeyValue; 2] {
    [(KEY, json!(units)), ("PANDAS_ATTRS", json!({ KEY: units }))]
        .map(|(key, value)| KeyValue::new(key.into(), value.to_string()))
}

/// An Arrow schema, which alone can give a field metadata of its own.
pub(super) fn of_fields(units: &Units, schema: &SchemaDescriptor) -> KeyValue {
    let fields = schema.columns().iter().map(|column| field(column, units.get(column.name())));
    // Where there is a schema, pyarrow looks only in that.
    let entries = of_file(units).map(|KeyValue { key, value }| ipc::KeyValue { key: Some(key), value });
    let schema = ipc::Schema {
        fields: Some(fields.collect()),
        custom_metadata: Some(entries.into()),
        ..Default::default()
    };
    let message = ipc::Message {
        version: ipc::MetadataVersion::V5,
        header: Some(ipc::MessageHeader::Schema(schema.into())),
        ..Default::default()
    };
    let mut message = planus::Builder::new().finish(&message, None).to_vec();
    message.resize(message.len().next_multiple_of(8), 0);
    // A marker and its length come first.
    let framed = [&[0xff; 4], &(message.len() as u32).to_le_bytes(), &message[..]].concat();
    KeyValue::new("ARROW:schema".into(), BASE64_STANDARD.encode(framed))
}

fn field(column: &ColumnDescriptor, unit: Option<&String>) -> ipc::Field {
    let integer = |bit_width| ipc::Type::Int(ipc::Int { bit_width, is_signed: true }.into());
    let type_ = match (column.physical_type(), column.logical_type_ref()) {
        (_, Some(LogicalType::Timestamp(stamp))) => {
            let timezone = stamp.is_adjusted_to_u_t_c.then(|| "UTC".into());
            ipc::Type::Timestamp(ipc::Timestamp { unit: ipc::TimeUnit::Microsecond, timezone }.into())
        }
        (Physical::INT64, _) => integer(64),
        (Physical::INT32, _) => integer(8),
        (Physical::DOUBLE, _) => {
            ipc::Type::FloatingPoint(ipc::FloatingPoint { precision: ipc::Precision::Double }.into())
        }
        _ => ipc::Type::Utf8(ipc::Utf8 {}.into()),
    };
    ipc::Field {
        name: Some(column.name().into()),
        nullable: true,
        type_: Some(type_),
        dictionary: None,
        children: Some(Vec::new()),
        custom_metadata: unit
            .map(|unit| vec![ipc::KeyValue { key: Some(KEY.into()), value: Some(unit.clone()) }]),
    }
}
