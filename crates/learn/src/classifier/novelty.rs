//! Novelty detection, by range and by the distance to the nearest labelled row.

use serde::{Deserialize, Serialize};

use crate::features::Lag;

/// A row is distant for a voter at this many times its usual squared distance, which one row in twenty exceeds.
const NOVEL_RATIO: f32 = 4.0;
const TAIL: f32 = 0.05;
/// An input is out of range this far beyond those labelled, as a share of their range.
const RANGE_MARGIN: f32 = 1.0;
/// With fewer labels than this, too much would be new to be worth saying.
const MIN_LABELS: f32 = 30.0;

/// How far a row lay from the nearest, for each voter that could tell.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Distances(Vec<f32>);

impl Distances {
    pub fn push(&mut self, distance: Option<f32>) {
        self.0.extend(distance);
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Novelty {
    labels: f32,
    usual: Vec<f32>,
    /// The least and the greatest of each input.
    ranges: Vec<(f32, f32)>,
}

impl Novelty {
    /// It is if an input is far out of range, or if it is distant for every voter that measures distances.
    pub fn is_novel(&self, Distances(distances): &Distances, features: &[f32]) -> bool {
        let is_beyond = |(input, &(low, high)): (usize, &(f32, f32))| {
            let (value, reach) = (features[Lag::Now.of(input)], RANGE_MARGIN * (high - low));
            reach > 0.0 && !(low - reach..=high + reach).contains(&value)
        };
        let is_distant =
            distances.iter().zip(&self.usual).all(|(distance, usual)| *distance > NOVEL_RATIO * usual + 1e-3);
        self.labels >= MIN_LABELS
            && (is_distant && !distances.is_empty() || self.ranges.iter().enumerate().any(is_beyond))
    }

    pub fn learn(&mut self, Distances(distances): &Distances, features: &[f32]) {
        self.labels = (self.labels + 1.0).min(100.0);
        if distances.len() >= self.usual.len() {
            self.usual.resize(distances.len(), 1.0);
            for (usual, &distance) in self.usual.iter_mut().zip(distances) {
                let step = (f32::from(distance > *usual) - TAIL) * 20.0 / self.labels;
                *usual = (*usual * (1.0 + step.clamp(-0.5, 1.0))).clamp(1e-6, 1e30);
            }
        }
        let values = (0..).map_while(|input| features.get(Lag::Now.of(input)));
        for (input, &value) in values.enumerate() {
            match self.ranges.get_mut(input) {
                Some((low, high)) => (*low, *high) = (low.min(value), high.max(value)),
                None => self.ranges.push((value, value)),
            }
        }
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.ranges[..])
    }
}
