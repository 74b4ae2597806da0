//! Averages that are exact at first, and forget once they have seen `memory` values.

use serde::{Deserialize, Serialize};

use super::lanes::flush;

/// A running mean.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Running {
    pub mean: f32,
    pub count: f32,
}

impl Running {
    /// Takes in `value`, and returns the weight that it was given.
    pub fn add(&mut self, value: f32, memory: f32) -> f32 {
        self.count = (self.count + 1.0).min(memory);
        let rate = 1.0 / self.count;
        self.mean = flush(self.mean + (value - self.mean) * rate);
        rate
    }
}

/// A running mean and variance.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Spread {
    pub centre: Running,
    pub variance: f32,
}

impl Spread {
    /// Takes in `value`, and returns the weight that it was given.
    pub fn add(&mut self, value: f32, memory: f32) -> f32 {
        let deviation = value - self.centre.mean;
        let rate = self.centre.add(value, memory);
        self.variance = flush((1.0 - rate) * (self.variance + rate * deviation * deviation));
        rate
    }
}
