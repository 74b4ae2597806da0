//! JSON objects, flat or nested, and where each maker keeps its time, identity and readings.

use sensemble::io::read::parts::{self, Leaf, Role, Stamp};

use super::{Convention, Decoded, Decoder, Message, Value};
use crate::limits;

/// The fields that together tell rtl_433's devices apart.
const RTL_433_IDENTITY: [&str; 3] = ["model", "channel", "id"];
const RTL_433_RADIO: [&str; 8] = ["freq", "freq1", "freq2", "noise", "protocol", "mod", "subtype", "status"];

/// An object, taken apart.
#[derive(Default)]
struct Record {
    stamp: Option<Stamp>,
    identity: [String; 3],
    unit: Option<String>,
    temperature_unit: Option<String>,
    fields: Vec<(String, Value, Role)>,
    is_oversized: bool,
}

impl Decoder {
    pub(super) fn object(&mut self, convention: Convention, text: &str, found: &mut Decoded) -> bool {
        let record = self.record(convention, text).or_else(|| self.record(convention, &parts::nulled(text)));
        let Some(Record { stamp, identity: [a, b, c], unit, temperature_unit, fields, is_oversized }) =
            record
        else {
            return false;
        };
        found.is_oversized |= is_oversized;
        for (field, value, role) in fields {
            let unit = match field.rsplit('.').next() {
                Some("value") => unit.as_deref(),
                Some("Temperature" | "DewPoint") => temperature_unit.as_deref(),
                _ => None,
            };
            found.push(&[convention.source(), &a, &b, &c, &field], stamp, value, unit, role);
        }
        true
    }

    /// A SenML pack, or else several objects at once.
    pub(super) fn list(
        &mut self,
        convention: Convention,
        text: &str,
        message: Message,
        found: &mut Decoded,
    ) -> bool {
        self.senml(convention.source(), text, message.received, found).unwrap_or_else(|| {
            let objects = serde_json::from_str::<Vec<&serde_json::value::RawValue>>(text);
            let mut texts = objects.iter().flatten().map(|object| object.get());
            objects.is_ok() && texts.all(|text| text.starts_with('{') && self.object(convention, text, found))
        })
    }

    fn record(&mut self, convention: Convention, text: &str) -> Option<Record> {
        let mut record = Record::default();
        parts::flatten(text, &mut String::new(), |path, leaf| self.sort(convention, path, leaf, &mut record))
            .then_some(record)
    }

    /// Puts one leaf in its place.
    fn sort(&mut self, convention: Convention, path: &str, leaf: Leaf, record: &mut Record) {
        if path.len() > limits::NAME || record.fields.len() == limits::READINGS {
            return record.is_oversized = true;
        }
        let field = match (convention, path) {
            (Convention::Things(_), "received_at") => path,
            (Convention::Things(_), _) => match path.strip_prefix("uplink_message.decoded_payload.") {
                Some(field) => field,
                None => return,
            },
            (Convention::Tasmota(_), "TempUnit") => {
                return record.temperature_unit = Some(format!("°{}", text(leaf)));
            }
            (Convention::Rtl433, _)
                if let Some(at) = RTL_433_IDENTITY.iter().position(|key| *key == path) =>
            {
                return record.identity[at] = text(leaf);
            }
            (_, "unit") => return record.unit = Some(text(leaf)),
            _ => path,
        };
        let (outer, inner) =
            (field.split('.').next().unwrap_or(field), field.rsplit('.').next().unwrap_or(field));
        let is_top = outer.len() == field.len();
        let is_housekeeping = match convention {
            // A battery's millivolts go by the same name as a socket's volts.
            Convention::Zigbee(_) => {
                matches!(outer, "update" | "device" | "elapsed")
                    || matches!((field, leaf), ("voltage", Leaf::Integer(1000..)))
            }
            Convention::Rtl433 => RTL_433_RADIO.contains(&field),
            _ => false,
        };
        let role = match (self.role(inner), leaf) {
            _ if is_housekeeping || (!is_top && self.role(outer) == Role::Aside) => Role::Aside,
            (Role::Time, _) if is_top => return record.stamp = record.stamp.or_else(|| stamp(leaf)),
            (Role::Station, Leaf::Integer(_)) | (Role::Station | Role::Place, Leaf::Text(_))
                if is_top && matches!(convention, Convention::Plain(_)) =>
            {
                // From the widest to the narrowest, whatever the order of the fields.
                let at = ["location room station site", "device node"]
                    .iter()
                    .position(|keys| keys.contains(field));
                return record.identity[at.unwrap_or(2)] = text(leaf);
            }
            (role, _) => role,
        };
        let value = match leaf {
            Leaf::Number(number) => Value::Number(number),
            Leaf::Integer(integer) => Value::Number(integer as f64),
            Leaf::Text(text) => Value::Text(text.into()),
            Leaf::Null => Value::Number(f64::NAN),
        };
        record.fields.push((field.into(), value, role));
    }
}

fn text(leaf: Leaf) -> String {
    match leaf {
        Leaf::Number(number) => number.to_string(),
        Leaf::Integer(integer) => integer.to_string(),
        Leaf::Text(text) => text.into(),
        Leaf::Null => String::new(),
    }
}

fn stamp(leaf: Leaf) -> Option<Stamp> {
    match leaf {
        Leaf::Number(count) => parts::epoch_stamp(count),
        Leaf::Integer(count) => parts::epoch_stamp(count as f64),
        Leaf::Text(text) => text.parse().map_or_else(|_| parts::plain_stamp(text), parts::epoch_stamp),
        Leaf::Null => None,
    }
}
