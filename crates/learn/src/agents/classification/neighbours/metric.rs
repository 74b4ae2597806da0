//! Metric learning: what counts as near, and how much more a nearer row has to say.
//!
//! As in neighbourhood components analysis (Goldberger and colleagues, 2004), each feature's weight follows the
//! gradient that gives the right class more of the vote. A row's age is weighed like a feature, so the memory
//! shortens by itself when the stream drifts.

use sensemble_core::stats::RunningVariance;
use serde::{Deserialize, Serialize};

use super::store::{NEIGHBOURS, Nearest, Store};
use crate::math::{exp, ln};

const MEMORY: f32 = 4000.0;
const TUNING_RATE: f32 = 0.05;
/// How much of its departure from the first weights each tuning undoes.
const TUNING_DECAY: f32 = 0.0005;
/// The logarithm of the first weight of age, against one for a feature in units of its deviation.
const PRIOR_AGE_WEIGHT: f32 = -5.0;
/// A class with no neighbour is taken to have this share, so that one odd label pulls little.
const SMOOTHING: f32 = 0.05;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Metric {
    features: Vec<Feature>,
    pub weights: Vec<f32>,
    /// A neighbour's say falls as its distance to the power of two plus this.
    steepness: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Feature {
    spread: RunningVariance,
    /// The logarithm of its weight, and the mean square of that one's gradient.
    log_weight: f32,
    mean_square_slope: f32,
}

impl Metric {
    /// The weight of each neighbour's vote.
    pub fn votes(&self, nearest: &Nearest) -> [f32; NEIGHBOURS] {
        closeness(nearest).map(|closeness| exp((closeness * (2.0 + self.steepness)).max(-30.0)))
    }

    pub fn measure(&mut self, row: &[f32]) {
        for (feature, &value) in self.features.iter_mut().zip(row).skip(1) {
            feature.spread.add(value, MEMORY);
        }
    }

    /// Learns from the `nearest` rows to one of `class`.
    pub fn tune(&mut self, store: &Store, row: &[f32], class: usize, nearest: &Nearest) {
        let (votes, closeness, slots) = (self.votes(nearest), closeness(nearest), nearest.slots());
        let agrees = |rank: usize| f32::from(store.class(slots[rank]) == class);
        let total: f32 = votes[..slots.len()].iter().sum();
        let right: f32 = (0..slots.len()).map(|rank| votes[rank] * agrees(rank)).sum();
        // How the logarithm of the right class's share changes with that of each distance.
        let (mut pulls, mut steeper) = ([0.0; NEIGHBOURS], 0.0);
        for rank in 0..slots.len() {
            let merit = votes[rank] * (agrees(rank) - right / total) / (right + SMOOTHING * total);
            steeper += merit * closeness[rank];
            pulls[rank] = -merit * (2.0 + self.steepness) / nearest.distances[rank];
        }
        self.steepness = (self.steepness + TUNING_RATE * steeper).clamp(-1.5, 10.0);
        for (column, (feature, weight)) in self.features.iter_mut().zip(&mut self.weights).enumerate() {
            let part = |slot| {
                if column == 0 { store.age(slot) } else { (store.value(slot, column) - row[column]).powi(2) }
            };
            let slope = *weight * slots.iter().zip(pulls).map(|(&slot, pull)| pull * part(slot)).sum::<f32>();
            feature.mean_square_slope += 0.02 * (slope * slope + 1e-4 - feature.mean_square_slope);
            let step = TUNING_RATE * (slope / feature.mean_square_slope.sqrt()).clamp(-3.0, 3.0);
            feature.log_weight = (feature.log_weight * (1.0 - TUNING_DECAY) + step).clamp(-8.0, 8.0);
            *weight = feature.weight(column);
        }
    }

    pub fn widen(&mut self, width: usize) {
        self.features.resize_with(width, Feature::default);
        self.weights =
            self.features.iter().enumerate().map(|(column, feature)| feature.weight(column)).collect();
    }

    pub fn forget(&mut self, column: usize) {
        (self.features[column], self.weights[column]) = Default::default();
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.features[..]) + size_of_val(&self.weights[..])
    }
}

impl Feature {
    fn weight(&self, column: usize) -> f32 {
        match column {
            0 => exp(self.log_weight + PRIOR_AGE_WEIGHT),
            _ if self.spread.variance > 0.0 => exp(self.log_weight) / (self.spread.variance + 1e-6),
            _ => 0.0,
        }
    }
}

/// The logarithm of the least distance over each neighbour's.
fn closeness(nearest: &Nearest) -> [f32; NEIGHBOURS] {
    let logarithms = nearest.distances.map(ln);
    logarithms.map(|logarithm| logarithms[0] - logarithm)
}
