//! Labels that the lasting members may not learn yet.
//!
//! Neighbouring steps have much the same error, so a member that had just learned one would look better than
//! it is, and be trusted too far when labels stop.

use std::collections::VecDeque;

use sensemble_core::packed;
use serde::{Deserialize, Serialize};

/// A label is held back for one step in this many of those labelled so far, and [`LONGEST_HOLD`] at most.
const HOLD_SHARE: u64 = 16;
const LONGEST_HOLD: u64 = 160;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Held {
    lessons: VecDeque<Lesson>,
    /// The bytes that they may take.
    room: usize,
    labels: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Lesson {
    step: u64,
    label: f32,
    #[serde(with = "packed")]
    features: Vec<f32>,
}

impl Held {
    pub fn new(room: usize) -> Self {
        Self { lessons: VecDeque::new(), room, labels: 0 }
    }

    /// For how many steps a label is held, after so many `labels`.
    pub fn steps(labels: u64) -> u64 {
        (labels / HOLD_SHARE).min(LONGEST_HOLD)
    }

    pub fn hold(&mut self, step: u64, features: Vec<f32>, label: f32) {
        self.labels += 1;
        self.lessons.push_back(Lesson { step, label, features });
    }

    /// The features and label of a step that has waited long enough by step `now`.
    pub fn release(&mut self, now: u64, features_len: usize) -> Option<(Vec<f32>, f32)> {
        let affordable = self.room / (size_of::<Lesson>() + features_len * size_of::<f32>());
        let hold = Self::steps(self.labels).min(affordable as u64);
        let Lesson { label, mut features, .. } =
            self.lessons.pop_front_if(|lesson| lesson.step + hold < now)?;
        features.resize(features_len, 0.0);
        Some((features, label))
    }

    pub fn footprint(&self) -> usize {
        let size = |lesson: &Lesson| size_of::<Lesson>() + size_of_val(&lesson.features[..]);
        self.lessons.len() * self.lessons.back().map_or(0, size)
    }
}
