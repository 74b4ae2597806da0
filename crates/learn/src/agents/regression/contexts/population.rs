//! An online model tree of nested contexts: each may have two children, which divide its ranges.

use fearless_simd::prelude::*;
use sensemble_core::simd::{LANES, Lanes};
use sensemble_core::{Random, packed};
use serde::{Deserialize, Serialize};

use super::context::{Context, Moments, Prior};
use crate::models::replay::ReplayBuffer;

/// One row in this many teaches every context that holds it. The others teach only the narrowest: a wide
/// context sees far more rows than it needs.
const FULL_UPDATE_EVERY: usize = 8;
/// Until it has this many rows, a population needs them all.
const FULL_UPDATE_UNTIL: u64 = 256;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Population {
    /// The root, then pairs of siblings.
    #[serde(with = "packed")]
    pub(super) contexts: Vec<Context>,
    #[serde(with = "packed")]
    pub(super) moments: Vec<Moments>,
    /// For each row in the history, how many rows earlier its context gathered the one before.
    #[serde(with = "packed")]
    pub(super) gaps: Vec<u32>,
    /// The places of pairs that have died.
    pub(super) vacant: Vec<u32>,
    /// The most contexts that it may hold.
    pub(super) capacity: usize,
    /// The rows that a context gathers before it gives birth.
    pub(super) birth_rows: usize,
    pub(super) width: usize,
    /// How well cuts on each column have looked lately.
    pub(super) gains: [f32; LANES],
    pub(super) random: Random,
}

impl Population {
    /// The bytes that each context costs.
    pub const CONTEXT_SIZE: usize = size_of::<Context>() + size_of::<Moments>() + size_of::<u32>();

    pub fn new(capacity: usize, birth_rows: usize, seed: u64) -> Self {
        let (contexts, moments, random) =
            (vec![Context::root()], vec![Moments::default()], Random::new(seed));
        Self {
            contexts,
            moments,
            capacity,
            birth_rows,
            width: 1,
            gains: [1.0; LANES],
            random,
            ..Self::default()
        }
    }

    /// Each context that holds `row`, from the widest down, moves the answer towards its own by its trust.
    #[inline(always)]
    pub fn propose<S: Simd>(&self, simd: S, row: &Lanes) -> f32 {
        let mut context = &self.contexts[0];
        let mut answer = context.propose(simd, row);
        while context.children != 0 {
            context = &self.contexts[context.child(row)];
            answer += context.trust * (context.propose(simd, row) - answer);
        }
        answer
    }

    /// Learns the latest row of the history.
    #[inline(always)]
    pub fn learn<S: Simd>(&mut self, simd: S, history: &ReplayBuffer) {
        let serial = history.count() - 1;
        let row = &history.row(serial)[0];
        let full = serial < FULL_UPDATE_UNTIL || self.random.below(FULL_UPDATE_EVERY) == 0;
        let (mut at, mut parent, mut depth) = (0, 0, 0);
        let mut answer = self.contexts[0].propose(simd, row);
        loop {
            let context = &mut self.contexts[at];
            let is_leaf = context.children == 0;
            if full {
                answer = context.update_trust(context.propose(simd, row), answer, row.0[0]);
            }
            if (full || is_leaf) && context.add(simd, &mut self.moments[at], self.width, row) {
                self.refit(simd, at, parent);
            }
            if is_leaf {
                break;
            }
            if full {
                self.move_cut(simd, at, row);
            }
            (parent, at, depth) = (at, self.contexts[at].child(row), depth + 1);
        }
        self.gather(at, serial, history);
        if self.contexts[at].gathered as usize >= self.birth_rows {
            self.split_or_die(at, parent, depth, history);
        }
    }

    #[inline(always)]
    pub(super) fn refit<S: Simd>(&mut self, simd: S, at: usize, parent: usize) {
        let prior = match at {
            0 => Prior::default(),
            _ => Prior { weights: self.contexts[parent].weights, variance: self.moments[parent].variance },
        };
        self.contexts[at].refit(simd, &mut self.moments[at], self.width, &prior);
    }

    /// Near their common edge both children answer. The one that did worse shrinks and the other grows.
    #[inline(always)]
    fn move_cut<S: Simd>(&mut self, simd: S, at: usize, row: &Lanes) {
        let parent = &self.contexts[at];
        if parent.beyond_cut(row).abs() < parent.margin {
            let below = (self.contexts[parent.children as usize].propose(simd, row) - row.0[0]).powi(2);
            let above = (self.contexts[parent.children as usize + 1].propose(simd, row) - row.0[0]).powi(2);
            let advantage = (above - below) / (above + below + parent.error + f32::MIN_POSITIVE);
            self.contexts[at].cut += parent.margin * advantage / parent.count.sqrt();
        }
    }

    pub fn forget(&mut self, column: usize) {
        for at in 0..self.contexts.len() {
            self.contexts[at].forget(&mut self.moments[at], column);
            if self.contexts[at].column as usize == column {
                self.prune(at);
            }
        }
        self.gains[column] = 1.0;
    }

    /// The contexts that hold `row`, from the widest down.
    pub fn path<'a>(&'a self, row: &'a Lanes) -> impl Iterator<Item = &'a Context> {
        std::iter::successors(self.contexts.first(), |context| {
            (context.children != 0).then(|| &self.contexts[context.child(row)])
        })
    }

    pub fn footprint(&self) -> usize {
        self.contexts.len() * Self::CONTEXT_SIZE + size_of_val(&self.gaps[..])
    }
}
