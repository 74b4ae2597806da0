//! A member, and its view of the features.

use sensemble_core::simd::{LANES, Lanes, flat_mut};
use serde::{Deserialize, Serialize};

use super::selection::FeatureSelection;
use crate::agents::{Agent, regression::NumberAgent};
use crate::models::Scratch;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member<M = NumberAgent> {
    pub name: String,
    pub agent: M,
    /// The feature in each column after the label's, and the value that the member knows as zero.
    view: Vec<(u32, f32)>,
    /// The features for which the member has no column.
    selection: FeatureSelection,
}

impl<M: Agent> Member<M> {
    pub fn new(name: &str, mut agent: M) -> Self {
        agent.widen(1);
        Self { name: name.into(), agent, view: Vec::new(), selection: FeatureSelection::default() }
    }

    /// Shows the member more features, as far as it has columns. The rest wait to prove their worth.
    pub fn offer(&mut self, features: impl Iterator<Item = usize>) {
        for feature in features {
            if self.view.len() + 1 < self.agent.max_width() {
                self.view.push((feature as u32, 0.0));
            } else if self.agent.selects_features() {
                self.selection.add_candidate(feature);
            }
        }
        self.agent.widen(self.view.len() + 1);
    }

    /// Each column after the label's, with its feature and zero.
    pub fn view(&self) -> impl Iterator<Item = (usize, usize, f32)> {
        self.view.iter().enumerate().map(|(index, &(feature, zero))| (index + 1, feature as usize, zero))
    }

    /// Lays out what the member sees of `features`.
    pub fn row<'a>(&self, features: &[f32], label: f32, scratch: &'a mut Scratch) -> &'a mut [Lanes] {
        let row = &mut scratch[..=self.view.len() / LANES];
        row[self.view.len() / LANES] = Lanes::ZERO;
        let (first, rest) = flat_mut(row).split_at_mut(1);
        first[0] = label;
        for (column, &(feature, zero)) in rest.iter_mut().zip(&self.view) {
            *column = features[feature as usize] - zero;
        }
        row
    }

    pub fn learn(&mut self, features: &[f32], label: f32, scratch: &mut Scratch) {
        let row = self.row(features, label, scratch);
        self.selection.observe(&self.agent, row, self.view.len(), features);
        self.agent.learn(row);
        for swap in self.selection.review(&self.view) {
            self.agent.forget(swap.column);
            self.view[swap.column - 1] = (swap.feature, swap.mean);
        }
    }

    pub fn footprint(&self) -> usize {
        self.agent.footprint() + size_of_val(&self.view[..]) + self.selection.footprint()
    }
}

impl Member {
    pub fn propose(&self, features: &[f32], scratch: &mut Scratch) -> f32 {
        self.agent.propose(self.row(features, 0.0, scratch))
    }
}
