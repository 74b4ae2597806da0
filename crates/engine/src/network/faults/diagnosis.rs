//! Names a fault and measures it.

use serde::{Deserialize, Serialize};

use super::Standing;
use crate::network::Fault;

/// What gave a fault away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Symptom {
    High,
    Low,
    Rough,
    Flat,
    Spike,
}

impl Symptom {
    /// Those that show only as evidence piles up.
    pub const GRADUAL: [Self; 3] = [Self::High, Self::Low, Self::Rough];

    /// Whether it is a lasting departure from the witnesses, which a sound but recalibrated sensor shows too.
    pub fn is_departure(self) -> bool {
        matches!(self, Self::High | Self::Low)
    }
}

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

impl Tally {
    pub fn add(&mut self, reading: f64, expected: f64) {
        let values = [self.count, expected, reading - expected];
        if !values[2].is_finite() {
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

    /// The same as [`Self::diagnose`], except that one of only two sensors is not blamed for their parting.
    pub fn diagnose_for(&self, symptom: Symptom, standing: Standing) -> (Fault, f64) {
        let parted = standing == Standing::Paired && symptom.is_departure();
        if parted { (Fault::Disagreement, self.mean[2]) } else { self.diagnose(symptom) }
    }

    /// The kind of fault and its size.
    pub fn diagnose(&self, symptom: Symptom) -> (Fault, f64) {
        let (error, distance) = (self.mean[2], self.distance / self.count.max(1.0));
        let [[tt, tx, te], [_, xx, xe], [.., ee]] = self.products;
        match symptom {
            Symptom::Spike => return (Fault::Spike, distance.copysign(error)),
            Symptom::Rough => return (Fault::Noise, (ee / self.count.max(1.0)).sqrt()),
            _ if symptom == Symptom::Flat || self.repeats > 0.8 * self.count => {
                return (Fault::Stuck, distance);
            }
            _ => {}
        }
        // The shares of the error's variance that follow the time and the quantity itself.
        let (by_time, by_level, slope) = (te * te / (tt * ee), xe * xe / (xx * ee), xe / xx);
        let growth = (te - slope * tx) / (tt - tx * tx / xx) * self.count / error;
        if by_level > 0.5 && by_level > by_time && slope.abs() > 0.2 {
            (Fault::Gain, 1.0 + slope)
        } else if by_time > 0.25 && growth.max(te / tt * self.count / error) > 0.6 {
            (Fault::Drift, error)
        } else {
            (Fault::Offset, error)
        }
    }
}
