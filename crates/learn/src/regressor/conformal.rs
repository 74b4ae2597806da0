//! Adaptive conformal inference: 90% intervals that assume no distribution.
//!
//! A small regression expects the size of each error. The interval is a multiple of that size, and the multiple
//! adapts to the intervals already issued: out after a miss, and a ninth as far in after a hit.

use sensemble_core::simd::{Lanes, flush};
use sensemble_core::stats::RunningMean;
use serde::{Deserialize, Serialize};

use crate::models::linear::Linear;

const MISS_RATE: f32 = 0.1;
/// The multiple of the mean absolute error that holds 90% of Gaussian errors.
const GAUSSIAN_MULTIPLE: f32 = 2.06;
/// How far one miss moves the multiple when labels come at once.
const ADAPTATION_RATE: f32 = 0.02;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConformalInterval {
    size: Linear,
    typical: RunningMean,
    recent: f32,
    multiple: f32,
    errors: u64,
    pending: f32,
}

/// The interval of one step, and what it was made from.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Width {
    pub half: f32,
    predictors: [f32; 3],
}

impl Default for ConformalInterval {
    fn default() -> Self {
        let mut size = Linear::new(2000.0, 20.0);
        size.widen(4);
        Self {
            size,
            typical: RunningMean::default(),
            recent: 0.0,
            multiple: GAUSSIAN_MULTIPLE,
            errors: 0,
            pending: 1.0,
        }
    }
}

impl ConformalInterval {
    /// Errors tend to follow the `level` of the answer and the members' `disagreement`. `spread`, the labels'
    /// deviation, stands in for errors that are not known yet.
    pub fn width(&self, level: f32, disagreement: f32, spread: f32) -> Width {
        let predictors = [level, disagreement, self.recent];
        // The regression is slow to believe a sudden change, which prompt labels show at once.
        let least = (0.25 * self.typical.mean).max(0.6 * self.recent / self.pending.sqrt());
        let size = self.size.propose(&row(0.0, predictors)).max(least);
        // While few errors have been heard of against those still pending, lean on their mean, and widen.
        let outstanding = self.pending / (self.pending + self.errors as f32);
        let size = (size + outstanding * (self.typical.mean - size).max(0.0)) * (1.0 + outstanding);
        let unknown = 4.0 / (4.0 + self.errors as f32);
        Width { half: self.multiple * (size + unknown * unknown * spread), predictors }
    }

    /// Learns the `error` of a step, `pending` labels before its effect on the intervals can show.
    pub fn learn(&mut self, issued: &Width, error: f32, pending: f32) {
        (self.errors, self.pending) = (self.errors + 1, pending);
        let size = error.abs();
        self.size.learn(&mut row(size, issued.predictors));
        self.typical.add(size, 500.0);
        self.recent = flush(self.recent + 0.1 * (size - self.recent));
        // Adapting as fast to late labels would swing the multiple to and fro.
        let miss = f32::from(size > issued.half) - MISS_RATE;
        self.multiple = (self.multiple * (1.0 + miss * ADAPTATION_RATE / pending.sqrt())).clamp(0.5, 8.0);
    }
}

fn row(size: f32, [level, disagreement, recent]: [f32; 3]) -> [Lanes; 1] {
    [Lanes::starting_with(&[size, level, disagreement, recent])]
}
