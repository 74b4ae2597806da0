//! Features competing for a member's lanes, when there are more features than lanes.
//!
//! Over a round, each waiting feature shows how much of the member's error it would explain, and each seated
//! one how much the member's answer depends on it. Then the best of the first replace the weakest of the second.

use sensemble_core::{
    simd::{Lanes, flat_mut},
    stats::{RunningMean, RunningVariance},
};
use serde::{Deserialize, Serialize};

use super::Sitter;

/// A round lasts half the member's age, within these bounds, in labels.
const SHORTEST_ROUND: u64 = 64;
const LONGEST_ROUND: u64 = 4096;
/// A longer round watches only so many of its labels, evenly spaced.
const WATCHED: u64 = 256;
const MOST_SWAPS: usize = 4;
/// A newcomer must promise this many times what the feature that it replaces gave, as the swap costs
/// all that was learned about that one.
const PREMIUM: f32 = 2.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tryout {
    waiting: Vec<Candidate>,
    /// For each lane after the label's: the mean of its feature, and how far the answer moves without it.
    seated: Vec<(RunningMean, RunningMean)>,
    error: RunningVariance,
    age: u64,
    round_start: u64,
    watched: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Candidate {
    feature: u32,
    value: Lead,
    /// Its distance from its mean, which shows a curve that rises on both sides.
    bend: Lead,
}

/// How a number has moved with the member's error.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Lead {
    spread: RunningVariance,
    covariance: f32,
}

impl Lead {
    fn add(&mut self, value: f32, surprise: f32) {
        let product = (value - self.spread.centre.mean) * surprise;
        let rate = self.spread.add(value, f32::MAX);
        self.covariance = (1.0 - rate) * (self.covariance + rate * product);
    }

    fn explained(&self) -> f32 {
        self.covariance.powi(2) / (self.spread.variance + 1e-6)
    }
}

/// A feature that takes over a lane.
pub struct Swap {
    pub lane: usize,
    pub feature: u32,
    pub mean: f32,
}

impl Tryout {
    pub fn enter(&mut self, feature: usize) {
        self.waiting.push(Candidate { feature: feature as u32, ..Candidate::default() });
    }

    fn round(&self) -> u64 {
        (self.round_start / 2).clamp(SHORTEST_ROUND, LONGEST_ROUND)
    }

    /// Takes notes on a labelled `row` that the member has not learned yet.
    pub fn watch(&mut self, member: &impl Sitter, row: &mut [Lanes], lanes: usize, features: &[f32]) {
        if self.waiting.is_empty() {
            return;
        }
        self.age += 1;
        if (self.age - self.round_start) * WATCHED < self.watched * self.round() {
            return;
        }
        let (label, answer) = member.probe(row, self.round_start);
        let error = label - answer;
        let surprise = error - self.error.centre.mean;
        self.error.add(error, f32::MAX);
        let can_bend = member.can_bend();
        for candidate in &mut self.waiting {
            let value = features[candidate.feature as usize];
            candidate.value.add(value, surprise);
            if can_bend {
                candidate.bend.add((value - candidate.value.spread.centre.mean).abs(), surprise);
            }
        }
        self.seated.resize(lanes, Default::default());
        for ((mean, _), &value) in self.seated.iter_mut().zip(&flat_mut(row)[1..]) {
            mean.add(value, WATCHED as f32);
        }
        // A few lanes a time, in turn, so that every round hears each lane several times.
        let turns = (4 * lanes).div_ceil(self.round().min(WATCHED) as usize);
        for turn in 0..turns {
            let index = (self.watched as usize * turns + turn) % lanes;
            let (mean, effect) = &mut self.seated[index];
            let value = std::mem::replace(&mut flat_mut(row)[index + 1], mean.mean);
            effect.add((member.probe(row, self.round_start).1 - answer).powi(2), 32.0);
            flat_mut(row)[index + 1] = value;
        }
        self.watched += 1;
    }

    /// At the end of a round, the swaps to make in `view`. The features that lose their lanes wait again.
    pub fn review(&mut self, view: &[(u32, f32)]) -> Vec<Swap> {
        if self.age - self.round_start < self.round() {
            return Vec::new();
        }
        // The most that the best of so many features would explain by chance.
        let chance = 2.0 * (self.waiting.len() as f32 + 8.0).ln() * self.error.variance / self.watched as f32;
        let promise =
            |candidate: &Candidate| candidate.value.explained().max(candidate.bend.explained()) - chance;
        self.waiting.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
        let mut weakest: Vec<usize> = (0..self.seated.len()).collect();
        weakest.sort_by(|&a, &b| self.seated[a].1.mean.total_cmp(&self.seated[b].1.mean));

        let mut swaps = Vec::new();
        for (candidate, index) in self.waiting.iter_mut().zip(weakest).take(MOST_SWAPS) {
            let promised = promise(candidate);
            if promised > PREMIUM * self.seated[index].1.mean {
                let feature = std::mem::replace(&mut candidate.feature, view[index].0);
                swaps.push(Swap { lane: index + 1, feature, mean: candidate.value.spread.centre.mean });
                self.seated[index] = (RunningMean::default(), RunningMean { mean: promised, count: 4.0 });
            }
        }
        for candidate in &mut self.waiting {
            *candidate = Candidate { feature: candidate.feature, ..Candidate::default() };
        }
        (self.error, self.round_start, self.watched) = (RunningVariance::default(), self.age, 0);
        swaps
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.waiting[..]) + size_of_val(&self.seated[..])
    }
}
