//! Decay of the bias update when labels are overdue, by its measured autocorrelation.
//!
//! Correcting members are trained on labels of the usual age, and know nothing of older ones. So once labels are
//! overdue the last correction is kept instead, and fades as fast as past corrections lost their worth.

use sensemble_core::{packed, simd::flush, stats::RunningMean};
use serde::{Deserialize, Serialize};

/// The worth of a correction is measured 1, 2, 4, … labels after it was made.
const HORIZONS: usize = 10;
const MAX_HORIZON: usize = 1 << (HORIZONS - 1);
const MEMORY: f32 = 4000.0;
/// The last label may be this many times its usual age.
const GRACE: f32 = 1.5;
/// The horizon at which an error counts as lingering: four labels.
const PERSISTENCE_HORIZON: usize = 2;
/// Drift at its full size, as multiples of the error's variance and of the target's.
const DRIFT_ERRORS: f32 = 2.0;
const DRIFT_SHARE: f32 = 0.5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BiasDecay {
    /// The mean inverse age of the last label, at the steps that got one. A rare long outage hardly moves it.
    recency: RunningMean,
    /// The same for the steps from one label to the next.
    frequency: RunningMean,
    /// The last correction that was made on time.
    pub correction: f32,
    /// Past corrections, in a ring.
    #[serde(with = "packed")]
    past: Vec<f32>,
    next: usize,
    /// The mean squares of the corrections, and of the base answer's errors.
    power: RunningMean,
    error: RunningMean,
    /// The mean product of the base answer's error and the correction made each horizon before.
    products: [f32; HORIZONS],
}

impl BiasDecay {
    /// How many labels have been missed when the last one is `age` steps old, if any.
    pub fn overdue(&self, age: u64) -> Option<f32> {
        let missed = (age as f32 - 1.0 / self.recency.mean) * self.frequency.mean;
        (age as f32 * self.recency.mean > GRACE).then_some(missed)
    }

    /// The share of the last correction that still holds after `missed` labels.
    pub fn fade(&self, missed: f32) -> f32 {
        let (mut near, mut near_share) = (0.0, 1.0);
        for (horizon, product) in self.products.iter().enumerate() {
            let (far, far_share) =
                ((1 << horizon) as f32, (product / (self.power.mean + 1e-12)).clamp(0.0, near_share));
            if missed <= far {
                return near_share + (far_share - near_share) * (missed - near) / (far - near);
            }
            (near, near_share) = (far, far_share);
        }
        near_share * near / missed
    }

    /// The variance that drift may have added after `missed` labels, for a target of this `variance`.
    ///
    /// Errors that linger are the sign of a relation that wanders. With none there is none, and otherwise it
    /// nears its full size once the model has gone unchecked for as long as it was checked.
    pub fn drift(&self, missed: f32, variance: f32) -> f32 {
        let persistence = (self.products[PERSISTENCE_HORIZON] / (self.error.mean + 1e-12)).clamp(0.0, 1.0);
        let unchecked = missed / (missed + self.error.count + 1.0);
        unchecked * persistence * (DRIFT_ERRORS * self.error.mean + DRIFT_SHARE * variance)
    }

    /// How many labels usually come in so many `steps`, and at least one.
    pub fn labels_in(&self, steps: u64) -> f32 {
        (steps as f32 * self.frequency.mean).max(1.0)
    }

    /// Notes a label that came `spacing` steps after the one before, for a step that knew one `age` old.
    pub fn note_timing(&mut self, age: u64, spacing: u64) {
        self.recency.add(1.0 / age as f32, 20.0);
        self.frequency.add(1.0 / spacing as f32, 20.0);
    }

    /// Notes the `correction` that was made on time to a base answer that was short by `error`.
    pub fn learn(&mut self, correction: f32, error: f32) {
        self.past.resize(MAX_HORIZON, 0.0);
        self.error.add(error * error, MEMORY);
        let rate = self.power.add(correction * correction, MEMORY);
        for (horizon, product) in self.products.iter_mut().enumerate() {
            let earlier = self.past[(self.next + MAX_HORIZON - (1 << horizon)) % MAX_HORIZON];
            *product = flush(*product + rate * (error * earlier - *product));
        }
        self.past[self.next] = correction;
        self.next = (self.next + 1) % MAX_HORIZON;
    }
}
