//! A member, and its view of the features.

use serde::{Deserialize, Serialize};

use super::tryout::Tryout;
use crate::math::lanes::{LANES, Lanes, MAX_BLOCKS, flat_mut};
use crate::members::Member;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seat {
    pub name: String,
    pub member: Member,
    /// The feature in each lane after the label's, and the value that the member knows as zero.
    view: Vec<(u32, f32)>,
    /// The features for which the member has no lane.
    tryout: Tryout,
}

/// Space for the widest row. One is passed from seat to seat, which saves clearing it each time.
pub type Row = [Lanes; MAX_BLOCKS];

impl Seat {
    pub fn new(name: &str, mut member: Member) -> Self {
        member.agent_mut().widen(1);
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
        self.member.agent_mut().widen(self.view.len() + 1);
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

    pub fn propose(&self, features: &[f32], space: &mut Row) -> f32 {
        self.member.agent().propose(self.row(features, 0.0, space))
    }

    pub fn learn(&mut self, features: &[f32], label: f32, space: &mut Row) {
        let row = self.row(features, label, space);
        self.tryout.watch(self.member.agent(), row, self.view.len(), features);
        self.member.agent_mut().learn(row);
        for swap in self.tryout.review(&self.view) {
            self.member.agent_mut().forget(swap.lane);
            self.view[swap.lane - 1] = (swap.feature, swap.mean);
        }
    }

    pub fn footprint(&self) -> usize {
        self.member.agent().footprint() + size_of_val(&self.view[..]) + self.tryout.footprint()
    }
}
