//! The tests for gross errors, run causally on a step's readings before a mean can hide one.

use sensemble_core::Channel;
use sensemble_engine::network::gross_errors;

/// A step's readings are checked beside at least this many earlier ones.
const CONTEXT: usize = 256;
/// A burst that comes again within this share of its size is the process, unless it is the very same number.
const ALIKE: f64 = 0.25;
const BURSTS_REMEMBERED: usize = 16;

pub(super) struct Screen {
    channel: Channel,
    recent: Vec<f64>,
    /// Of `recent`. Readings within it need no test.
    range: (f64, f64),
    /// The latest readings that have failed.
    bursts: Vec<f64>,
}

impl Screen {
    pub fn new(channel: &Channel) -> Self {
        Self { channel: channel.clone(), recent: Vec::new(), range: (f64::NAN, f64::NAN), bursts: Vec::new() }
    }

    /// Makes them NaN, unless they are most of the step, which the network then judges as a whole.
    pub fn drop_gross_errors(&mut self, readings: &mut [f64]) -> bool {
        if self.recent.len() >= 2 * CONTEXT {
            self.recent.drain(..self.recent.len() - CONTEXT);
            self.range = widened((f64::NAN, f64::NAN), &self.recent);
        }
        let before = self.recent.len();
        self.recent.extend_from_slice(readings);
        if widened(self.range, readings) == self.range {
            return false;
        }
        let failed = gross_errors(&self.channel, &self.recent).into_iter().flatten();
        let failed = Vec::from_iter(failed.filter_map(|at| at.checked_sub(before)));
        let mut errors = Vec::from_iter(failed.iter().copied().filter(|&row| !self.recurs(readings[row])));
        self.bursts.extend(failed.iter().map(|&row| readings[row]));
        self.bursts.drain(..self.bursts.len().saturating_sub(BURSTS_REMEMBERED));
        if 2 * errors.len() >= readings.len() {
            errors.clear();
        }
        for &row in &errors {
            (readings[row], self.recent[before + row]) = (f64::NAN, f64::NAN);
        }
        self.range = widened(self.range, readings);
        !errors.is_empty()
    }

    fn recurs(&self, reading: f64) -> bool {
        let reach = ALIKE * (reading - self.range.0.midpoint(self.range.1)).abs();
        let is_alike = |&burst: &f64| burst != reading && (burst - reading).abs() <= reach;
        self.channel.limits.contains(reading) && self.bursts.iter().any(is_alike)
    }
}

fn widened(range: (f64, f64), values: &[f64]) -> (f64, f64) {
    values.iter().fold(range, |(low, high), &value| (low.min(value), high.max(value)))
}
