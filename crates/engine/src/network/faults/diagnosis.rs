//! Names a fault and measures it, by regressing its error on time and on the quantity.

use serde::{Deserialize, Serialize};

use super::{Baseline, POLICY, Test};
use crate::network::Fault;

/// A sensor that repeats this share of its readings is stuck.
const REPEATING: f64 = 0.8;
/// The shares of the error's variance that must follow the quantity for a gain, and the time for a drift.
const BY_LEVEL: f64 = 0.5;
const BY_TIME: f64 = 0.25;
/// The least change of gain, and the least growth of a drift over its mean error.
const LEAST_GAIN: f64 = 0.2;
const LEAST_GROWTH: f64 = 0.6;
/// A gain has no offset if the line's intercept is within this share of the mean error.
const NO_INTERCEPT: f64 = 0.3;
/// Corrected readings are usable if they are within this many widths of what was expected.
const CORRECTED: f64 = 0.06;

/// Running moments of an episode's steps: their number, the expected value and the error.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    count: f64,
    mean: [f64; 3],
    products: [[f64; 3]; 3],
    last: f64,
    repeats: f64,
    distance: f64,
}

/// `reading = gain * truth + offset`.
#[derive(Clone, Copy, Debug)]
pub struct Correction {
    gain: f64,
    offset: f64,
}

impl Correction {
    pub fn apply(&self, reading: f64) -> f64 {
        (reading - self.offset) / self.gain
    }
}

impl Tally {
    /// Errors beyond this have squares that overflow.
    const LARGEST: f64 = 1e100;

    pub fn add(&mut self, reading: f64, expected: f64) {
        let values = [self.count, expected, (reading - expected).clamp(-Self::LARGEST, Self::LARGEST)];
        if !(reading.is_finite() && expected.is_finite()) {
            return;
        }
        self.repeats += f64::from(self.count > 0.0 && reading == self.last);
        (self.count, self.last) = (self.count + 1.0, reading);
        self.distance += values[2].abs();
        let (rate, apart): (_, [f64; 3]) =
            (self.count.recip(), std::array::from_fn(|i| values[i] - self.mean[i]));
        for i in 0..3 {
            self.mean[i] += rate * apart[i];
            (0..3).for_each(|j| self.products[i][j] += (1.0 - rate) * apart[i] * apart[j]);
        }
    }

    /// The mean error.
    pub fn error(&self) -> f64 {
        self.mean[2]
    }

    /// The mean size of the errors.
    pub fn distance(&self) -> f64 {
        self.distance / self.count.max(1.0)
    }

    pub fn is_repeating(&self) -> bool {
        self.repeats > REPEATING * self.count
    }

    /// The kind and size of a fault that `test` called. One of two sensors that are `paired` is not blamed.
    pub fn diagnose(&self, test: Test, paired: bool) -> (Fault, f64) {
        let (error, distance) = (self.error(), self.distance());
        match test {
            Test::Silence => (Fault::Silent, 0.0),
            Test::GrossRange => (Fault::Impossible, error),
            Test::StraightLine => (Fault::Interpolated, distance),
            Test::Noise => (Fault::Noise, (self.products[2][2] / self.count.max(1.0)).sqrt()),
            Test::Spike => (Fault::Spike, distance.copysign(error)),
            Test::Residual if paired => (Fault::Disagreement, error),
            Test::FlatLine | Test::AttenuatedSignal => (Fault::Stuck, distance),
            _ if self.is_repeating() => (Fault::Stuck, distance),
            Test::Station => (Fault::Station, distance),
            Test::Excursion if self.count <= POLICY.longest_spike as f64 => {
                (Fault::Spike, distance.copysign(error))
            }
            Test::Excursion | Test::Residual | Test::LevelShift => self.departure(),
        }
    }

    fn departure(&self) -> (Fault, f64) {
        let ([[tt, tx, te], [_, xx, xe], [.., ee]], error) = (self.products, self.error());
        let (by_time, by_level, slope) = (te * te / (tt * ee), xe * xe / (xx * ee), xe / xx);
        let growth = (te - slope * tx) / (tt - tx * tx / xx) * self.count / error;
        if by_level > BY_LEVEL && by_level > by_time && slope.abs() > LEAST_GAIN {
            // Most changes of unit have no offset, and a ratio of means is far more precise than a slope.
            let is_ratio = (error - slope * self.mean[1]).abs() < NO_INTERCEPT * error.abs();
            (Fault::Gain, 1.0 + if is_ratio { error / self.mean[1] } else { slope })
        } else if by_time > BY_TIME && growth.max(te / tt * self.count / error) > LEAST_GROWTH {
            (Fault::Drift, error)
        } else {
            (Fault::Offset, error)
        }
    }

    /// What makes the readings right again, if they are only shifted or scaled.
    pub fn correction(&self, baseline: &Baseline) -> Option<Correction> {
        let slope = match self.departure() {
            (Fault::Gain, gain) => gain - 1.0,
            (Fault::Offset, _) => 0.0,
            _ => return None,
        };
        let [_, [_, xx, xe], [.., ee]] = self.products;
        let left =
            ((ee - 2.0 * slope * xe + slope * slope * xx).max(0.0) / self.count).sqrt() / (1.0 + slope);
        let correction = Correction { gain: 1.0 + slope, offset: self.error() - slope * self.mean[1] };
        (0.0..CORRECTED * baseline.width()).contains(&left).then_some(correction)
    }
}
