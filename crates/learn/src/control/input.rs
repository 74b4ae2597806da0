//! One input of the context.

use serde::{Deserialize, Serialize};

use crate::scaler::Scaler;

/// An input that has risen this often and never fallen is a clock or a counter.
const CLOCK_RISES: u32 = 16;
/// In the scaler's unit, so that an input which has hardly moved yet is not magnified without limit.
const MIN_VARIANCE: f32 = 0.01;

/// A clock is taken as missing for as long as it is one. It never comes back to a value, so what was tried at
/// one is of no use later, and it would get the credit for all that the controller itself has improved.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Input {
    scaler: Scaler,
    last: Option<f64>,
    rises: u32,
    has_fallen: bool,
}

impl Input {
    /// Where the members see `reading`. A missing one is at the mean.
    pub fn scale(&self, reading: f64) -> f32 {
        self.scaler.scale(reading).filter(|_| !self.is_clock()).unwrap_or(self.scaler.mean())
    }

    pub fn note(&mut self, reading: f64) {
        if !reading.is_finite() {
            return;
        }
        let last = self.last.replace(reading).unwrap_or(reading);
        self.rises = self.rises.saturating_add(u32::from(reading > last));
        self.has_fallen |= reading < last;
        if !self.is_clock() {
            self.scaler.add(reading, self.scaler.scale(reading));
        }
    }

    /// One over its deviation.
    pub fn inverse_deviation(&self) -> f32 {
        1.0 / (self.scaler.variance() + MIN_VARIANCE).sqrt()
    }

    fn is_clock(&self) -> bool {
        self.rises >= CLOCK_RISES && !self.has_fallen
    }
}
