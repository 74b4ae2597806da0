//! The answer from the inputs alone, which is all that is left when labels stop.
//!
//! Its members learn a label only once it is some way in the past. Neighbouring steps have much the same
//! error, so a member that had just learned one would look better than it is, and be trusted too far.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::features::Clue;
use super::tier::Tier;
use crate::committee::{Proposals, Row, Trust};
use crate::registry::Recipe;
use crate::{Random, packed};

/// A label is held back for one step in this many of those labelled so far, and [`LONGEST_HOLD`] at most.
const HOLD_SHARE: u64 = 16;
const LONGEST_HOLD: u64 = 160;
const LASTING_MEMORY: f32 = 2000.0;
const LASTING_PATIENCE: f32 = 30.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lasting {
    pub tier: Tier,
    held: VecDeque<Lesson>,
    /// The bytes that held labels may take.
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

impl Lasting {
    pub fn new(recipes: &[&Recipe], portion: usize, room: usize, random: &mut Random) -> Self {
        let trust = Trust::new(recipes.len().max(1), LASTING_MEMORY, LASTING_PATIENCE);
        Self { tier: Tier::new(recipes, portion, trust, random), held: VecDeque::new(), room, labels: 0 }
    }

    /// Each member's proposal, kept within `bounds`. With no members it is the `mean` label.
    pub fn propose(&self, features: &mut [f32], mean: f32, bounds: (f32, f32), space: &mut Row) -> Proposals {
        let mut proposals = Proposals::default();
        proposals[0] = mean;
        features[Clue::FirstOpinion as usize] = 0.0;
        for (index, seat) in self.tier.seats.iter().enumerate() {
            proposals[index] = seat.propose(features, space).max(bounds.0).min(bounds.1);
            features[Clue::FirstOpinion as usize] = proposals[0];
        }
        proposals
    }

    pub fn hold(&mut self, step: u64, features: Vec<f32>, label: f32) {
        self.labels += 1;
        self.held.push_back(Lesson { step, label, features });
    }

    /// Teaches the labels that have waited long enough by step `now`.
    pub fn release(&mut self, now: u64, features_len: usize, space: &mut Row) {
        let affordable = self.room / (size_of::<Lesson>() + features_len * size_of::<f32>());
        let hold = (self.labels / HOLD_SHARE).min(LONGEST_HOLD).min(affordable as u64);
        while let Some(mut lesson) = self.held.pop_front_if(|lesson| lesson.step + hold < now) {
            lesson.features.resize(features_len, 0.0);
            self.tier.teach(&lesson.features, lesson.label, space);
        }
    }

    pub fn footprint(&self) -> usize {
        let held =
            self.held.back().map_or(0, |lesson| size_of::<Lesson>() + size_of_val(&lesson.features[..]));
        self.tier.footprint() + self.held.len() * held
    }
}
