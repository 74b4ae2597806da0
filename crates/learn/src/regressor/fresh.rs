//! The correction that the latest labels allow.
//!
//! The *anchor* blends the lasting answer with the last label and with the lasting answer's recent errors.
//! Fresh members then learn what the anchor still gets wrong.

use sensemble_core::simd::flush;
use serde::{Deserialize, Serialize};

use crate::committee::Tier;
use crate::committee::{Proposals, Row, Trust};
use crate::features::Clue;
use crate::registry::{Entry, LAST_LABEL, Role};

/// The rates at which the lasting answer's error is smoothed, from the last error to a long memory.
const BIAS_RATES: [f32; 4] = [1.0, 0.3, 0.04, 0.004];
const ANCHOR_MEMORY: f32 = 2000.0;
const ANCHOR_PATIENCE: f32 = 3.0;
const FRESH_MEMORY: f32 = 500.0;
const FRESH_PATIENCE: f32 = 10.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fresh {
    /// The anchor's own proposal comes first in this tier's trust, then the seats'.
    pub tier: Tier,
    anchor: Trust,
    /// The last three labels, latest first.
    labels: [f32; 3],
    biases: [f32; BIAS_RATES.len()],
    lasting_at_last_label: f32,
    last_error: f32,
}

/// What was proposed for one step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Correction {
    anchors: Proposals,
    pub proposals: Proposals,
}

impl Fresh {
    /// Unless the last label is among the `entries`, the anchor is the lasting answer itself.
    pub fn new(entries: &[&Entry], portion: usize, seed: u64) -> Self {
        let last_label = entries.iter().any(|entry| entry.name == LAST_LABEL);
        let trust = |seats| Trust::new(1 + seats, FRESH_MEMORY, FRESH_PATIENCE);
        Self {
            tier: Tier::new(entries, Role::Corrects, portion, seed, trust),
            anchor: Trust::new(
                if last_label { 2 + BIAS_RATES.len() } else { 1 },
                ANCHOR_MEMORY,
                ANCHOR_PATIENCE,
            ),
            labels: [0.0; 3],
            biases: Default::default(),
            lasting_at_last_label: 0.0,
            last_error: 0.0,
        }
    }

    /// Writes the clues into `features`, and hears the members.
    pub fn propose(&self, features: &mut [f32], lasting: f32, space: &mut Row) -> Correction {
        let mut anchors = Proposals::default();
        (anchors[0], anchors[1]) = (lasting, self.labels[0]);
        anchors[2..2 + BIAS_RATES.len()].copy_from_slice(&self.biases.map(|bias| lasting + bias));
        let anchor = self.anchor.combine(&anchors);
        for (clue, value) in [
            (Clue::Anchor, anchor),
            (Clue::AboveLabel, anchor - self.labels[0]),
            (Clue::AboveLasting, anchor - lasting),
            (Clue::LabelChange, self.labels[0] - self.labels[1]),
            (Clue::EarlierLabelChange, self.labels[1] - self.labels[2]),
            (Clue::LastingChange, lasting - self.lasting_at_last_label),
            (Clue::RecentBias, self.biases[1]),
            (Clue::OlderBias, self.biases[2]),
            (Clue::LastError, self.last_error),
            (Clue::Dissent, features[Clue::FirstOpinion as usize] - lasting),
        ] {
            features[clue as usize] = value;
        }
        Correction { anchors, proposals: self.tier.correct(anchor, features, space) }
    }

    pub fn learn(&mut self, issued: &Correction, features: &[f32], label: f32, space: &mut Row) {
        self.anchor.learn(&issued.anchors, label);
        self.tier.trust.learn(&issued.proposals, label);
        self.tier.teach_trusted(features, label - issued.proposals[0], space);
    }

    /// Notes the latest label, with the lasting and the whole answer that its step was given.
    pub fn follow(&mut self, label: f32, lasting: f32, answer: f32) {
        self.labels = [label, self.labels[0], self.labels[1]];
        for (bias, rate) in self.biases.iter_mut().zip(BIAS_RATES) {
            *bias = flush(*bias + rate * (label - lasting - *bias));
        }
        (self.lasting_at_last_label, self.last_error) = (lasting, label - answer);
    }
}
