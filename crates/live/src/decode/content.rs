//! A message, and what it turns out to say.

use sensemble::{
    Channel, Time,
    io::read::parts::{Role, Stamp},
    pipeline::time::{Grid, Notation},
};
use serde::{Deserialize, Serialize};

use crate::limits;

/// A message as a broker gave it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Message<'a> {
    /// When it arrived, in microseconds since 1970.
    pub received: Time,
    /// Its topic, with `/` between the levels.
    pub topic: &'a str,
    /// Its bytes.
    pub payload: &'a [u8],
}

/// What a message says.
#[derive(Debug)]
pub enum Content {
    /// It has readings, or could have had.
    Readings(Origin, Vec<Reading>),
    /// A replay begins.
    Begin(Plan),
    /// A replay has ended, so its last step is complete.
    End,
    /// Everything sent before it has been received.
    Tick,
    /// It is no measurement: a command, a device's status, or our own output.
    Other,
    /// It is in no form that is understood.
    Malformed,
    /// It passes one of the [`limits`].
    Oversized,
}

/// How far a message's readings can be taken at their word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A sensor, whose clock may be wrong and whose values may be error codes.
    Sensor,
    /// A bridge that speaks when a field changes, and then repeats the others.
    Cache,
    /// Rows of a table that has been read already, in order.
    Replay,
}

/// One value in a message.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub name: String,
    /// When the sender says that it was taken.
    pub stamp: Option<Stamp>,
    pub value: Value,
    /// Its unit, if the message gives one.
    pub unit: Option<String>,
    /// What its field's name suggests.
    pub role: Role,
}

/// A value as it was sent.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// NaN is missing.
    Number(f64),
    /// A label, or a number in words or quotes.
    Text(String),
}

/// What a replay says of its table before the first row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub grid: Grid,
    pub notation: Notation,
    /// The zone that its sensors are in.
    pub zone: Option<String>,
    /// Those of all its channels that hold classes.
    pub classes: Vec<String>,
    /// Channels in the table's order. A wide table takes several plans.
    pub channels: Vec<Channel>,
}

/// A message's readings so far.
#[derive(Default)]
pub struct Decoded {
    pub readings: Vec<Reading>,
    pub is_oversized: bool,
}

impl Decoded {
    /// The channel's name is the `parts` that are not empty, joined by dots.
    pub fn push(
        &mut self,
        parts: &[&str],
        stamp: Option<Stamp>,
        value: Value,
        unit: Option<&str>,
        role: Role,
    ) {
        let parts = parts.iter().filter(|part| !part.is_empty());
        let length = parts.clone().map(|part| part.len() + 1).sum::<usize>();
        self.is_oversized |= length > limits::NAME + 1 || self.readings.len() == limits::READINGS;
        if self.is_oversized
            || length == 0
            || matches!(&value, Value::Text(text) if text.len() > limits::NAME)
        {
            return;
        }
        let mut name = String::with_capacity(length);
        parts.for_each(|part| name.extend([part, "."]));
        name.pop();
        let unit = unit.filter(|unit| (1..=limits::NAME).contains(&unit.len())).map(Into::into);
        self.readings.push(Reading { name, stamp, value, unit, role });
    }
}
