//! An embargo, as in purged cross-validation: labels that the base members may not learn yet.
//!
//! Neighbouring steps have much the same error, so a member that had just learned one would look better than
//! it is, and be trusted too far when labels stop.

use std::collections::VecDeque;

use sensemble_core::packed;
use serde::{Deserialize, Serialize};

/// A label is held back for one step in this many of those labelled so far, and [`MAX_STEPS`] at most.
const LABELS_PER_STEP: u64 = 16;
const MAX_STEPS: u64 = 160;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Embargo {
    rows: VecDeque<LabelledRow>,
    /// The bytes that they may take.
    room: usize,
    labels: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct LabelledRow {
    step: u64,
    label: f32,
    #[serde(with = "packed")]
    features: Vec<f32>,
}

impl Embargo {
    pub fn new(room: usize) -> Self {
        Self { rows: VecDeque::new(), room, labels: 0 }
    }

    /// For how many steps a label is held, after so many `labels`.
    pub fn steps(labels: u64) -> u64 {
        (labels / LABELS_PER_STEP).min(MAX_STEPS)
    }

    pub fn hold(&mut self, step: u64, features: Vec<f32>, label: f32) {
        self.labels += 1;
        self.rows.push_back(LabelledRow { step, label, features });
    }

    /// The features and label of a step that has waited long enough by step `now`.
    pub fn release(&mut self, now: u64, features_len: usize) -> Option<(Vec<f32>, f32)> {
        let affordable = self.room / (size_of::<LabelledRow>() + features_len * size_of::<f32>());
        let hold = Self::steps(self.labels).min(affordable as u64);
        let LabelledRow { label, mut features, .. } = self.rows.pop_front_if(|row| row.step + hold < now)?;
        features.resize(features_len, 0.0);
        Some((features, label))
    }

    pub fn footprint(&self) -> usize {
        let size = |row: &LabelledRow| size_of::<LabelledRow>() + size_of_val(&row.features[..]);
        self.rows.len() * self.rows.back().map_or(0, size)
    }
}
