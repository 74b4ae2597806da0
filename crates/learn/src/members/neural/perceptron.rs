//! Two hidden layers and one output, trained by back-propagation and Adam.

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use super::layers::{UNITS, Units, activate, correlate, multiply, transpose};
use crate::math::lanes::{Lanes, dot, flat_mut, flush};
use crate::{Random, packed};

pub const BATCH: usize = 32;

/// Weights are lines of [`Units`]: one for the output, the second layer's, then one per input lane.
const SECOND: usize = 1;
const FIRST: usize = SECOND + UNITS;

const LEARNING_RATE: f32 = 0.015;
/// The batches after which the rate has fallen by √2.
const COOLING: f32 = 1000.0;
const WEIGHT_DECAY: f32 = 0.05;
/// Pulls all of an input's weights to zero together, which silences the inputs that are only noise.
const INPUT_DECAY: f32 = 0.06;
/// Errors beyond this many deviations of the label teach no more than this.
const WORST_ERROR: f32 = 1.5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Perceptron {
    batches: u64,
    #[serde(with = "packed")]
    weights: Vec<Units>,
    /// The running mean of the weights. It answers, having none of the last batch's jitter.
    #[serde(with = "packed")]
    settled: Vec<Units>,
    /// Adam's running means of the gradient and of its square.
    #[serde(with = "packed")]
    averages: Vec<[Units; 2]>,
    #[serde(skip)]
    work: Vec<Units>,
}

impl Perceptron {
    pub fn new(random: &mut Random) -> Self {
        let mut weights = vec![Units::default(); FIRST];
        scatter(&mut weights[SECOND..], 0.15, random);
        Self { batches: 0, settled: weights.clone(), weights, averages: Vec::new(), work: Vec::new() }
    }

    /// An input that comes after training has begun starts with no effect.
    pub fn widen(&mut self, width: usize, random: &mut Random) {
        let (old, lines) = (self.weights.len(), FIRST + width.next_multiple_of(4));
        self.weights.resize(lines, Units::default());
        self.settled.resize(lines, Units::default());
        self.averages.resize(lines, Default::default());
        if self.batches == 0 {
            scatter(&mut self.weights[old..], 0.1, random);
        }
    }

    pub fn forget(&mut self, lane: usize) {
        self.weights[FIRST + lane] = Units::default();
        self.settled[FIRST + lane] = Units::default();
    }

    #[inline(always)]
    pub fn answer<S: Simd>(&self, simd: S, input: &[Lanes]) -> f32 {
        let [mut first, mut second, mut slope] = [[Units::default()]; 3];
        multiply::<S, 1>(simd, input, &self.settled[FIRST..], &mut first);
        activate(simd, &mut first, &mut slope);
        multiply::<S, 1>(simd, &first[0], &self.settled[SECOND..FIRST], &mut second);
        activate(simd, &mut second, &mut slope);
        dot(simd, &second[0], &self.settled[0])
    }

    /// Takes one step on [`BATCH`] rows.
    #[inline(always)]
    pub fn train<S: Simd>(&mut self, simd: S, inputs: &[Lanes], labels: &[f32; BATCH]) {
        let mut work = std::mem::take(&mut self.work);
        work.resize(5 * BATCH + self.weights.len(), Units::default());
        let (first, rest) = work.split_at_mut(BATCH);
        let (second, rest) = rest.split_at_mut(BATCH);
        let (first_slope, rest) = rest.split_at_mut(BATCH);
        let (second_blame, rest) = rest.split_at_mut(BATCH);
        let (transposed, gradient) = rest.split_at_mut(UNITS);

        multiply::<S, 4>(simd, inputs, &self.weights[FIRST..], first);
        activate(simd, first, first_slope);
        multiply::<S, 4>(simd, first.as_flattened(), &self.weights[SECOND..FIRST], second);
        activate(simd, second, second_blame);

        gradient[0] = Units::default();
        for row in 0..BATCH {
            let error =
                (dot(simd, &second[row], &self.weights[0]) - labels[row]).clamp(-WORST_ERROR, WORST_ERROR);
            for half in 0..2 {
                let (output, blame) = (&mut gradient[0][half], &mut second_blame[row][half]);
                output.store(output.load(simd) + second[row][half].load(simd) * error);
                blame.store(blame.load(simd) * self.weights[0][half].load(simd) * error);
            }
        }
        let first_blame = second;
        transpose(&self.weights[SECOND..FIRST], transposed);
        multiply::<S, 4>(simd, second_blame.as_flattened(), transposed, first_blame);
        for at in 0..2 * BATCH {
            let blame = &mut first_blame.as_flattened_mut()[at];
            blame.store(blame.load(simd) * first_slope.as_flattened()[at].load(simd));
        }
        correlate(simd, first.as_flattened(), second_blame, &mut gradient[SECOND..FIRST]);
        correlate(simd, inputs, first_blame, &mut gradient[FIRST..]);
        self.descend(simd, gradient);
        self.work = work;
    }

    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, gradient: &[Units]) {
        self.batches += 1;
        let batches = self.batches as f32;
        let rate = LEARNING_RATE / (1.0 + batches / COOLING).sqrt().min(4.0);
        let power_rate = (1.0 / batches).max(0.005);
        let settling = (10.0 / batches).clamp(0.005, 1.0);
        #[allow(clippy::needless_range_loop, reason = "see `math::lanes`")]
        for line in 0..gradient.len() {
            let (weights, settled) = (&mut self.weights[line], &mut self.settled[line]);
            let [momenta, powers] = &mut self.averages[line];
            let mut keep = 1.0 - rate * WEIGHT_DECAY;
            if line > FIRST {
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
                settled[half].store(flush(settled[half].load(simd) * (1.0 - settling) + weight * settling));
            }
        }
    }

    pub fn footprint(&self) -> usize {
        (5 * self.weights.len() + 5 * BATCH) * size_of::<Units>()
    }
}

fn scatter(lines: &mut [Units], spread: f32, random: &mut Random) {
    for weight in flat_mut(lines.as_flattened_mut()) {
        *weight = (2.0 * random.uniform() as f32 - 1.0) * 3f32.sqrt() * spread;
    }
}
