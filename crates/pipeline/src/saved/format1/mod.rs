//! Migrates format 1, which was a dump of the first release's structs, to format 2. Nothing else knows its names.
//!
//! It works on the CBOR, so that it need not follow today's types. Committees, controllers and matchers keep their
//! weights, as revision 1. The network's are dropped, and it is rebuilt from its window of readings.

mod learners;
mod names;
mod network;
mod run;

use ciborium::Value;
use serde::{Serialize, de::DeserializeOwned};

use super::Unsound;

type Result<T = Value> = std::result::Result<T, Unsound>;

/// The CBOR of a `state` of this `kind`, in format 2.
pub fn migrate(kind: &str, mut state: Value) -> Result<Vec<u8>> {
    match kind {
        "run" => state = run::pipeline(state)?,
        "calibrate" => {
            for model in state.items("models")? {
                model.replace("committee", |regressor| learners::committee(regressor, "regression"))?;
            }
        }
        "events" => learners::nodes(&mut state)?,
        "Regressor" | "Classifier" | "Committee" => state.replace("model", learners::model)?,
        "Controller" => state.replace("model", learners::controller)?,
        "Ticket" => state.replace("record", learners::ticket)?,
        "ControlTicket" => state.replace("record", learners::control_ticket)?,
        _ => {}
    }
    Ok(cbor(&state))
}

fn cbor(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).expect("memory takes any write");
    bytes
}

fn map<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::Map(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

/// A saved struct's fields, by name. One that is absent makes the state unsound.
trait Fields {
    fn field(&mut self, name: &str) -> Result<&mut Value>;

    fn set(&mut self, name: &str, value: Value);

    /// The name of an enum's variant, and what it holds.
    fn variant(&mut self) -> Result<(&str, &mut Value)>;

    fn take(&mut self, name: &str) -> Result {
        Ok(std::mem::replace(self.field(name)?, Value::Null))
    }

    fn read<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        Ok(self.field(name)?.deserialized()?)
    }

    fn items(&mut self, name: &str) -> Result<&mut Vec<Value>> {
        self.field(name)?.as_array_mut().ok_or_else(|| Unsound(format!("its `{name}` is no list")))
    }

    /// Puts a field through `migrate`, unless it is null.
    fn replace(&mut self, name: &str, migrate: impl FnOnce(Value) -> Result) -> Result<()> {
        let old = self.take(name)?;
        *self.field(name)? = if old.is_null() { old } else { migrate(old)? };
        Ok(())
    }
}

impl Fields for Value {
    fn field(&mut self, name: &str) -> Result<&mut Value> {
        let found =
            self.as_map_mut().and_then(|map| map.iter_mut().find(|entry| entry.0.as_text() == Some(name)));
        found.map(|entry| &mut entry.1).ok_or_else(|| Unsound(format!("missing field `{name}`")))
    }

    fn set(&mut self, name: &str, value: Value) {
        if let Value::Map(entries) = self {
            entries.retain(|entry| entry.0.as_text() != Some(name));
            entries.push((name.into(), value));
        }
    }

    fn variant(&mut self) -> Result<(&str, &mut Value)> {
        match self.as_map_mut().map(Vec::as_mut_slice) {
            Some([(Value::Text(name), content)]) => Ok((name, content)),
            _ => Err(Unsound::from_cause("a learner is of no known kind")),
        }
    }
}
