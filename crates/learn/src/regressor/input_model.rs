//! The base model: two stacking layers on the inputs alone, which are all that is left when labels stop.

use serde::{Deserialize, Serialize};

use super::{extrapolation::Extrapolation, labels::Labels};
use crate::agents::regression::NumberAgent;
use crate::committee::{CommitteeSpec, Layer, Proposals, Role, Trust};
use crate::embargo::Embargo;
use crate::features::{LabelFeature, Lag};
use crate::models::Scratch;

const TRUST_MEMORY: f32 = 2000.0;
const ANSWERING_PRIOR: f32 = 30.0;
const REFINING_PRIOR: f32 = 3.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputModel {
    /// The members that answer.
    pub answering: Layer,
    /// The members that learn what the blend of those answers still gets wrong.
    pub refining: Layer,
    pub extrapolation: Option<Extrapolation>,
    pub embargo: Embargo,
}

/// What was proposed for one step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BaseProposals {
    pub answers: Proposals,
    /// The blend of the answers, then each refinement of it.
    pub refinements: Proposals,
    pub value: f32,
}

impl InputModel {
    pub fn new(spec: &CommitteeSpec<NumberAgent>) -> Self {
        let answers = |members: usize| Trust::new(members.max(1), TRUST_MEMORY, ANSWERING_PRIOR);
        let refinements = |members: usize| Trust::new(1 + members, TRUST_MEMORY, REFINING_PRIOR);
        Self {
            answering: Layer::new(spec, Role::Answers, answers),
            refining: Layer::new(spec, Role::Refines, refinements),
            extrapolation: spec.has_linear.then(Extrapolation::new),
            embargo: Embargo::new(spec.bytes_per_share),
        }
    }

    pub fn offer(&mut self, inputs: &[usize]) {
        self.answering.offer(inputs);
        self.refining.offer(inputs);
        for member in self.extrapolation.iter_mut().flat_map(|lines| &mut lines.members) {
            member.offer(inputs.iter().map(|&input| Lag::Now.of(input)));
        }
    }

    /// Hears the members, and writes their label features into `features`. With none, the answer is the mean label.
    pub fn propose(&self, features: &mut [f32], labels: &Labels, scratch: &mut Scratch) -> BaseProposals {
        let mut answers = Proposals::default();
        answers[0] = labels.scaler.mean();
        for (index, member) in self.answering.members.iter().enumerate() {
            answers[index] = labels.bounded(member.propose(features, scratch));
            features[LabelFeature::FirstProposal as usize] = answers[0];
        }
        let blend = self.answering.trust.combine(&answers);
        features[LabelFeature::Blend as usize] = blend;
        let refinements = self.refining.correct(blend, features, scratch);
        BaseProposals { answers, refinements, value: self.refining.trust.combine(&refinements) }
    }

    pub fn learn_trust(&mut self, issued: &BaseProposals, label: f32) {
        self.answering.trust.learn(&issued.answers, label);
        self.refining.trust.learn(&issued.refinements, label);
    }

    /// Teaches the labels that have waited long enough by step `now`.
    pub fn release(&mut self, now: u64, features_len: usize, labels: &Labels, scratch: &mut Scratch) {
        while let Some((features, label)) = self.embargo.release(now, features_len) {
            self.answering.learn_if_trusted(&features, label, scratch);
            self.refining.learn(&features, label - features[LabelFeature::Blend as usize], scratch);
            if let Some(lines) = &mut self.extrapolation {
                lines.learn(&features, label, labels.scaler.zero(), scratch);
            }
        }
    }

    /// Gives the members a step in which no label is expected.
    pub fn rest(&mut self) {
        self.answering.members.iter_mut().for_each(|member| member.agent.rest());
    }

    pub fn footprint(&self) -> usize {
        let lines: usize =
            self.extrapolation.iter().flat_map(|lines| &lines.members).map(|member| member.footprint()).sum();
        self.answering.footprint() + self.refining.footprint() + lines + self.embargo.footprint()
    }
}
