//! Earns trust on examples that are left out in turn, as neighbourhood components analysis does.

use super::fit::AGENTS;
use crate::signal::sums::{dot, highest, squared_distance};

/// More than this would move trust little, and cost in proportion.
pub const MOST_TRIALS: usize = 200;
/// How firmly trust is held to where it starts.
const CAUTION: f32 = 0.5;
/// The chance that a label is wrong, so that one such label cannot turn trust upside down.
const MISLABELLED: f32 = 1e-3;
const STEPS: usize = 50;

type Trust = [f32; AGENTS];

/// One example, matched against the others.
pub struct Trial {
    /// How unlike it each agent finds each of the others.
    pub said: Vec<[f32; AGENTS]>,
    /// Which of them are of its class.
    pub right: Vec<bool>,
}

impl Trial {
    /// The weight of each of the others, and the sum over those that are right.
    fn weights(&self, trust: &Trust) -> (Vec<f32>, f32) {
        let mut weights: Vec<f32> = self.said.iter().map(|said| -dot(said, trust)).collect();
        let best = highest(&weights);
        weights.iter_mut().for_each(|weight| *weight = (*weight - best).max(-30.0).exp());
        let total: f32 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let right = weights.iter().zip(&self.right).filter(|pair| *pair.1).map(|pair| pair.0).sum();
        (weights, right)
    }

    pub fn is_won(&self, trust: &Trust) -> bool {
        self.weights(trust).1 > 0.5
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
            for ((said, weight), &is_right) in trial.said.iter().zip(weights).zip(&trial.right) {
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
