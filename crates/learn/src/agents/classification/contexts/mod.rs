//! Context agents for classes: an online forest of extremely randomised trees.
//!
//! They nest as [those for numbers](crate::agents::regression::contexts) do. A context's model is the latest labels
//! that fell within its ranges, and it gives birth when they conflict. Populations grow on different random cuts. Each
//! in turn dies and grows again from the remembered rows, which mends cuts made on early evidence.

mod cut;
mod population;

use sensemble_core::Random;
use sensemble_core::simd::{Lanes, flat};
use serde::{Deserialize, Serialize};

use crate::{math::normalise, models::replay::ReplayBuffer};
use population::Population;

const MAX_POPULATIONS: usize = 32;
/// A population is renewed whenever the labels since the last renewal number one in this many of its rows.
const RENEWAL: usize = 12;
/// The remembered rows of every second population are fewer by this factor, to follow drift.
const SHORT_SPAN: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contexts {
    history: ReplayBuffer,
    populations: Vec<Population>,
    bytes: usize,
    /// The population that is renewed next, and the labels until then.
    oldest: usize,
    until_renewal: usize,
    random: Random,
}

impl Contexts {
    /// The `populations` grow from the latest `span` rows.
    pub fn new(populations: usize, span: usize, bytes: usize, seed: u64) -> Self {
        let populations = vec![Population::default(); populations.min(MAX_POPULATIONS)];
        let (history, random) = (ReplayBuffer::new(span), Random::new(seed));
        Self { history, populations, bytes, oldest: 0, until_renewal: 16, random }
    }

    /// The narrowest context of each population that holds `row`. They descend in step, so that their waits
    /// for memory overlap.
    fn leaves(&self, row: &[f32]) -> [u32; MAX_POPULATIONS] {
        let (mut leaves, mut moved) = ([0; MAX_POPULATIONS], true);
        while std::mem::take(&mut moved) {
            for (at, population) in leaves.iter_mut().zip(&self.populations) {
                let next = population.descend(*at, row);
                moved |= next != *at;
                *at = next;
            }
        }
        leaves
    }

    fn room(&self) -> usize {
        self.bytes / 2 / self.populations.len()
    }

    pub fn vote(&self, row: &[Lanes], probabilities: &mut [f32]) -> Option<f32> {
        for (population, at) in self.populations.iter().zip(self.leaves(flat(row))) {
            population.vote(at, probabilities);
        }
        normalise(probabilities);
        None
    }

    pub fn learn(&mut self, row: &[Lanes]) {
        self.history.push(row);
        let (leaves, room) = (self.leaves(flat(row)), self.room());
        for (population, at) in self.populations.iter_mut().zip(leaves) {
            population.gather(at, &self.history, room, &mut self.random);
        }
        self.until_renewal -= 1;
        if self.until_renewal == 0 {
            let span = self.history.capacity() / if self.oldest % 2 == 1 { SHORT_SPAN } else { 1 };
            let rows = span.clamp(1, self.history.len());
            self.populations[self.oldest].regrow(&self.history, rows, room, &mut self.random);
            self.oldest = (self.oldest + 1) % self.populations.len();
            self.until_renewal = 1 + rows / RENEWAL;
        }
    }

    pub fn widen(&mut self, width: usize) {
        self.history.widen_within(width, self.bytes / 2);
    }

    pub fn forget(&mut self, column: usize) {
        self.history.forget(column);
    }

    pub fn footprint(&self) -> usize {
        self.history.footprint() + self.populations.iter().map(Population::footprint).sum::<usize>()
    }
}
