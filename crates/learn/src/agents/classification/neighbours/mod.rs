//! The k nearest neighbours, in a bounded store and under a distance that is learned.

mod metric;
mod store;

use sensemble_core::simd::{Lanes, flat};
use serde::{Deserialize, Serialize};

use crate::{embargo::Embargo, math::normalise, models::class};
use metric::Metric;
use store::Store;

/// One label in this many tunes the distance, as that takes a search of its own.
const TUNE_EVERY: u64 = 4;
/// Until it has this many, all do.
const UNTUNED: u64 = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Neighbours {
    store: Store,
    metric: Metric,
    embargoed: bool,
}

impl Neighbours {
    /// Keeps at most `rows` rows. If its labels are under an [`Embargo`], it is tuned for a search without the latest.
    pub fn new(rows: usize, embargoed: bool, bytes: usize, seed: u64) -> Self {
        Self { store: Store::new(rows, bytes, seed), metric: Metric::default(), embargoed }
    }

    pub fn vote(&self, row: &[Lanes], probabilities: &mut [f32]) -> Option<f32> {
        let nearest = self.store.nearest(flat(row), &self.metric.weights, 0);
        let mut closest = f32::MAX;
        for ((&slot, distance), vote) in
            nearest.slots().iter().zip(nearest.distances).zip(self.metric.votes(&nearest))
        {
            probabilities[self.store.class(slot)] += vote;
            closest = closest.min(distance - self.metric.weights[0] * self.store.age(slot));
        }
        normalise(probabilities);
        Some(closest)
    }

    pub fn learn(&mut self, row: &[Lanes]) {
        let count = self.store.count;
        self.metric.measure(flat(row));
        if count < UNTUNED || count.is_multiple_of(TUNE_EVERY) {
            let unseen = if self.embargoed { Embargo::steps(count) } else { 0 };
            let nearest = self.store.nearest(flat(row), &self.metric.weights, unseen);
            self.metric.tune(&self.store, flat(row), class(row), &nearest);
        }
        self.store.keep(flat(row));
    }

    pub fn widen(&mut self, width: usize) {
        self.store.widen(width);
        self.metric.widen(width);
    }

    pub fn forget(&mut self, column: usize) {
        self.store.forget(column);
        self.metric.forget(column);
    }

    pub fn footprint(&self) -> usize {
        self.store.footprint() + self.metric.footprint()
    }
}
