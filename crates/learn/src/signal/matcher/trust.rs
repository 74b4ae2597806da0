//! Earns trust on examples that are left out in turn, as neighbourhood components analysis does.

use std::collections::BTreeMap;

use sensemble_core::kernels::dot;

use super::fit::AGENTS;
use crate::signal::sums::{highest, squared_distance};

/// More than this would move trust little, and cost in proportion.
pub const MOST_TRIALS: usize = 200;
/// How firmly trust is held to where it starts.
const CAUTION: f32 = 0.5;
/// The chance that a label is wrong, so that one such label cannot turn trust upside down.
const MISLABELLED: f32 = 0.01;
/// The odds that an example is mislabelled rather than unusual, when the others have a perfect record.
const SUSPICION: f32 = 0.3;
const STEPS: usize = 50;

type Trust = [f32; AGENTS];

/// One example, matched against the others.
pub struct Trial {
    pub class: usize,
    /// How unlike it each agent finds each of the others.
    pub said: Vec<[f32; AGENTS]>,
    /// Their classes.
    pub classes: Vec<usize>,
}

impl Trial {
    /// The weight of each of the others, and the sum over those that are right.
    fn weights(&self, trust: &Trust) -> (Vec<f32>, f32) {
        let mut weights: Vec<f32> = self.said.iter().map(|said| -dot(said, trust)).collect();
        let best = highest(&weights);
        weights.iter_mut().for_each(|weight| *weight = (*weight - best).max(-30.0).exp());
        let total: f32 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let right = weights.iter().zip(self.right()).filter(|pair| pair.1).map(|pair| pair.0).sum();
        (weights, right)
    }

    fn right(&self) -> impl Iterator<Item = bool> {
        self.classes.iter().map(|&class| class == self.class)
    }

    pub fn is_won(&self, trust: &Trust) -> bool {
        self.weights(trust).1 > 0.5
    }

    /// The chance of each class that the example may really be of. Where nearly all trials are won, one that is
    /// clearly lost has a wrong label. Where many are lost, it is only hard.
    pub fn second_opinion(&self, trust: &Trust, [won, trials]: [usize; 2]) -> Vec<(usize, f32)> {
        // Trust was earned on these very examples, and is too sure of them.
        let (weights, _) = self.weights(&trust.map(|trust| trust / 2.0));
        let suspicion = SUSPICION * (won as f32 / trials as f32).powi(5);
        let mut odds = BTreeMap::<usize, f32>::new();
        for (&class, weight) in self.classes.iter().zip(weights) {
            *odds.entry(class).or_default() += if class == self.class { weight } else { suspicion * weight };
        }
        let total: f32 = odds.values().sum();
        odds.into_iter().map(|(class, odds)| (class, odds / total)).filter(|chance| chance.1 > 1e-6).collect()
    }
}

/// The trust, none of it negative, under which the trials' right classes are likeliest.
pub fn earned(start: Trust, trials: &[Trial]) -> Trust {
    let assess = |trust: &Trust| {
        let mut loss = CAUTION / 2.0 * squared_distance(trust, &start);
        let mut slope: Trust = std::array::from_fn(|agent| CAUTION * (trust[agent] - start[agent]));
        for trial in trials {
            let (weights, right) = trial.weights(trust);
            loss -= (right + MISLABELLED).ln();
            for ((said, weight), is_right) in trial.said.iter().zip(weights).zip(trial.right()) {
                let pull = weight * (f32::from(is_right) - right) / (right + MISLABELLED);
                slope.iter_mut().zip(said).for_each(|(slope, said)| *slope += pull * said);
            }
        }
        (loss, slope)
    };
    let (mut trust, (mut loss, mut slope)) = (start, assess(&start));
    let mut stride = 1.0 / (1 + trials.len()) as f32;
    for _ in 0..STEPS {
        let next = std::array::from_fn(|agent| (trust[agent] - stride * slope[agent]).max(0.0));
        let (next_loss, next_slope) = assess(&next);
        if next_loss < loss {
            // Barzilai and Borwein's step: the inverse of the curvature along the last one.
            let bend: f32 = (0..AGENTS).map(|a| (next[a] - trust[a]) * (next_slope[a] - slope[a])).sum();
            stride = if bend > 0.0 { squared_distance(&next, &trust) / bend } else { 2.0 * stride };
            (trust, loss, slope) = (next, next_loss, next_slope);
        } else {
            stride /= 3.0;
        }
    }
    trust
}
