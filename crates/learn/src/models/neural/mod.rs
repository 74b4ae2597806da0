//! A small multilayer perceptron with experience replay.
//!
//! It finds what nested ranges find slowly: smooth effects of many inputs at once.

mod layers;
mod perceptron;

use fearless_simd::{f32x16, prelude::*};
use sensemble_core::linalg::ridge::MAX_BLOCKS;
use sensemble_core::simd::{LANES, Lanes, flat_mut, flush};
use sensemble_core::{Random, packed, vectorised};
use serde::{Deserialize, Serialize};

use super::{VARIANCE_FLOOR, class, replay::ReplayBuffer};
use crate::math::softmax;
use perceptron::{BATCH, Perceptron};

/// The most columns of a network for numbers.
pub const MAX_WIDTH: usize = 4 * LANES;

const MAX_ROWS: usize = 16_384;
/// This many rows of each batch come from the latest [`RECENT_ROWS`], to follow drift.
const RECENT_SHARE: usize = 12;
const RECENT_ROWS: usize = 400;
/// A young network replays more, to be of use sooner: about twice as much at this age.
const EARLY_LABELS: u64 = 2000;
/// At rest it replays one batch for so many labels at most, or it would learn a few rows by heart.
const LABELS_PER_REST: u64 = 8;
/// How often a whole table is gone through.
const EPOCHS: usize = 30;
/// Errors beyond this many deviations of the label teach no more than this.
const HUBER_THRESHOLD: f32 = 1.5;
/// With many classes, most errors are below this and not worth passing back.
const NEGLIGIBLE_ERROR: f32 = 1e-3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Neural {
    classifies: bool,
    bytes: usize,
    batch_every: u64,
    until_batch: u64,
    rests: u64,
    perceptron: Perceptron,
    history: ReplayBuffer,
    random: Random,
    #[serde(with = "packed")]
    mean: Vec<Lanes>,
    #[serde(with = "packed")]
    variance: Vec<Lanes>,
    /// One over the deviation, as it was at the last batch.
    #[serde(with = "packed")]
    scale: Vec<Lanes>,
    #[serde(skip)]
    batch: Vec<Lanes>,
}

impl Neural {
    /// Once grown, it replays one batch for every `batch_every` labels.
    pub fn new(batch_every: u64, bytes: usize, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let (perceptron, history) = (Perceptron::new(&mut random), ReplayBuffer::new(MAX_ROWS));
        Self { bytes, batch_every, until_batch: 4, perceptron, history, random, ..Self::default() }
    }

    /// The same for classes: an output for each, trained on the cross-entropy of their softmax.
    pub fn for_classes(batch_every: u64, bytes: usize, seed: u64) -> Self {
        Self { classifies: true, ..Self::new(batch_every, bytes, seed) }
    }

    /// A network trained on all of `rows` at once. It keeps none of them.
    pub fn fit(rows: impl ExactSizeIterator<Item = Vec<Lanes>>, width: usize, seed: u64) -> Self {
        let batches = (EPOCHS * rows.len() / BATCH).clamp(200, 30_000);
        let mut network = Self {
            history: ReplayBuffer::new(rows.len().next_power_of_two()),
            ..Self::new(1, usize::MAX, seed)
        };
        network.widen(width);
        rows.for_each(|row| network.remember(&row));
        (0..batches).for_each(|_| network.replay(usize::MAX));
        Self { history: ReplayBuffer::new(1), ..network }
    }

    fn answer(&self, row: &[Lanes], outputs: &mut [f32]) {
        let mut input = [Lanes::ZERO; MAX_BLOCKS];
        vectorised!(simd => {
            self.standardise(simd, row, &mut input);
            self.perceptron.answer(simd, &input, outputs);
        });
    }

    fn remember(&mut self, row: &[Lanes]) {
        self.history.push(row);
        vectorised!(simd => self.measure(simd, row));
    }

    /// Trains on one batch, part of it from the `recent` rows.
    fn replay(&mut self, recent: usize) {
        vectorised!(simd => self.train(simd, recent));
    }

    /// Writes the network's input for `row`, and returns its label in the same units.
    #[inline(always)]
    fn standardise<S: Simd>(&self, simd: S, row: &[Lanes], input: &mut [Lanes]) -> f32 {
        for block in 0..row.len() {
            let deviation = row[block].load(simd) - self.mean[block].load(simd);
            input[block].store((deviation * self.scale[block].load(simd)).max(-8.0).min(8.0));
        }
        std::mem::replace(&mut input[0].0[0], 1.0)
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, row: &[Lanes]) {
        let rate = 1.0 / self.history.len() as f32;
        #[allow(clippy::needless_range_loop, reason = "see `sensemble_core::simd`")]
        for block in 0..row.len() {
            let (mean, variance) = (&mut self.mean[block], &mut self.variance[block]);
            let deviation = row[block].load(simd) - mean.load(simd);
            mean.store(flush(mean.load(simd) + deviation * rate));
            variance.store(flush((variance.load(simd) + deviation * deviation * rate) * (1.0 - rate)));
        }
    }

    #[inline(always)]
    fn train<S: Simd>(&mut self, simd: S, recent: usize) {
        let blocks = self.mean.len();
        for block in 0..blocks {
            self.scale[block]
                .store(f32x16::splat(simd, 1.0) / (self.variance[block].load(simd) + VARIANCE_FLOOR).sqrt());
        }
        let (mut batch, mut labels) = (std::mem::take(&mut self.batch), [0.0; BATCH]);
        batch.resize(BATCH * blocks, Lanes::ZERO);
        // Drawn first, so that the waits for memory overlap.
        let mut serials = [0; BATCH];
        for (row, serial) in serials.iter_mut().enumerate() {
            let reach = if row < RECENT_SHARE { recent } else { usize::MAX };
            *serial = self.history.draw(reach, &mut self.random);
        }
        for row in 0..BATCH {
            let remembered = self.history.row(serials[row]);
            let standard = self.standardise(simd, remembered, &mut batch[row * blocks..]);
            labels[row] = if self.classifies { remembered[0].0[0] } else { standard };
        }
        self.perceptron.train(simd, &batch, |row, outputs| match self.classifies {
            true => cross_entropy_gradient(outputs, labels[row]),
            false => outputs[0] = (outputs[0] - labels[row]).clamp(-HUBER_THRESHOLD, HUBER_THRESHOLD),
        });
        self.batch = batch;
    }

    pub fn propose(&self, row: &[Lanes]) -> f32 {
        let mut standard = [0.0];
        self.answer(row, &mut standard);
        self.mean[0].0[0] + standard[0] * self.variance[0].0[0].sqrt()
    }

    pub fn vote(&self, row: &[Lanes], probabilities: &mut [f32]) -> Option<f32> {
        self.answer(row, probabilities);
        softmax(probabilities);
        None
    }

    pub fn learn(&mut self, row: &[Lanes]) {
        if self.classifies {
            self.perceptron.add_outputs(class(row) + 1);
        }
        self.remember(row);
        self.until_batch -= 1;
        if self.until_batch == 0 {
            self.replay(RECENT_ROWS);
            let age = self.history.count() + EARLY_LABELS / 4;
            self.until_batch = (self.batch_every * age).div_ceil(age + EARLY_LABELS);
        }
    }

    pub fn rest(&mut self) {
        if self.rests < self.history.count() / LABELS_PER_REST {
            self.rests += 1;
            self.replay(usize::MAX);
        }
    }

    pub fn widen(&mut self, width: usize) {
        let blocks = width.div_ceil(LANES);
        self.history.widen_within(width, self.bytes);
        self.perceptron.widen(width, &mut self.random);
        for lanes in [&mut self.mean, &mut self.variance, &mut self.scale] {
            lanes.resize(blocks, Lanes::ZERO);
        }
    }

    pub fn forget(&mut self, column: usize) {
        self.history.forget(column);
        self.perceptron.forget(column);
        flat_mut(&mut self.mean)[column] = 0.0;
        flat_mut(&mut self.variance)[column] = 0.0;
    }

    pub fn footprint(&self) -> usize {
        self.history.footprint() + self.perceptron.footprint() + (3 + BATCH) * size_of_val(&self.mean[..])
    }
}

/// Turns the `outputs` for a row of class `label` into their errors.
#[inline(always)]
fn cross_entropy_gradient(outputs: &mut [f32], label: f32) {
    softmax(outputs);
    outputs[label as usize] -= 1.0;
    outputs.iter_mut().filter(|error| error.abs() < NEGLIGIBLE_ERROR).for_each(|error| *error = 0.0);
}
