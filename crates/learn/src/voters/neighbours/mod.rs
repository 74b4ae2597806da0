//! The k nearest neighbours, in a bounded store and under a distance that is learned.

mod metric;
mod store;

use sensemble_core::simd::{Lanes, flat};
use serde::{Deserialize, Serialize};

use super::{Voting, class};
use crate::committee::Held;
use crate::math::normalise;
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
    held: bool,
}

impl Neighbours {
    /// Keeps at most `rows` rows. If its labels are [`Held`], it is tuned for a search without the latest.
    pub fn new(rows: usize, held: bool, bytes: usize, seed: u64) -> Self {
        Self { store: Store::new(rows, bytes, seed), metric: Metric::default(), held }
    }
}

impl Voting for Neighbours {
    fn vote(&self, row: &[Lanes], probabilities: &mut [f32]) -> Option<f32> {
        let nearest = self.store.nearest(flat(row), self.metric.weights(), 0);
        let mut closest = f32::MAX;
        for ((&place, distance), say) in
            nearest.places().iter().zip(nearest.distances).zip(self.metric.says(&nearest))
        {
            probabilities[self.store.class(place)] += say;
            closest = closest.min(distance - self.metric.weights()[0] * self.store.age(place));
        }
        normalise(probabilities);
        Some(closest)
    }

    fn learn(&mut self, row: &mut [Lanes]) {
        let count = self.store.count();
        self.metric.measure(flat(row));
        if count < UNTUNED || count.is_multiple_of(TUNE_EVERY) {
            let unseen = if self.held { Held::steps(count) } else { 0 };
            let nearest = self.store.nearest(flat(row), self.metric.weights(), unseen);
            self.metric.tune(&self.store, flat(row), class(row), &nearest);
        }
        self.store.keep(flat(row));
    }

    fn widen(&mut self, width: usize) {
        self.store.widen(width);
        self.metric.widen(width);
    }

    fn forget(&mut self, lane: usize) {
        self.store.forget(lane);
        self.metric.forget(lane);
    }

    fn footprint(&self) -> usize {
        self.store.footprint() + self.metric.footprint()
    }
}
