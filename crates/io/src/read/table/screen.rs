//! The tests for gross errors, run causally on a step's readings before a mean can hide one.

use sensemble_core::Channel;
use sensemble_engine::network::gross_errors;

/// A step's readings are checked beside at least this many earlier ones.
const CONTEXT: usize = 256;

pub(super) struct Screen {
    channel: Channel,
    recent: Vec<f64>,
    /// Of `recent`. Readings within it need no test.
    range: (f64, f64),
}

impl Screen {
    pub fn new(channel: &Channel) -> Self {
        Self { channel: channel.clone(), recent: Vec::new(), range: (f64::NAN, f64::NAN) }
    }

    /// Makes them NaN, unless they are most of the step, which the network then judges as a whole.
    pub fn drop_gross_errors(&mut self, readings: &mut [f64]) -> bool {
        if self.recent.len() >= 2 * CONTEXT {
            self.recent.drain(..self.recent.len() - CONTEXT);
            self.range = widened((f64::NAN, f64::NAN), &self.recent);
        }
        let (before, mut has_dropped) = (self.recent.len(), false);
        self.recent.extend_from_slice(readings);
        if widened(self.range, readings) != self.range {
            let errors = gross_errors(&self.channel, &self.recent).into_iter().flatten();
            let errors = Vec::from_iter(errors.filter_map(|at| at.checked_sub(before)));
            has_dropped = !errors.is_empty() && 2 * errors.len() < readings.len();
            for row in errors.into_iter().filter(|_| has_dropped) {
                (readings[row], self.recent[before + row]) = (f64::NAN, f64::NAN);
            }
            self.range = widened(self.range, readings);
        }
        has_dropped
    }
}

fn widened(range: (f64, f64), values: &[f64]) -> (f64, f64) {
    values.iter().fold(range, |(low, high), &value| (low.min(value), high.max(value)))
}
