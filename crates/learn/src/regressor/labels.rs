//! What the labels so far say of the values that the target can take.

use serde::{Deserialize, Serialize};

use crate::{learner::Prediction, scaler::Scaler};

/// Members may answer this far beyond the labels seen, as a share of their range.
const OVERREACH: f32 = 0.3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Labels {
    pub scaler: Scaler,
    count: u64,
    /// The label of the latest step that has one, and that step.
    pub latest: Option<(u64, f64)>,
    /// The least label and the greatest, each with how often it came.
    extremes: [(f64, u64); 2],
    /// The same in the scaler's units, where a wild label counts only as far as its clipping limit.
    scaled_range: (f32, f32),
}

impl Labels {
    /// Takes in the `label` of `step`, and says where the scaler puts it.
    pub fn note(&mut self, step: u64, label: f64) -> Option<f32> {
        for ((extreme, times), outwards) in self.extremes.iter_mut().zip([-1.0, 1.0]) {
            if self.count == 0 || outwards * label > outwards * *extreme {
                (*extreme, *times) = (label, 0);
            }
            *times += u64::from(label == *extreme);
        }
        self.count += 1;
        if self.latest.is_none_or(|(latest, _)| step > latest) {
            self.latest = Some((step, label));
        }
        let scaled = self.scaler.scale(label);
        self.scaler.add(label, scaled);
        scaled.inspect(|&scaled| self.include(scaled))
    }

    pub fn include(&mut self, scaled: f32) {
        self.scaled_range = (self.scaled_range.0.min(scaled), self.scaled_range.1.max(scaled));
    }

    /// The nearest scaled value that is not far beyond the labels seen.
    pub fn bounded(&self, scaled: f32) -> f32 {
        let overreach = OVERREACH * (self.scaled_range.1 - self.scaled_range.0);
        scaled.max(self.scaled_range.0 - overreach).min(self.scaled_range.1 + overreach)
    }

    /// What can be said before the labels have been seen to vary: the last one, within all so far.
    pub fn first_guess(&self) -> Prediction {
        match self.latest {
            Some((_, value)) => Prediction { value, low: self.extremes[0].0, high: self.extremes[1].0 },
            None => Prediction { value: f64::NAN, low: f64::NAN, high: f64::NAN },
        }
    }

    /// In the target's own unit, and within its floor and ceiling.
    pub fn prediction(&self, scaled: f32, half_width: f32) -> Prediction {
        let floor = self.saturation(0).or(self.is_amount().then_some(0.0)).unwrap_or(f64::MIN);
        let ceiling = self.saturation(1).unwrap_or(f64::MAX);
        let scaled_range = [scaled, scaled - half_width, scaled + half_width];
        let [value, low, high] = scaled_range.map(|scaled| self.scaler.unscale(scaled).clamp(floor, ceiling));
        Prediction { value, low, high }
    }

    /// The least or the greatest label, if labels keep landing on it exactly, like a humidity of 100.
    fn saturation(&self, side: usize) -> Option<f64> {
        let (extreme, times) = self.extremes[side];
        (times >= 10 && times * 50 >= self.count).then_some(extreme)
    }

    /// Whether the labels crowd against zero and trail away from it, as concentrations and flows do. A
    /// temperature that has merely not been negative yet does not.
    fn is_amount(&self) -> bool {
        let (mean, (lowest, highest)) = (self.scaler.mean(), self.scaled_range);
        self.extremes[0].0 >= 0.0
            && highest - mean > 1.5 * (mean - lowest)
            && self.scaler.unscale(mean - 3.0 * self.scaler.variance().sqrt()) < 0.0
    }
}
