//! What the labels so far say of the values that the target can take.

use serde::{Deserialize, Serialize};

use super::gauge::Gauge;
use crate::Prediction;

/// Members may answer this far beyond the labels seen, as a share of their range.
const OVERREACH: f32 = 0.3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Labels {
    pub gauge: Gauge,
    count: u64,
    /// The label of the latest step that has one, and that step.
    pub latest: Option<(u64, f64)>,
    /// The least label and the greatest, each with how often it came.
    extremes: [(f64, u64); 2],
    /// The same in the gauge's units, where a wild label counts only as far as its fence.
    places: (f32, f32),
}

impl Labels {
    /// Takes in the `label` of `step`, and says where the gauge puts it.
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
        let place = self.gauge.place(label);
        self.gauge.note(label, place);
        place.inspect(|&place| self.reach(place))
    }

    pub fn reach(&mut self, place: f32) {
        self.places = (self.places.0.min(place), self.places.1.max(place));
    }

    pub fn bounds(&self) -> (f32, f32) {
        let overreach = OVERREACH * (self.places.1 - self.places.0);
        (self.places.0 - overreach, self.places.1 + overreach)
    }

    /// What can be said before the labels have been seen to vary: the last one, within all so far.
    pub fn first_guess(&self) -> Prediction {
        match self.latest {
            Some((_, value)) => Prediction { value, low: self.extremes[0].0, high: self.extremes[1].0 },
            None => Prediction { value: f64::NAN, low: f64::NAN, high: f64::NAN },
        }
    }

    /// In the target's own unit. An extreme that labels keep landing on exactly is a floor or a ceiling, like
    /// a flow of zero or a humidity of 100, and nothing is predicted beyond it.
    pub fn prediction(&self, place: f32, half_width: f32) -> Prediction {
        let firm = |(extreme, times): (f64, u64), otherwise| {
            if times >= 10 && times * 50 >= self.count { extreme } else { otherwise }
        };
        let (floor, ceiling) = (firm(self.extremes[0], f64::MIN), firm(self.extremes[1], f64::MAX));
        let [value, low, high] = [place, place - half_width, place + half_width]
            .map(|place| self.gauge.reading(place).clamp(floor, ceiling));
        Prediction { value, low, high }
    }
}
