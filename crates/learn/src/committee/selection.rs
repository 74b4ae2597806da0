//! Online feature selection, for a member with more features than columns.
//!
//! Over a round, each waiting feature shows how much of the member's error it would explain, and each selected
//! one how much the member's answer depends on it. Then the best of the first replace the weakest of the second.

use sensemble_core::simd::{Lanes, flat_mut};
use sensemble_core::stats::{RunningMean, RunningVariance};
use serde::{Deserialize, Serialize};

use crate::agents::Agent;

/// A round lasts half the member's age, within these bounds, in labels.
const MIN_ROUND: u64 = 64;
const MAX_ROUND: u64 = 4096;
/// A longer round watches only so many of its labels, evenly spaced.
const MAX_OBSERVED: u64 = 256;
const MAX_SWAPS: usize = 4;
/// A newcomer must promise this many times what the feature that it replaces gave, as the swap costs
/// all that was learned about that one.
const SWAP_MARGIN: f32 = 2.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FeatureSelection {
    waiting: Vec<Candidate>,
    /// For each column after the label's: the mean of its feature, and how far the answer moves without it.
    selected: Vec<(RunningMean, RunningMean)>,
    error: RunningVariance,
    age: u64,
    round_start: u64,
    observed: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Candidate {
    feature: u32,
    value: Covariance,
    /// Its distance from its mean, which shows a curve that rises on both sides.
    magnitude: Covariance,
}

/// How a number has moved with the member's error.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Covariance {
    spread: RunningVariance,
    covariance: f32,
}

impl Covariance {
    fn add(&mut self, value: f32, residual: f32) {
        let product = (value - self.spread.centre.mean) * residual;
        let rate = self.spread.add(value, f32::MAX);
        self.covariance = (1.0 - rate) * (self.covariance + rate * product);
    }

    fn explained(&self) -> f32 {
        self.covariance.powi(2) / (self.spread.variance + 1e-6)
    }
}

/// A feature that takes over a column.
pub struct Swap {
    pub column: usize,
    pub feature: u32,
    pub mean: f32,
}

impl FeatureSelection {
    pub fn add_candidate(&mut self, feature: usize) {
        self.waiting.push(Candidate { feature: feature as u32, ..Candidate::default() });
    }

    fn round(&self) -> u64 {
        (self.round_start / 2).clamp(MIN_ROUND, MAX_ROUND)
    }

    /// Takes notes on a labelled `row` that the member has not learned yet.
    pub fn observe(&mut self, agent: &impl Agent, row: &mut [Lanes], columns: usize, features: &[f32]) {
        if self.waiting.is_empty() {
            return;
        }
        self.age += 1;
        if (self.age - self.round_start) * MAX_OBSERVED < self.observed * self.round() {
            return;
        }
        let (label, answer) = agent.probe(row, self.round_start);
        let error = label - answer;
        let residual = error - self.error.centre.mean;
        self.error.add(error, f32::MAX);
        let is_nonlinear = agent.is_nonlinear();
        for candidate in &mut self.waiting {
            let value = features[candidate.feature as usize];
            candidate.value.add(value, residual);
            if is_nonlinear {
                candidate.magnitude.add((value - candidate.value.spread.centre.mean).abs(), residual);
            }
        }
        self.selected.resize(columns, Default::default());
        for ((mean, _), &value) in self.selected.iter_mut().zip(&flat_mut(row)[1..]) {
            mean.add(value, MAX_OBSERVED as f32);
        }
        // A few columns a time, in turn, so that every round hears each column several times.
        let turns = (4 * columns).div_ceil(self.round().min(MAX_OBSERVED) as usize);
        for turn in 0..turns {
            let index = (self.observed as usize * turns + turn) % columns;
            let (mean, effect) = &mut self.selected[index];
            let value = std::mem::replace(&mut flat_mut(row)[index + 1], mean.mean);
            effect.add((agent.probe(row, self.round_start).1 - answer).powi(2), 32.0);
            flat_mut(row)[index + 1] = value;
        }
        self.observed += 1;
    }

    /// At the end of a round, the swaps to make in `view`. The features that lose their columns wait again.
    pub fn review(&mut self, view: &[(u32, f32)]) -> Vec<Swap> {
        if self.age - self.round_start < self.round() {
            return Vec::new();
        }
        // The most that the best of so many features would explain by chance.
        let chance =
            2.0 * (self.waiting.len() as f32 + 8.0).ln() * self.error.variance / self.observed as f32;
        let gain =
            |candidate: &Candidate| candidate.value.explained().max(candidate.magnitude.explained()) - chance;
        self.waiting.sort_by(|a, b| gain(b).total_cmp(&gain(a)));
        let mut weakest: Vec<usize> = (0..self.selected.len()).collect();
        weakest.sort_by(|&a, &b| self.selected[a].1.mean.total_cmp(&self.selected[b].1.mean));

        let mut swaps = Vec::new();
        for (candidate, index) in self.waiting.iter_mut().zip(weakest).take(MAX_SWAPS) {
            let expected = gain(candidate);
            if expected > SWAP_MARGIN * self.selected[index].1.mean {
                let feature = std::mem::replace(&mut candidate.feature, view[index].0);
                swaps.push(Swap { column: index + 1, feature, mean: candidate.value.spread.centre.mean });
                self.selected[index] = (RunningMean::default(), RunningMean { mean: expected, count: 4.0 });
            }
        }
        for candidate in &mut self.waiting {
            *candidate = Candidate { feature: candidate.feature, ..Candidate::default() };
        }
        (self.error, self.round_start, self.observed) = (RunningVariance::default(), self.age, 0);
        swaps
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.waiting[..]) + size_of_val(&self.selected[..])
    }
}
