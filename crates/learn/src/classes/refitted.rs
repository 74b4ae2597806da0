//! A stream learner made of a batch learner: a bounded store of rows, and a model refitted as it turns over.

use sensemble_core::Random;
use serde::{Deserialize, Serialize};

use super::samples::Samples;
use crate::learner::{Learner, Opinion};

/// The share of the average class that is new at each refit.
const TURNOVER: f64 = 0.25;
/// Inputs are ignored from where a row would take more than this share of the memory.
const ROW_SHARE: usize = 256;

/// A learner of classes that is fitted to many rows at once. [`Refitted`] makes it learn from a stream.
pub trait Batch: Sized {
    /// The most rows of `width` inputs that it should be fitted to, to stay quick and within `memory` bytes.
    fn capacity(memory: usize, width: usize, classes: usize) -> usize;

    /// How many times less often than usual it is refitted once the store is full, as its fits are costly.
    fn refit_interval(_classes: usize) -> f64 {
        1.0
    }

    /// Replaces what it has learned, within `memory` bytes.
    fn refit(&mut self, samples: &Samples, memory: usize);

    /// What it makes of a row: a probability for each class up to the highest that it was fitted to.
    fn predict(&self, inputs: &[f64]) -> Opinion;

    /// The bytes that it holds.
    fn footprint(&self) -> usize;

    /// Learns all of `samples`, with no bound on memory.
    fn fit(mut self, samples: &Samples) -> Self {
        self.refit(samples, usize::MAX);
        self
    }
}

/// A [`Batch`] learner on a stream, at a bounded cost for each row.
///
/// A full store drops a row at random, so that its rows thin out with age, but it spares rare classes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refitted<M> {
    model: M,
    memory: usize,
    store: Samples,
    /// The rows of each class in the store, now and at the last refit.
    counts: Vec<usize>,
    fitted: Vec<usize>,
    /// The share of each class that is new since the last refit, summed over the classes.
    turnover: f64,
    random: Random,
}

impl<M: Batch> Refitted<M> {
    /// Refits `model` within `memory` bytes, half of which are for the store.
    pub fn new(model: M, memory: usize, seed: u64) -> Self {
        let (store, random) = (Samples::default(), Random::new(seed));
        Self { model, memory, store, counts: Vec::new(), fitted: Vec::new(), turnover: 0.0, random }
    }

    /// The model as last fitted.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The bytes that it holds.
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + self.store.footprint() + self.model.footprint() + 16 * self.counts.len()
    }

    /// Says whether the store was full.
    fn make_room(&mut self, width: usize, classes: usize) -> bool {
        let room = (self.memory / 2).saturating_sub(size_of::<Self>() + 16 * self.counts.len());
        let capacity = M::capacity(self.memory / 2, width, classes).min(room / (8 * width + 4)).max(1);
        let full = self.store.len() >= capacity;
        while self.store.len() >= capacity {
            let row = self.random.below(self.store.len());
            let count = &mut self.counts[self.store.class(row)];
            if *count * 2 * classes > capacity || capacity < 2 * classes {
                *count -= 1;
                self.store.remove(row);
            }
        }
        full
    }
}

impl<M: Batch> Learner for Refitted<M> {
    type Label = usize;
    type Answer = Opinion;

    fn predict(&self, inputs: &[f64]) -> Opinion {
        let mut opinion = self.model.predict(inputs);
        opinion.probabilities.resize(self.counts.len(), 0.0);
        opinion
    }

    fn learn(&mut self, inputs: &[f64], class: usize) {
        let inputs = &inputs[..inputs.len().min(self.memory / ROW_SHARE / 8)];
        self.counts.resize(self.counts.len().max(class + 1), 0);
        self.counts[class] += 1;
        let classes = self.counts.iter().filter(|&&count| count > 0).count();
        let full = self.make_room(self.store.width().max(inputs.len()), classes);
        self.store.push(inputs, class);

        // A row of a rare or new class is greater news, and brings the refit forward.
        self.turnover += 1.0 / (self.fitted.get(class).unwrap_or(&0) + 1) as f64;
        if self.turnover >= TURNOVER * classes as f64 * if full { M::refit_interval(classes) } else { 1.0 } {
            self.model.refit(&self.store, self.memory / 2);
            self.fitted.clone_from(&self.counts);
            self.turnover = 0.0;
        }
    }
}
