//! The answer from the inputs alone, which is all that is left when labels stop.

use serde::{Deserialize, Serialize};

use super::extrapolation::Extrapolation;
use super::labels::Labels;
use crate::committee::Tier;
use crate::committee::{Held, Proposals, Row, Trust};
use crate::features::{Clue, Trace};
use crate::registry::{Entry, LINEAR, Role};

const LASTING_MEMORY: f32 = 2000.0;
const LASTING_PATIENCE: f32 = 30.0;
const REFINING_PATIENCE: f32 = 3.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lasting {
    /// The members that answer.
    pub answering: Tier,
    /// The members that learn what the blend of those answers still gets wrong.
    pub refining: Tier,
    pub extrapolation: Option<Extrapolation>,
    pub held: Held,
}

/// What was proposed for one step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Opinion {
    pub answers: Proposals,
    /// The blend of the answers, then each refinement of it.
    pub refinements: Proposals,
    pub value: f32,
}

impl Lasting {
    /// `portion` is the memory for each unit of appetite, and for the held labels.
    pub fn new(entries: &[&Entry], portion: usize, seed: u64) -> Self {
        let answers = |seats: usize| Trust::new(seats.max(1), LASTING_MEMORY, LASTING_PATIENCE);
        let refinements = |seats: usize| Trust::new(1 + seats, LASTING_MEMORY, REFINING_PATIENCE);
        Self {
            answering: Tier::new(entries, Role::Answers, portion, seed, answers),
            refining: Tier::new(entries, Role::Refines, portion, seed, refinements),
            extrapolation: entries.iter().any(|entry| entry.name == LINEAR).then(Extrapolation::new),
            held: Held::new(portion),
        }
    }

    pub fn offer(&mut self, inputs: &[usize]) {
        self.answering.offer(inputs);
        self.refining.offer(inputs);
        for seat in self.extrapolation.iter_mut().flat_map(|lines| &mut lines.seats) {
            seat.offer(inputs.iter().map(|&input| Trace::Now.of(input)));
        }
    }

    /// Hears the members, and writes their clues into `features`. With none, the answer is the mean label.
    pub fn propose(&self, features: &mut [f32], labels: &Labels, space: &mut Row) -> Opinion {
        let mut answers = Proposals::default();
        answers[0] = labels.gauge.mean();
        for (index, seat) in self.answering.seats.iter().enumerate() {
            answers[index] = labels.bounded(seat.propose(features, space));
            features[Clue::FirstOpinion as usize] = answers[0];
        }
        let blend = self.answering.trust.combine(&answers);
        features[Clue::Blend as usize] = blend;
        let refinements = self.refining.correct(blend, features, space);
        Opinion { answers, refinements, value: self.refining.trust.combine(&refinements) }
    }

    pub fn judge(&mut self, issued: &Opinion, label: f32) {
        self.answering.trust.learn(&issued.answers, label);
        self.refining.trust.learn(&issued.refinements, label);
    }

    /// Teaches the labels that have waited long enough by step `now`.
    pub fn release(&mut self, now: u64, features_len: usize, labels: &Labels, space: &mut Row) {
        while let Some((features, label)) = self.held.release(now, features_len) {
            self.answering.teach_trusted(&features, label, space);
            self.refining.teach(&features, label - features[Clue::Blend as usize], space);
            if let Some(lines) = &mut self.extrapolation {
                lines.learn(&features, label, labels.gauge.zero(), space);
            }
        }
    }

    /// Gives the members a step in which no label is expected.
    pub fn rest(&mut self) {
        self.answering.seats.iter_mut().for_each(|seat| seat.member.agent_mut().rest());
    }

    pub fn footprint(&self) -> usize {
        let lines: usize =
            self.extrapolation.iter().flat_map(|lines| &lines.seats).map(|seat| seat.footprint()).sum();
        self.answering.footprint() + self.refining.footprint() + lines + self.held.footprint()
    }
}
