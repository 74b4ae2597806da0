//! Two hidden layers and a layer of outputs, trained by back-propagation and Adam.

#![allow(clippy::needless_range_loop, reason = "see `sensemble_core::simd`")]

use fearless_simd::prelude::*;
use sensemble_core::simd::{Lanes, dot, flat_mut, flush};
use sensemble_core::{Random, packed};
use serde::{Deserialize, Serialize};

use super::layers::{UNITS, Units, activate, correlate, multiply, transpose};
use crate::learner::MOST_CLASSES;

pub const BATCH: usize = 32;

const LEARNING_RATE: f32 = 0.015;
/// The batches after which the rate has fallen by √2.
const RATE_DECAY_BATCHES: f32 = 1000.0;
const WEIGHT_DECAY: f32 = 0.05;
/// Pulls all of an input's weights to zero together, which silences the inputs that are only noise.
const INPUT_DECAY: f32 = 0.06;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Perceptron {
    batches: u64,
    outputs: usize,
    /// A line for each output, then the second layer's, then one for each input column.
    #[serde(with = "packed")]
    weights: Vec<Units>,
    /// The running mean of the weights. It answers, having none of the last batch's jitter.
    #[serde(with = "packed")]
    averaged: Vec<Units>,
    /// Adam's running means of the gradient and of its square.
    #[serde(with = "packed")]
    averages: Vec<[Units; 2]>,
    #[serde(skip)]
    work: Vec<Units>,
}

impl Perceptron {
    pub fn new(random: &mut Random) -> Self {
        let mut weights = vec![Units::default(); 1 + UNITS];
        initialise(&mut weights[1..], 0.15, random);
        Self { outputs: 1, averaged: weights.clone(), weights, ..Self::default() }
    }

    /// Where the lines of the first layer start.
    fn first(&self) -> usize {
        self.outputs + UNITS
    }

    /// From now on there are at least so many `outputs`.
    pub fn add_outputs(&mut self, outputs: usize) {
        while self.outputs < outputs {
            self.weights.insert(self.outputs, Units::default());
            self.averaged.insert(self.outputs, Units::default());
            self.averages.insert(self.outputs, Default::default());
            self.outputs += 1;
        }
    }

    /// An input that comes after training has begun starts with no effect.
    pub fn widen(&mut self, width: usize, random: &mut Random) {
        let (old, lines) = (self.weights.len(), self.first() + width.next_multiple_of(4));
        self.weights.resize(lines, Units::default());
        self.averaged.resize(lines, Units::default());
        self.averages.resize(lines, Default::default());
        if self.batches == 0 {
            initialise(&mut self.weights[old..], 0.1, random);
        }
    }

    pub fn forget(&mut self, column: usize) {
        let line = self.first() + column;
        self.weights[line] = Units::default();
        self.averaged[line] = Units::default();
    }

    #[inline(always)]
    pub fn answer<S: Simd>(&self, simd: S, input: &[Lanes], outputs: &mut [f32]) {
        let [mut first, mut second, mut slope] = [[Units::default()]; 3];
        multiply::<S, 1>(simd, input, &self.averaged[self.first()..], &mut first);
        activate(simd, &mut first, &mut slope);
        multiply::<S, 1>(simd, &first[0], &self.averaged[self.outputs..self.first()], &mut second);
        activate(simd, &mut second, &mut slope);
        for output in 0..outputs.len() {
            outputs[output] = dot(simd, &second[0], &self.averaged[output]);
        }
    }

    /// Takes one step on [`BATCH`] rows. `to_errors` turns the outputs for one of them into their errors.
    #[inline(always)]
    pub fn train<S: Simd>(&mut self, simd: S, inputs: &[Lanes], to_errors: impl Fn(usize, &mut [f32])) {
        let mut work = std::mem::take(&mut self.work);
        work.resize(5 * BATCH + self.weights.len(), Units::default());
        let (first, rest) = work.split_at_mut(BATCH);
        let (second, rest) = rest.split_at_mut(BATCH);
        let (first_slope, rest) = rest.split_at_mut(BATCH);
        let (second_delta, rest) = rest.split_at_mut(BATCH);
        let (transposed, gradient) = rest.split_at_mut(UNITS);

        multiply::<S, 4>(simd, inputs, &self.weights[self.first()..], first);
        activate(simd, first, first_slope);
        multiply::<S, 4>(simd, first.as_flattened(), &self.weights[self.outputs..self.first()], second);
        activate(simd, second, second_delta);

        gradient[..self.outputs].fill(Units::default());
        let errors = &mut [0.0; MOST_CLASSES][..self.outputs];
        for row in 0..BATCH {
            for output in 0..errors.len() {
                errors[output] = dot(simd, &second[row], &self.weights[output]);
            }
            to_errors(row, errors);
            let slopes = std::mem::take(&mut second_delta[row]);
            for output in 0..errors.len() {
                for half in 0..if errors[output] == 0.0 { 0 } else { 2 } {
                    let (line, delta) = (&mut gradient[output][half], &mut second_delta[row][half]);
                    line.store(line.load(simd) + second[row][half].load(simd) * errors[output]);
                    let passed = slopes[half].load(simd) * self.weights[output][half].load(simd);
                    delta.store(delta.load(simd) + passed * errors[output]);
                }
            }
        }
        let first_delta = second;
        transpose(&self.weights[self.outputs..self.first()], transposed);
        multiply::<S, 4>(simd, second_delta.as_flattened(), transposed, first_delta);
        for at in 0..2 * BATCH {
            let delta = &mut first_delta.as_flattened_mut()[at];
            delta.store(delta.load(simd) * first_slope.as_flattened()[at].load(simd));
        }
        correlate(simd, first.as_flattened(), second_delta, &mut gradient[self.outputs..self.first()]);
        correlate(simd, inputs, first_delta, &mut gradient[self.first()..]);
        self.descend(simd, gradient);
        self.work = work;
    }

    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, gradient: &[Units]) {
        self.batches += 1;
        let batches = self.batches as f32;
        let rate = LEARNING_RATE / (1.0 + batches / RATE_DECAY_BATCHES).sqrt().min(4.0);
        let power_rate = (1.0 / batches).max(0.005);
        let averaging = (20.0 / batches).clamp(0.005, 1.0);
        let first = self.first();
        for line in 0..gradient.len() {
            let (weights, averaged) = (&mut self.weights[line], &mut self.averaged[line]);
            let [momenta, powers] = &mut self.averages[line];
            let mut keep = 1.0 - rate * WEIGHT_DECAY;
            if line > first {
                keep -= (rate * INPUT_DECAY / (dot(simd, weights, weights) + 1e-6).sqrt()).min(0.5);
            }
            for half in 0..2 {
                let slope = gradient[line][half].load(simd);
                let momentum = flush(momenta[half].load(simd) * 0.9 + slope * 0.1);
                let power = flush(powers[half].load(simd) * (1.0 - power_rate) + slope * slope * power_rate);
                let weight = flush(weights[half].load(simd) * keep - momentum * rate / (power + 1e-8).sqrt());
                momenta[half].store(momentum);
                powers[half].store(power);
                weights[half].store(weight);
                averaged[half]
                    .store(flush(averaged[half].load(simd) * (1.0 - averaging) + weight * averaging));
            }
        }
    }

    pub fn footprint(&self) -> usize {
        (5 * self.weights.len() + 5 * BATCH) * size_of::<Units>()
    }
}

fn initialise(lines: &mut [Units], spread: f32, random: &mut Random) {
    for weight in flat_mut(lines.as_flattened_mut()) {
        *weight = (2.0 * random.uniform() as f32 - 1.0) * 3f32.sqrt() * spread;
    }
}
