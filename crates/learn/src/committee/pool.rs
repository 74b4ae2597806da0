//! How far to believe each of several kinds of evidence for a class.
//!
//! A class's log-odds are a weighted sum of the evidence for it, such as the logarithm of each member's
//! probability. All classes share the weights, so a class that comes late is judged as well as the first.
//! A Kalman filter follows the weights under which the labels were likeliest, given the evidence as it was
//! issued, and that is what makes the probabilities calibrated.

#![allow(clippy::needless_range_loop, reason = "see `sensemble_core::simd`")]

use fearless_simd::prelude::*;
use sensemble_core::{
    packed,
    simd::{LANES, Lanes, flush},
    stats::RunningMean,
    vectorised,
};
use serde::{Deserialize, Serialize};

use super::redundancy;
use crate::math::softmax;

const POOL_MEMORY: f32 = 2000.0;
/// The variance of a weight before any label.
const FIRST_DOUBT: f32 = 0.02;
/// The variance that a weight gains with each label, which lets trust move for ever.
const WANDER: f32 = 0.000002;
/// A class less likely than this adds nothing to the certainty of the weights.
const UNLIKELY: f32 = 0.01;
/// One label moves the log-odds of its own class by no more than this.
const LONGEST_STEP: f32 = 1.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pool {
    weights: [f32; LANES],
    /// From this lane on the evidence is voters' opinions, whose weights are never negative.
    opinions: usize,
    /// The last label's gradient, and the mean squares of the gradients and of their steps.
    last_surprise: [f32; LANES],
    power: RunningMean,
    roughness: RunningMean,
    /// The covariance of the weights, a line for each.
    #[serde(with = "packed")]
    doubt: Vec<Lanes>,
}

impl Pool {
    /// Starts from these `weights`, then zeros.
    pub fn new(weights: &[f32], opinions: usize) -> Self {
        let mut doubt = vec![Lanes::ZERO; LANES];
        (0..LANES).for_each(|lane| doubt[lane].0[lane] = FIRST_DOUBT);
        Self {
            weights: Lanes::starting_with(weights).0,
            opinions,
            last_surprise: [0.0; LANES],
            power: RunningMean::default(),
            roughness: RunningMean::default(),
            doubt,
        }
    }

    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// The probability of each class, from the `evidence` for each.
    pub fn combine(&self, evidence: &[Lanes], probabilities: &mut [f32]) {
        let weights = Lanes(self.weights);
        vectorised!(simd => for class in 0..evidence.len() {
            probabilities[class] = (evidence[class].load(simd) * weights.load(simd)).reduce_sum();
        });
        softmax(probabilities);
    }

    /// Learns that `evidence` was of `class`. `work` has room for a number per class.
    pub fn learn(&mut self, evidence: &[Lanes], class: usize, work: &mut [f32]) {
        let probabilities = &mut work[..evidence.len()];
        self.combine(evidence, probabilities);
        vectorised!(simd => self.update(simd, evidence, probabilities, class));
        for lane in 0..LANES {
            let doubt = &mut self.doubt[lane].0[lane];
            *doubt += WANDER * (1.0 - *doubt / FIRST_DOUBT).max(0.0);
        }
    }

    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, evidence: &[Lanes], probabilities: &[f32], class: usize) {
        let mut expected = Lanes::ZERO.load(simd);
        for other in 0..evidence.len() {
            expected += evidence[other].load(simd) * probabilities[other];
        }
        let surprise = evidence[class].load(simd) - expected;
        let change =
            surprise - Lanes(std::mem::replace(&mut self.last_surprise, surprise.to_array())).load(simd);
        self.power.add((surprise * surprise).reduce_sum(), POOL_MEMORY);
        self.roughness.add((change * change).reduce_sum(), POOL_MEMORY);
        let worth = 1.0 / redundancy(&self.power, &self.roughness, 1000.0);
        for other in 0..evidence.len() {
            let weight = worth * probabilities[other];
            if probabilities[other] > UNLIKELY {
                let departure = evidence[other].load(simd) - expected;
                let gain = self.spread(simd, &departure.to_array());
                let scale = weight / (1.0 + weight * (gain.load(simd) * departure).reduce_sum().max(0.0));
                for lane in 0..LANES {
                    let line = &mut self.doubt[lane];
                    line.store(flush(line.load(simd) - gain.load(simd) * gain.0[lane] * scale));
                }
            }
        }
        let step = self.spread(simd, &surprise.to_array()).load(simd) * worth;
        let length = (step * surprise).reduce_sum().abs().max(LONGEST_STEP);
        self.weights = (Lanes(self.weights).load(simd) + step * (LONGEST_STEP / length)).to_array();
        self.weights[self.opinions..].iter_mut().for_each(|weight| *weight = weight.max(0.0));
    }

    /// The covariance times `vector`.
    #[inline(always)]
    fn spread<S: Simd>(&self, simd: S, vector: &[f32; LANES]) -> Lanes {
        let (mut sum, mut product) = (Lanes::ZERO.load(simd), Lanes::ZERO);
        for lane in 0..LANES {
            sum += self.doubt[lane].load(simd) * vector[lane];
        }
        product.store(sum);
        product
    }

    pub fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.doubt[..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sensemble_core::Random;

    #[test]
    fn it_finds_the_weights_that_made_the_labels() {
        let (mut pool, mut random, truth) =
            (Pool::new(&[0.3; 3], 3), Random::new(1), Pool::new(&[1.5, 0.0, -0.5], 3));
        for _ in 0..20_000 {
            let evidence = [(); 4].map(|()| Lanes::starting_with(&[(); 3].map(|()| random.normal() as f32)));
            let (mut probabilities, mut draw) = ([0.0; 4], random.uniform() as f32);
            truth.combine(&evidence, &mut probabilities);
            let class = probabilities.iter().position(|share| {
                draw -= share;
                draw < 0.0
            });
            pool.learn(&evidence, class.unwrap_or(3), &mut probabilities);
        }
        for (found, made) in pool.weights().iter().zip(truth.weights()) {
            assert!((found - made).abs() < 0.2, "{found} for {made}");
        }
    }
}
