//! A member, and its view of the features.

use sensemble_core::{
    linalg::ridge::MAX_BLOCKS,
    simd::{LANES, Lanes, flat_mut},
};
use serde::{Deserialize, Serialize};

use super::tryout::Tryout;
use crate::members::Member;
use crate::registry::{Entry, Recipe};

/// A member of either committee: a [`Member`] for numbers, or a [`Voter`](crate::voters::Voter) for classes.
pub trait Sitter {
    /// How to make one.
    type Design: Copy;

    /// Those that `entry` seats.
    fn recipes(entry: &Entry) -> &[Recipe<Self::Design>];
    /// Its claim on the memory budget, against other members' claims.
    fn appetite(design: Self::Design) -> usize;
    /// One that will grow by at most `bytes`. It is `alone` if no member answers before it.
    fn build(design: Self::Design, bytes: usize, alone: bool, seed: u64) -> Self;
    /// The most lanes that it takes, the label's included.
    fn widest(&self) -> usize;
    /// Whether features compete for its lanes. That needs a member whose answer always depends on them.
    fn holds_tryouts(&self) -> bool;
    /// Whether its answer can rise on both sides of a feature's mean.
    fn can_bend(&self) -> bool;
    /// The label of `row` and its own answer, as two numbers that this `round` of tryouts can compare.
    fn probe(&self, row: &[Lanes], round: u64) -> (f32, f32);
    fn learn(&mut self, row: &mut [Lanes]);
    fn widen(&mut self, width: usize);
    fn forget(&mut self, lane: usize);
    fn footprint(&self) -> usize;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seat<M = Member> {
    pub name: String,
    pub member: M,
    /// The feature in each lane after the label's, and the value that the member knows as zero.
    view: Vec<(u32, f32)>,
    /// The features for which the member has no lane.
    tryout: Tryout,
}

/// Space for the widest row. One is passed from seat to seat, which saves clearing it each time.
pub type Row = [Lanes; MAX_BLOCKS];

impl<M: Sitter> Seat<M> {
    pub fn new(name: &str, mut member: M) -> Self {
        member.widen(1);
        Self { name: name.into(), member, view: Vec::new(), tryout: Tryout::default() }
    }

    /// Shows the member more features, as far as it has lanes. The rest wait to prove their worth.
    pub fn offer(&mut self, features: impl Iterator<Item = usize>) {
        for feature in features {
            if self.view.len() + 1 < self.member.widest() {
                self.view.push((feature as u32, 0.0));
            } else if self.member.holds_tryouts() {
                self.tryout.enter(feature);
            }
        }
        self.member.widen(self.view.len() + 1);
    }

    /// Each lane after the label's, with its feature and zero.
    pub fn view(&self) -> impl Iterator<Item = (usize, usize, f32)> {
        self.view.iter().enumerate().map(|(index, &(feature, zero))| (index + 1, feature as usize, zero))
    }

    /// Lays out what the member sees of `features`.
    pub fn row<'a>(&self, features: &[f32], label: f32, space: &'a mut Row) -> &'a mut [Lanes] {
        let row = &mut space[..=self.view.len() / LANES];
        row[self.view.len() / LANES] = Lanes::ZERO;
        let (first, rest) = flat_mut(row).split_at_mut(1);
        first[0] = label;
        for (lane, &(feature, zero)) in rest.iter_mut().zip(&self.view) {
            *lane = features[feature as usize] - zero;
        }
        row
    }

    pub fn learn(&mut self, features: &[f32], label: f32, space: &mut Row) {
        let row = self.row(features, label, space);
        self.tryout.watch(&self.member, row, self.view.len(), features);
        self.member.learn(row);
        for swap in self.tryout.review(&self.view) {
            self.member.forget(swap.lane);
            self.view[swap.lane - 1] = (swap.feature, swap.mean);
        }
    }

    pub fn footprint(&self) -> usize {
        self.member.footprint() + size_of_val(&self.view[..]) + self.tryout.footprint()
    }
}

impl Seat {
    pub fn propose(&self, features: &[f32], space: &mut Row) -> f32 {
        self.member.agent().propose(self.row(features, 0.0, space))
    }
}
