//! Neighbourhood components analysis: the trust under which left-out examples are matched best.

use std::collections::BTreeMap;

use sensemble_core::kernels::dot;

use super::discriminant::GROUPS;
use crate::signal::series::{highest, squared_distance};
use crate::signal::views::View;

/// The views and the discriminants.
pub const AGENTS: usize = View::ALL.len() + GROUPS.len();
/// More than this would move trust little, and cost in proportion.
pub const MAX_LEFT_OUT: usize = 200;
/// How firmly trust is held to where it starts.
const PENALTY: f32 = 0.5;
/// The chance that a label is wrong, so that one such label cannot turn trust upside down.
const MISLABELLED: f32 = 0.01;
/// The odds that an example is mislabelled rather than unusual, when the others have a perfect record.
const MISLABEL_ODDS: f32 = 0.3;
const STEPS: usize = 50;

type Trust = [f32; AGENTS];

/// One example, matched against the others.
pub struct LeftOut {
    pub class: usize,
    /// How unlike it each agent finds each of the others.
    pub costs: Vec<[f32; AGENTS]>,
    /// Their classes.
    pub classes: Vec<usize>,
}

impl LeftOut {
    /// The weight of each of the others, and the sum over those that are right.
    fn weights(&self, trust: &Trust) -> (Vec<f32>, f32) {
        let mut weights: Vec<f32> = self.costs.iter().map(|costs| -dot(costs, trust)).collect();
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

    pub fn is_right(&self, trust: &Trust) -> bool {
        self.weights(trust).1 > 0.5
    }

    /// The chance of each class that the example may really be of. Where nearly all left-out examples are right, one
    /// that is clearly wrong is mislabelled. Where many are wrong, it is only hard.
    pub fn soft_label(&self, trust: &Trust, [won, cases]: [usize; 2]) -> Vec<(usize, f32)> {
        // Trust was earned on these very examples, and is too sure of them.
        let (weights, _) = self.weights(&trust.map(|trust| trust / 2.0));
        let prior = MISLABEL_ODDS * (won as f32 / cases as f32).powi(5);
        let mut odds = BTreeMap::<usize, f32>::new();
        for (&class, weight) in self.classes.iter().zip(weights) {
            *odds.entry(class).or_default() += if class == self.class { weight } else { prior * weight };
        }
        let total: f32 = odds.values().sum();
        odds.into_iter().map(|(class, odds)| (class, odds / total)).filter(|chance| chance.1 > 1e-6).collect()
    }
}

/// The trust, none of it negative, under which the left-out examples' right classes are likeliest.
pub fn optimise(start: Trust, cases: &[LeftOut]) -> Trust {
    let assess = |trust: &Trust| {
        let mut loss = PENALTY / 2.0 * squared_distance(trust, &start);
        let mut slope: Trust = std::array::from_fn(|agent| PENALTY * (trust[agent] - start[agent]));
        for case in cases {
            let (weights, right) = case.weights(trust);
            loss -= (right + MISLABELLED).ln();
            for ((costs, weight), agrees) in case.costs.iter().zip(weights).zip(case.right()) {
                let pull = weight * (f32::from(agrees) - right) / (right + MISLABELLED);
                slope.iter_mut().zip(costs).for_each(|(slope, costs)| *slope += pull * costs);
            }
        }
        (loss, slope)
    };
    let (mut trust, (mut loss, mut slope)) = (start, assess(&start));
    let mut step_size = 1.0 / (1 + cases.len()) as f32;
    for _ in 0..STEPS {
        let next = std::array::from_fn(|agent| (trust[agent] - step_size * slope[agent]).max(0.0));
        let (next_loss, next_slope) = assess(&next);
        if next_loss < loss {
            // Barzilai and Borwein's step: the inverse of the curvature along the last one.
            let bend: f32 = (0..AGENTS).map(|a| (next[a] - trust[a]) * (next_slope[a] - slope[a])).sum();
            step_size = if bend > 0.0 { squared_distance(&next, &trust) / bend } else { 2.0 * step_size };
            (trust, loss, slope) = (next, next_loss, next_slope);
        } else {
            step_size /= 3.0;
        }
    }
    trust
}
