//! Context agents, after AMOEBA (Verstaevel et al., 2017).
//!
//! A context is a range of each input and a linear model that holds there. Contexts are born where rows
//! gather, refit on feedback, shrink where a neighbour does better, grow where they do better themselves,
//! and die when useless or when room is needed. Unlike the paper's free boxes they nest, so every row is
//! covered however many inputs there are. Several populations grow on different random cuts, and their
//! answers are averaged.

pub(super) mod context;
mod cut;
mod life;
mod population;

use sensemble_core::simd::{LANES, Lanes};
use sensemble_core::{Random, vectorised};
use serde::{Deserialize, Serialize};

use crate::models::replay::ReplayBuffer;
use population::Population;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contexts {
    history: ReplayBuffer,
    populations: Vec<Population>,
}

/// The narrowest context of one population that holds a row.
pub struct ActiveContext {
    /// The range of each column, infinite where no cut bounds it.
    pub ranges: [(f32, f32); LANES],
    pub rows: f32,
    /// The population's answer.
    pub proposal: f32,
}

impl Contexts {
    /// A context gives birth when it has gathered `birth_rows` rows, and its children learn those that are among
    /// the last `span`. A short span keeps the contexts few, and soon replaces the old by the young.
    pub fn new(populations: usize, birth_rows: usize, span: usize, bytes: usize, seed: u64) -> Self {
        let row_size = size_of::<Lanes>() + populations * size_of::<u32>();
        let history = ReplayBuffer::new((bytes / 2 / row_size).min(span));
        let affordable = (bytes - history.capacity() * row_size) / populations / Population::CONTEXT_SIZE;
        let capacity = affordable.min(6 * history.capacity() / birth_rows);
        let mut random = Random::new(seed);
        let populations =
            (0..populations).map(|_| Population::new(capacity, birth_rows, random.bits())).collect();
        Self { history, populations }
    }

    pub fn active_contexts<'a>(&'a self, row: &'a Lanes) -> impl Iterator<Item = ActiveContext> {
        self.populations.iter().map(|population| {
            let proposal = vectorised!(simd => population.propose(simd, row));
            let mut active =
                ActiveContext { ranges: [(f32::NEG_INFINITY, f32::INFINITY); LANES], rows: 0.0, proposal };
            for context in population.path(row) {
                let (low, high) = &mut active.ranges[context.column as usize];
                match context.children {
                    0 => active.rows = context.count,
                    _ if context.beyond_cut(row) > 0.0 => *low = low.max(context.cut),
                    _ => *high = high.min(context.cut),
                }
            }
            active
        })
    }

    pub fn propose(&self, row: &[Lanes]) -> f32 {
        let mut sum = 0.0;
        vectorised!(simd => for population in &self.populations {
            sum += population.propose(simd, &row[0]);
        });
        sum / self.populations.len() as f32
    }

    pub fn learn(&mut self, row: &[Lanes]) {
        self.history.push(row);
        vectorised!(simd => for population in &mut self.populations {
            population.learn(simd, &self.history);
        });
    }

    pub fn widen(&mut self, width: usize) {
        self.populations.iter_mut().for_each(|population| population.width = width);
    }

    pub fn forget(&mut self, column: usize) {
        self.history.forget(column);
        self.populations.iter_mut().for_each(|population| population.forget(column));
    }

    pub fn footprint(&self) -> usize {
        self.history.footprint() + self.populations.iter().map(Population::footprint).sum::<usize>()
    }
}

#[cfg(test)]
mod tests;
