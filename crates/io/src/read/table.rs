//! What reading gives: every channel on one time axis.

use sensemble_engine::{Block, Clock, Time};
use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{Account, Decisions, Notation};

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
    pub channels: Vec<Channel>,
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
pub struct Channel {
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
    /// Its readings before any resampling.
    pub raw: Summary,
}

impl std::ops::Deref for Channel {
    type Target = sensemble_core::Channel;

    fn deref(&self) -> &Self::Target {
        &self.typed
    }
}

/// As `inspect --json` shows it.
impl Serialize for Channel {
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

/// Count, range and mean. With no readings the last three are NaN.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// Readings that were not missing.
    pub count: u64,
    /// The least.
    pub min: f64,
    /// The arithmetic mean.
    pub mean: f64,
    /// The greatest.
    pub max: f64,
}

impl Default for Summary {
    fn default() -> Self {
        Self { count: 0, min: f64::NAN, mean: f64::NAN, max: f64::NAN }
    }
}

impl Summary {
    pub(super) fn of(values: &[f64]) -> Self {
        // Four independent lanes, so that the loop becomes vector instructions.
        const LANES: usize = 4;
        let (mut count, mut sum) = ([0.0; LANES], [0.0; LANES]);
        let (mut min, mut max) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
        let mut add = |values: &[f64; LANES]| {
            for (lane, &value) in values.iter().enumerate() {
                count[lane] += if value.is_nan() { 0.0 } else { 1.0 };
                sum[lane] += if value.is_nan() { 0.0 } else { value };
                min[lane] = if value < min[lane] { value } else { min[lane] };
                max[lane] = if value > max[lane] { value } else { max[lane] };
            }
        };
        let (whole, rest) = values.as_chunks();
        whole.iter().for_each(&mut add);
        add(&std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f64::NAN)));
        let (count, sum): (f64, f64) = (count.iter().sum(), sum.iter().sum());
        let (min, max) = (min.into_iter().fold(f64::NAN, f64::min), max.into_iter().fold(f64::NAN, f64::max));
        if count == 0.0 { Self::default() } else { Self { count: count as u64, min, mean: sum / count, max } }
    }

    pub(super) fn merge(&mut self, other: Self) {
        if self.count == 0 {
            *self = other;
        } else if other.count > 0 {
            self.count += other.count;
            self.mean += (other.mean - self.mean) * (other.count as f64 / self.count as f64);
            self.min = self.min.min(other.min);
            self.max = self.max.max(other.max);
        }
    }
}
