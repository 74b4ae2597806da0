//! Contexts that nest: each may have two children, which divide its ranges between them.

use fearless_simd::prelude::*;
use sensemble_core::{
    Random, packed,
    simd::{LANES, Lanes},
};
use serde::{Deserialize, Serialize};

use super::context::{Context, Evidence, Heritage};
use crate::members::history::History;

/// One row in this many teaches every context that holds it. The others teach only the narrowest: a wide
/// context sees far more rows than it needs.
const THOROUGH_EVERY: usize = 8;
/// Until it has this many rows, a population needs them all.
const INFANCY: u64 = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Population {
    /// The root, then pairs of siblings.
    #[serde(with = "packed")]
    pub(super) contexts: Vec<Context>,
    #[serde(with = "packed")]
    pub(super) evidence: Vec<Evidence>,
    /// For each row in the history, how many rows earlier its context gathered the one before.
    #[serde(with = "packed")]
    pub(super) gaps: Vec<u32>,
    /// The places of pairs that have died.
    pub(super) vacant: Vec<u32>,
    /// The most contexts that it may hold.
    pub(super) capacity: usize,
    /// The rows that a context gathers before it gives birth.
    pub(super) litter: usize,
    pub(super) width: usize,
    /// How well cuts on each lane have looked lately.
    pub(super) merit: [f32; LANES],
    pub(super) random: Random,
}

impl Population {
    /// The bytes that each context costs.
    pub const CONTEXT_SIZE: usize = size_of::<Context>() + size_of::<Evidence>() + size_of::<u32>();

    pub fn new(capacity: usize, litter: usize, seed: u64) -> Self {
        Self {
            contexts: vec![Context::root()],
            evidence: vec![Evidence::default()],
            gaps: Vec::new(),
            vacant: Vec::new(),
            capacity,
            litter,
            width: 1,
            merit: [1.0; LANES],
            random: Random::new(seed),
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
    pub fn learn<S: Simd>(&mut self, simd: S, history: &History) {
        let serial = history.count() - 1;
        let row = &history.row(serial)[0];
        let thorough = serial < INFANCY || self.random.below(THOROUGH_EVERY) == 0;
        let (mut at, mut parent, mut depth) = (0, 0, 0);
        let mut answer = self.contexts[0].propose(simd, row);
        loop {
            let context = &mut self.contexts[at];
            let is_leaf = context.children == 0;
            if thorough {
                answer = context.judge(context.propose(simd, row), answer, row.0[0]);
            }
            if (thorough || is_leaf) && context.absorb(simd, &mut self.evidence[at], self.width, row) {
                self.refit(simd, at, parent);
            }
            if is_leaf {
                break;
            }
            if thorough {
                self.contest(simd, at, row);
            }
            (parent, at, depth) = (at, self.contexts[at].child(row), depth + 1);
        }
        self.gather(at, serial, history);
        if self.contexts[at].gathered as usize >= self.litter {
            self.come_of_age(at, parent, depth, history);
        }
    }

    #[inline(always)]
    pub(super) fn refit<S: Simd>(&mut self, simd: S, at: usize, parent: usize) {
        let heritage = match at {
            0 => Heritage::default(),
            _ => {
                Heritage { weights: self.contexts[parent].weights, variance: self.evidence[parent].variance }
            }
        };
        self.contexts[at].refit(simd, &mut self.evidence[at], self.width, &heritage);
    }

    /// Near their common edge both children answer. The one that did worse shrinks and the other grows.
    #[inline(always)]
    fn contest<S: Simd>(&mut self, simd: S, at: usize, row: &Lanes) {
        let parent = &self.contexts[at];
        if parent.beyond_cut(row).abs() < parent.margin {
            let below = (self.contexts[parent.children as usize].propose(simd, row) - row.0[0]).powi(2);
            let above = (self.contexts[parent.children as usize + 1].propose(simd, row) - row.0[0]).powi(2);
            let advantage = (above - below) / (above + below + parent.error + f32::MIN_POSITIVE);
            self.contexts[at].cut += parent.margin * advantage / parent.count.sqrt();
        }
    }

    pub fn forget(&mut self, lane: usize) {
        for at in 0..self.contexts.len() {
            self.contexts[at].forget(&mut self.evidence[at], lane);
            if self.contexts[at].lane as usize == lane {
                self.lose_children(at);
            }
        }
        self.merit[lane] = 1.0;
    }

    /// The contexts that hold `row`, from the widest down.
    pub fn lineage<'a>(&'a self, row: &'a Lanes) -> impl Iterator<Item = &'a Context> {
        std::iter::successors(self.contexts.first(), |context| {
            (context.children != 0).then(|| &self.contexts[context.child(row)])
        })
    }

    pub fn footprint(&self) -> usize {
        self.contexts.len() * Self::CONTEXT_SIZE + size_of_val(&self.gaps[..])
    }
}
