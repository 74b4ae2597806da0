//! The gross range test: a reading beyond what its quantity can be.

use serde::{Deserialize, Serialize};

use crate::network::faults::{Evidence, Finding, Nature, POLICY, Run, Stretch, Test, runs::spans};

/// A channel's limits, widened by the error that a sound sensor may have.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Possible {
    pub least: f64,
    pub greatest: f64,
    error: f64,
}

impl Possible {
    /// `large` is the size of the channel's large readings, or NaN if that is not known yet.
    pub fn new(nature: &Nature, large: f64) -> Self {
        let (min, max) = (nature.limits.min.unwrap_or(f64::MIN), nature.limits.max.unwrap_or(f64::MAX));
        let error = match nature.limits.min.zip(nature.limits.max) {
            Some(_) => POLICY.scale_error * (max - min),
            // Some gauges write a trace as -1.
            None if large > 0.0 => (POLICY.zero_error * large).max(f64::from(nature.is_total)),
            None if min < 0.0 => POLICY.scale_error * -min,
            None => f64::MAX,
        };
        Self { least: (min - error).max(f64::MIN), greatest: (max + error).min(f64::MAX), error }
    }

    #[inline(always)]
    pub fn excludes(&self, value: f64) -> bool {
        (value < self.least) | (value > self.greatest)
    }

    /// The evidence against a value that it excludes.
    pub fn evidence(&self, value: f64, nature: &Nature) -> Evidence {
        let excess = (self.least - value).max(value - self.greatest) / self.error;
        Test::GrossRange.finds(if nature.code == Some(value) { 0.0 } else { 1.0 + excess as f32 }, true)
    }
}

pub fn scan(runs: &[Run], possible: &Possible, nature: &Nature) -> Vec<Finding> {
    let finding = |span| {
        let stretch = Stretch::of(runs, span);
        let each = stretch.values().map(|value| possible.evidence(value, nature));
        Some(Finding::new(stretch.rows(), each.max_by(|a, b| a.strength.total_cmp(&b.strength))?))
    };
    spans(runs, |run| possible.excludes(run.value)).filter_map(finding).collect()
}
