//! A logarithmic opinion pool: how far to believe each of several kinds of evidence for a class.
//!
//! A class's log-odds are a weighted sum of the evidence for it, such as the logarithm of each member's
//! probability. All classes share the weights, so a class that comes late is judged as well as the first.
//! A Kalman filter follows the weights under which the labels were likeliest, given the evidence as it was
//! issued, and that is what makes the probabilities calibrated.

#![allow(clippy::needless_range_loop, reason = "see `sensemble_core::simd`")]

use fearless_simd::prelude::*;
use sensemble_core::simd::{LANES, Lanes, flush};
use sensemble_core::stats::RunningMean;
use sensemble_core::{packed, vectorised};
use serde::{Deserialize, Serialize};

use super::trust::correlation_time;
use crate::math::softmax;

const MEMORY: f32 = 2000.0;
/// The variance of a weight before any label.
const PRIOR_VARIANCE: f32 = 0.02;
/// The variance that a weight gains with each label, which lets trust move for ever.
const PROCESS_NOISE: f32 = 0.000002;
/// A class less likely than this adds nothing to the certainty of the weights.
const MIN_PROBABILITY: f32 = 0.01;
/// One label moves the log-odds of its own class by no more than this.
const MAX_STEP: f32 = 1.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pool {
    weights: [f32; LANES],
    /// From this column on the evidence is voters' opinions, whose weights are never negative.
    opinions: usize,
    /// The last label's gradient, and the mean squares of the gradients and of their steps.
    last_gradient: [f32; LANES],
    power: RunningMean,
    step_power: RunningMean,
    /// The covariance of the weights, a line for each.
    #[serde(with = "packed")]
    covariance: Vec<Lanes>,
}

impl Pool {
    /// Starts from these `weights`, then zeros.
    pub fn new(weights: &[f32], opinions: usize) -> Self {
        let mut covariance = vec![Lanes::ZERO; LANES];
        (0..LANES).for_each(|column| covariance[column].0[column] = PRIOR_VARIANCE);
        Self { weights: Lanes::starting_with(weights).0, opinions, covariance, ..Self::default() }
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
        for column in 0..LANES {
            let covariance = &mut self.covariance[column].0[column];
            *covariance += PROCESS_NOISE * (1.0 - *covariance / PRIOR_VARIANCE).max(0.0);
        }
    }

    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, evidence: &[Lanes], probabilities: &[f32], class: usize) {
        let mut expected = Lanes::ZERO.load(simd);
        for other in 0..evidence.len() {
            expected += evidence[other].load(simd) * probabilities[other];
        }
        let gradient = evidence[class].load(simd) - expected;
        let change =
            gradient - Lanes(std::mem::replace(&mut self.last_gradient, gradient.to_array())).load(simd);
        self.power.add((gradient * gradient).reduce_sum(), MEMORY);
        self.step_power.add((change * change).reduce_sum(), MEMORY);
        let information = 1.0 / correlation_time(&self.power, &self.step_power, 1000.0);
        for other in 0..evidence.len() {
            let weight = information * probabilities[other];
            if probabilities[other] > MIN_PROBABILITY {
                let departure = evidence[other].load(simd) - expected;
                let gain = self.covariance_times(simd, &departure.to_array());
                let scale = weight / (1.0 + weight * (gain.load(simd) * departure).reduce_sum().max(0.0));
                for column in 0..LANES {
                    let line = &mut self.covariance[column];
                    line.store(flush(line.load(simd) - gain.load(simd) * gain.0[column] * scale));
                }
            }
        }
        let step = self.covariance_times(simd, &gradient.to_array()).load(simd) * information;
        let length = (step * gradient).reduce_sum().abs().max(MAX_STEP);
        self.weights = (Lanes(self.weights).load(simd) + step * (MAX_STEP / length)).to_array();
        self.weights[self.opinions..].iter_mut().for_each(|weight| *weight = weight.max(0.0));
    }

    /// The covariance times `vector`.
    #[inline(always)]
    fn covariance_times<S: Simd>(&self, simd: S, vector: &[f32; LANES]) -> Lanes {
        let (mut sum, mut product) = (Lanes::ZERO.load(simd), Lanes::ZERO);
        for column in 0..LANES {
            sum += self.covariance[column].load(simd) * vector[column];
        }
        product.store(sum);
        product
    }

    pub fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.covariance[..])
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
