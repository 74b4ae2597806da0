//! Exponentially weighted moments, which are exact at first, and forget once they have seen `memory` values.

use serde::{Deserialize, Serialize};

use crate::simd::flush;

/// A running mean.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RunningMean {
    /// The mean so far.
    pub mean: f32,
    /// How many values it rests on, up to the memory.
    pub count: f32,
}

impl RunningMean {
    /// Takes in `value`, and returns the weight that it was given.
    #[inline]
    pub fn add(&mut self, value: f32, memory: f32) -> f32 {
        self.count = (self.count + 1.0).min(memory);
        let rate = 1.0 / self.count;
        self.mean = flush(self.mean + (value - self.mean) * rate);
        rate
    }
}

/// A running mean and variance.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RunningVariance {
    /// The mean.
    pub centre: RunningMean,
    /// The variance about it.
    pub variance: f32,
}

impl RunningVariance {
    /// Takes in `value`, and returns the weight that it was given.
    #[inline]
    pub fn add(&mut self, value: f32, memory: f32) -> f32 {
        let deviation = value - self.centre.mean;
        let rate = self.centre.add(value, memory);
        self.variance = flush((1.0 - rate) * (self.variance + rate * deviation * deviation));
        rate
    }
}
