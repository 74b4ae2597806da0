//! What reading gives: every channel on one time axis.

use sensemble_engine::{Block, Clock, Time};
use serde::{Serialize, Serializer, ser::SerializeMap};

use crate::read::account::Account;
use crate::read::series::Summary;
use sensemble_pipeline::{decisions::Decisions, remark::Remark, time::Notation};

/// The files, joined on time.
#[derive(Clone, Debug)]
pub struct Table {
    /// What `times` counts.
    pub clock: Clock,
    /// How a time is written.
    pub notation: Notation,
    /// Strictly increasing, one step apart except across a long silence.
    pub times: Vec<Time>,
    /// In the order of the files and their columns. Names are unique.
    pub channels: Vec<ChannelData>,
    /// How each file was read.
    pub account: Account,
    /// What to remember for a later export.
    pub decisions: Decisions,
}

impl Table {
    /// All of the table, as the engine takes it.
    pub fn block(&self) -> Block<'_> {
        Block { times: &self.times, columns: self.channels.iter().map(|c| c.values.as_slice()).collect() }
    }
}

/// One quantity from one source.
#[derive(Clone, Debug)]
pub struct ChannelData {
    /// What it is.
    pub typed: sensemble_core::Channel,
    /// The station or file that it came from.
    pub source: String,
    /// The name without its source.
    pub quantity: String,
    /// Whether its stamps had a zone.
    pub zoned: bool,
    /// The usual distance between its source's stamps, unless they mark changes.
    pub step: Option<i64>,
    /// One per step; NaN is missing.
    pub values: Vec<f64>,
    /// What the readings behind some of those values showed, in order of time.
    pub remarks: Vec<(Time, Remark)>,
    /// Its readings before any resampling.
    pub raw: Summary,
}

impl std::ops::Deref for ChannelData {
    type Target = sensemble_core::Channel;

    fn deref(&self) -> &Self::Target {
        &self.typed
    }
}

/// As `inspect --json` shows it.
impl Serialize for ChannelData {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { typed, source, quantity, raw: Summary { count, min, mean, max }, .. } = self;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", &typed.name)?;
        map.serialize_entry("source", source)?;
        map.serialize_entry("quantity", quantity)?;
        map.serialize_entry("unit", &typed.unit)?;
        map.serialize_entry("kind", &typed.kind)?;
        map.serialize_entry("count", count)?;
        [("min", min), ("mean", mean), ("max", max)]
            .iter()
            .try_for_each(|(key, value)| map.serialize_entry(key, value))?;
        map.end()
    }
}
