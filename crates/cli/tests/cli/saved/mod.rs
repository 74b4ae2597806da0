//! The saved format: its shape, learners that are rebuilt, and states that are forged.

mod forged;
mod rebuilt;
mod shapes;

use ciborium::Value;
use sensemble::{
    events::{Design, Network, Recording, Trace},
    io::state::{Problem, decode, encode},
};
use serde::{Serialize, de::DeserializeOwned};

/// What a state file of `value` holds.
fn saved(value: &impl Serialize) -> Value {
    Value::serialized(value).unwrap()
}

/// Loads `state` from a file with the right checksum.
fn load<T: DeserializeOwned>(state: &Value) -> Result<T, Problem> {
    let mut file = Vec::new();
    encode(state, "any", &mut file).unwrap();
    decode(&file[..], "any")
}

/// Shows `visit` every value within `value`, with the names of the fields that lead to it.
fn walk(value: &mut Value, path: &str, visit: &mut impl FnMut(&str, &mut Value)) {
    visit(path, value);
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| walk(item, &format!("{path}[]"), visit)),
        Value::Map(entries) => {
            for (key, item) in entries {
                walk(item, &format!("{path}.{}", key.as_text().unwrap_or_default()), visit);
            }
        }
        _ => {}
    }
}

/// Two nodes that hear an even `number` as a low hum, and an odd one as a high hum.
fn hum(number: u32) -> Recording {
    let pitch = [0.2, 0.9][number as usize % 2];
    let samples =
        |node| (0..256).map(|at| (pitch * f64::from(at) + f64::from(number + node)).sin()).collect();
    Vec::from_iter((0..2).map(|node| Trace::new(node.to_string(), 100.0, samples(node)))).into()
}

fn listeners(design: Design) -> Network {
    let mut network = Network::new(design);
    network.learn((0..6).map(|number| (["idle", "loaded"][number as usize % 2], hum(number)))).unwrap();
    network
}
