//! Bias update: the correction that the latest labels allow.
//!
//! The *anchor* blends the base answer with the last label and with the base answer's recent errors.
//! Correcting members then learn what the anchor still gets wrong.

use sensemble_core::simd::flush;
use serde::{Deserialize, Serialize};

use crate::agents::regression::NumberAgent;
use crate::committee::{CommitteeSpec, Layer, Proposals, Role, Trust};
use crate::features::LabelFeature;
use crate::models::Scratch;

/// The rates at which the base answer's error is smoothed, from the last error to a long memory.
const BIAS_RATES: [f32; 4] = [1.0, 0.3, 0.04, 0.004];
const ANCHOR_MEMORY: f32 = 2000.0;
const ANCHOR_PRIOR: f32 = 3.0;
const TRUST_MEMORY: f32 = 500.0;
const TRUST_PRIOR: f32 = 10.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BiasUpdate {
    /// The anchor's own proposal comes first in this layer's trust, then the members'.
    pub layer: Layer,
    anchor: Trust,
    /// The last three labels, latest first.
    labels: [f32; 3],
    biases: [f32; BIAS_RATES.len()],
    base_at_last_label: f32,
    last_error: f32,
}

/// What was proposed for one step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Correction {
    anchors: Proposals,
    pub proposals: Proposals,
}

impl BiasUpdate {
    /// Unless the last label was asked for, the anchor is the base answer itself.
    pub fn new(spec: &CommitteeSpec<NumberAgent>) -> Self {
        let layer =
            Layer::new(spec, Role::Corrects, |members| Trust::new(1 + members, TRUST_MEMORY, TRUST_PRIOR));
        let anchors = if spec.has_last_label { 2 + BIAS_RATES.len() } else { 1 };
        let anchor = Trust::new(anchors, ANCHOR_MEMORY, ANCHOR_PRIOR);
        let (labels, biases, base_at_last_label, last_error) = Default::default();
        Self { layer, anchor, labels, biases, base_at_last_label, last_error }
    }

    /// Writes the label features into `features`, and hears the members.
    pub fn propose(&self, features: &mut [f32], base: f32, scratch: &mut Scratch) -> Correction {
        let mut anchors = Proposals::default();
        (anchors[0], anchors[1]) = (base, self.labels[0]);
        anchors[2..2 + BIAS_RATES.len()].copy_from_slice(&self.biases.map(|bias| base + bias));
        let anchor = self.anchor.combine(&anchors);
        for (feature, value) in [
            (LabelFeature::Anchor, anchor),
            (LabelFeature::AboveLabel, anchor - self.labels[0]),
            (LabelFeature::AboveBase, anchor - base),
            (LabelFeature::LabelChange, self.labels[0] - self.labels[1]),
            (LabelFeature::EarlierLabelChange, self.labels[1] - self.labels[2]),
            (LabelFeature::BaseChange, base - self.base_at_last_label),
            (LabelFeature::RecentBias, self.biases[1]),
            (LabelFeature::OlderBias, self.biases[2]),
            (LabelFeature::LastError, self.last_error),
            (LabelFeature::FirstAboveBase, features[LabelFeature::FirstProposal as usize] - base),
        ] {
            features[feature as usize] = value;
        }
        Correction { anchors, proposals: self.layer.correct(anchor, features, scratch) }
    }

    pub fn learn(&mut self, issued: &Correction, features: &[f32], label: f32, scratch: &mut Scratch) {
        self.anchor.learn(&issued.anchors, label);
        self.layer.trust.learn(&issued.proposals, label);
        self.layer.learn_if_trusted(features, label - issued.proposals[0], scratch);
    }

    /// Notes the latest label, with the base and the whole answer that its step was given.
    pub fn follow(&mut self, label: f32, base: f32, answer: f32) {
        self.labels = [label, self.labels[0], self.labels[1]];
        for (bias, rate) in self.biases.iter_mut().zip(BIAS_RATES) {
            *bias = flush(*bias + rate * (label - base - *bias));
        }
        (self.base_at_last_label, self.last_error) = (base, label - answer);
    }
}
