//! Stacking by constrained least squares: how far to believe each of several proposals.
//!
//! Trust is the weighting, never negative and summing to one, that would have erred least on the proposals
//! as they were issued. It rewards a member for being right where the others are wrong, and the answer
//! can never leave the range of the proposals.

use fearless_simd::prelude::*;
use sensemble_core::simd::{Lanes, flush};
use sensemble_core::stats::RunningMean;
use sensemble_core::{packed, vectorised};
use serde::{Deserialize, Serialize};

/// The most proposals that one trust weighs.
const MAX_PROPOSALS: usize = 8;

/// One proposal per member, then zeros.
pub type Proposals = [f32; MAX_PROPOSALS];

/// Errors are measured against the typical one of this many labels, so that neither the large errors of
/// youth nor one bad day outweigh the rest.
const SCALE_MEMORY: f32 = 200.0;
const MAX_CORRELATION_TIME: f32 = 50.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trust {
    weights: Proposals,
    /// The mean products of the proposals' errors, a line for each.
    #[serde(with = "packed")]
    products: Vec<Lanes>,
    scale: RunningMean,
    /// The blend's last error, and the mean squares of its errors and of their steps, all in that scale.
    last_error: f32,
    power: RunningMean,
    step_power: RunningMean,
    count: f32,
    since_step: f32,
    memory: f32,
    prior_labels: f32,
}

impl Trust {
    /// Equal trust in `members` proposals, which it takes about `prior_labels` independent labels to move away from.
    pub fn new(members: usize, memory: f32, prior_labels: f32) -> Self {
        let mut weights = Proposals::default();
        weights[..members].fill(1.0 / members as f32);
        Self { weights, products: vec![Lanes::ZERO; members], memory, prior_labels, ..Self::default() }
    }

    pub fn weights(&self) -> &[f32] {
        &self.weights[..self.products.len()]
    }

    pub fn combine(&self, proposals: &Proposals) -> f32 {
        // Measured from the first proposal, so that rounding in the weights cannot scale the answer.
        proposals[0]
            + (1..MAX_PROPOSALS)
                .map(|member| self.weights[member] * (proposals[member] - proposals[0]))
                .sum::<f32>()
    }

    /// How far the trusted `proposals` lie from their blend.
    pub fn disagreement(&self, proposals: &Proposals) -> f32 {
        let blend = self.combine(proposals);
        self.weights.iter().zip(proposals).map(|(weight, proposal)| weight * (proposal - blend).abs()).sum()
    }

    pub fn learn(&mut self, proposals: &Proposals, label: f32) {
        let errors = proposals.map(|proposal| proposal - label);
        let square = (0..MAX_PROPOSALS)
            .map(|member| self.weights[member] * errors[member] * errors[member])
            .sum::<f32>();
        self.scale.add(square, SCALE_MEMORY);
        self.count = (self.count + 1.0).min(self.memory);
        let (rate, errors) = (1.0 / self.count, Lanes::starting_with(&errors));
        let inverse = 1.0 / (self.scale.mean + 0.1 * square + 1e-12);
        let (weight, error) = (rate * inverse, (self.combine(proposals) - label) * inverse.sqrt());
        self.power.add(error * error, self.memory);
        self.step_power.add((error - self.last_error).powi(2), self.memory);
        self.last_error = error;
        let gradient = vectorised!(simd => {
            let mut gradient = Lanes::ZERO.load(simd);
            for member in 0..self.products.len() {
                let line = flush(self.products[member].load(simd) * (1.0 - rate) + errors.load(simd) * (errors.0[member] * weight));
                self.products[member].store(line);
                gradient += line * self.weights[member];
            }
            gradient.to_array()
        });
        self.since_step += 1.0;
        if self.since_step >= (self.count / 64.0).min(4.0) {
            self.pairwise_step(&gradient);
        }
    }

    /// Moves trust from the member that adds most to the error to the one that adds least. One such step
    /// every few labels keeps up with the exact solution.
    fn pairwise_step(&mut self, gradient: &[f32]) {
        self.since_step = 0.0;
        let product = |a: usize, b: usize| self.products[a].0[b];
        let members = 0..self.products.len();
        let least = members.clone().map(|member| product(member, member)).fold(f32::MAX, f32::min);
        let penalty =
            least * self.prior_labels * correlation_time(&self.power, &self.step_power, MAX_CORRELATION_TIME)
                / self.count
                + 1e-12;
        let (mut to, mut from, mut lowest, mut highest) = (0, 0, f32::MAX, f32::MIN);
        for member in members {
            let slope = gradient[member] + penalty * self.weights[member];
            if slope < lowest {
                (to, lowest) = (member, slope);
            }
            if slope > highest && self.weights[member] > 0.0 {
                (from, highest) = (member, slope);
            }
        }
        let curvature =
            (product(to, to) + product(from, from) - 2.0 * product(to, from)).max(0.0) + 2.0 * penalty;
        let step = ((highest - lowest) / curvature).min(self.weights[from]);
        self.weights[from] -= step;
        self.weights[to] += step;
    }
}

/// How many labels it takes to tell as much as one independent label would, given the mean squares of the
/// errors and of their steps. It is `(1 + ρ) / (1 - ρ)` for errors whose correlation from one label to the next is `ρ`.
pub fn correlation_time(power: &RunningMean, step_power: &RunningMean, most: f32) -> f32 {
    (4.0 * power.mean / (step_power.mean + 1e-12) - 1.0).clamp(1.0, most)
}

#[cfg(test)]
mod tests {
    use super::*;
    use sensemble_core::Random;

    fn trust_in(spreads: [f32; 3]) -> Vec<f32> {
        let (mut trust, mut random) = (Trust::new(3, 20_000.0, 10.0), Random::new(1));
        for _ in 0..20_000 {
            let mut proposals = Proposals::default();
            (0..3).for_each(|member| proposals[member] = 5.0 + spreads[member] * random.normal() as f32);
            trust.learn(&proposals, 5.0);
        }
        trust.weights().to_vec()
    }

    #[test]
    fn independent_members_are_trusted_by_their_precision() {
        for (found, best) in trust_in([1.0, 2.0, 2.0]).iter().zip([4.0 / 6.0, 1.0 / 6.0, 1.0 / 6.0]) {
            assert!((found - best).abs() < 0.02, "{found} for {best}");
        }
    }

    #[test]
    fn a_wild_member_loses_all_trust() {
        assert!(trust_in([1.0, 1e6, 1.0])[1] < 1e-5);
    }
}
