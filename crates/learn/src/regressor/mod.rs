//! The learner for numbers.
//!
//! A prediction is a [`Lasting`] answer from the inputs, plus a [`Fresh`] correction from the latest labels
//! that fades by [`Staleness`] when they stop coming.

mod explain;
pub mod features;
mod fresh;
pub mod gauge;
mod interval;
mod labels;
mod lasting;
mod options;
mod staleness;
mod tier;

use serde::{Deserialize, Serialize};

use crate::committee::{Proposals, Row, Trust};
use crate::registry::{LAST_LABEL, Recipe};
use crate::{Learner, Prediction, Random, packed};
pub use explain::{Bound, ContextShare, Explanation, InputEffect, MemberShare};
use features::Inputs;
use fresh::{Correction, Fresh};
use interval::{Interval, Width};
use labels::Labels;
use lasting::Lasting;
pub use options::{Options, OptionsError};
use staleness::Staleness;

/// The most labels that are kept while the gauge is still finding their unit.
const EARLY_LABELS: usize = 8;
/// The deviations either side that hold 90% of a normal distribution.
const GAUSSIAN_REACH: f32 = 1.645;

/// Predicts a number from a row of inputs and the rows before it, with a 90% interval.
///
/// Rows are consecutive steps. It needs no scaling, tuning or training phase, and keeps to a memory budget.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Regressor {
    step: u64,
    inputs: Inputs,
    labels: Labels,
    early: Vec<(Ticket, f64)>,
    lasting: Lasting,
    fresh: Fresh,
    staleness: Staleness,
    lasting_interval: Interval,
    fresh_interval: Interval,
}

/// A prediction's record, to be handed back with its label.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ticket {
    step: u64,
    #[serde(with = "packed")]
    features: Vec<f32>,
    /// Absent while there were too few labels to ask the members.
    verdict: Option<Verdict>,
}

/// What the members said of one step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Verdict {
    /// The steps since the last label known.
    age: u64,
    proposals: Proposals,
    lasting: f32,
    lasting_width: Width,
    /// Absent when labels were overdue.
    correction: Option<Correction>,
    answer: f32,
    width: Width,
}

impl Ticket {
    /// The bytes that it holds.
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.features[..])
    }
}

impl Default for Regressor {
    fn default() -> Self {
        Self::new(&Options::default()).expect("the default options are valid")
    }
}

impl Regressor {
    /// A regressor that knows nothing yet.
    pub fn new(options: &Options) -> Result<Self, OptionsError> {
        let entries = options.entries()?;
        let lasting: Vec<&Recipe> = entries.iter().flat_map(|entry| entry.lasting).collect();
        let fresh: Vec<&Recipe> = entries.iter().flat_map(|entry| entry.fresh).collect();
        let last_label = entries.iter().any(|entry| entry.name == LAST_LABEL);
        // Held labels have the same claim on memory as one small member.
        let appetite = 1 + lasting.iter().chain(&fresh).map(|recipe| recipe.design.appetite()).sum::<usize>();
        let portion = (options.memory - Options::LEAST_MEMORY / 2) / appetite;
        let random = &mut Random::new(options.seed);
        Ok(Self {
            step: 0,
            inputs: Inputs::default(),
            labels: Labels::default(),
            early: Vec::new(),
            lasting: Lasting::new(&lasting, portion, portion, random),
            fresh: Fresh::new(&fresh, portion, last_label, random),
            staleness: Staleness::default(),
            lasting_interval: Interval::default(),
            fresh_interval: Interval::default(),
        })
    }

    /// Predicts the next step as [`Learner::predict`] does, and moves on to it. If its label ever comes,
    /// give it to [`Self::settle`] with the ticket.
    pub fn issue(&mut self, inputs: &[f64]) -> (Prediction, Ticket) {
        if inputs.len() > self.inputs.len() {
            let new = self.inputs.len()..inputs.len();
            self.inputs.widen(inputs.len());
            self.lasting.tier.offer(new.clone());
            self.fresh.tier.offer(new);
        }
        let space = &mut Row::default();
        let ticket = self.draft(inputs, space);
        if let Some(Verdict { correction: Some(_), answer, lasting, .. }) = ticket.verdict {
            self.staleness.correction = answer - lasting;
        }
        self.inputs.advance(inputs, &ticket.features);
        self.step += 1;
        self.lasting.release(self.step, self.inputs.features_len(), space);
        (self.prediction(&ticket), ticket)
    }

    /// Learns the `label` of an earlier step, however late. One that is not finite is ignored.
    pub fn settle(&mut self, mut ticket: Ticket, label: f64) {
        if !label.is_finite() {
            return;
        }
        ticket.features.resize(self.inputs.features_len(), 0.0);
        let before = self.labels.latest.map(|(step, _)| step);
        match self.labels.note(ticket.step, label) {
            Some(place) => self.teach(ticket, place, before),
            None if self.early.len() < EARLY_LABELS => self.early.push((ticket, label)),
            None => {}
        }
        if self.labels.gauge.unit().is_some() {
            for (mut ticket, label) in std::mem::take(&mut self.early) {
                let place = self.labels.gauge.place(label).unwrap_or_default();
                self.labels.reach(place);
                ticket.features.resize(self.inputs.features_len(), 0.0);
                self.teach(ticket, place, None);
            }
        }
    }

    /// The bytes that it holds.
    pub fn footprint(&self) -> usize {
        let early: usize = self.early.iter().map(|(ticket, _)| ticket.footprint()).sum();
        size_of::<Self>()
            + self.inputs.footprint()
            + early
            + self.lasting.footprint()
            + self.fresh.tier.footprint()
    }

    fn draft(&self, inputs: &[f64], space: &mut Row) -> Ticket {
        let mut features = self.inputs.features(inputs);
        let verdict = match (self.labels.latest, self.labels.gauge.unit()) {
            (Some((labelled, _)), Some(_)) => {
                Some(self.deliberate(&mut features, self.step - labelled, space))
            }
            _ => None,
        };
        Ticket { step: self.step, features, verdict }
    }

    fn deliberate(&self, features: &mut [f32], age: u64, space: &mut Row) -> Verdict {
        let (mean, spread) = (self.labels.gauge.mean(), self.labels.gauge.variance().sqrt().max(1.0));
        let (lowest, highest) = self.labels.bounds();
        let proposals = self.lasting.propose(features, mean, (lowest, highest), space);
        let lasting = self.lasting.tier.trust.combine(&proposals);
        let lasting_width = self.lasting_interval.width(
            lasting,
            dissent(&self.lasting.tier.trust, &proposals, lasting),
            spread,
        );

        let (correction, answer, width) = match self.staleness.overdue(age) {
            None => {
                let correction = self.fresh.propose(features, lasting, space);
                let answer = self.fresh.tier.trust.combine(&correction.proposals).max(lowest).min(highest);
                let dissent = dissent(&self.fresh.tier.trust, &correction.proposals, answer);
                (Some(correction), answer, self.fresh_interval.width(answer, dissent, spread))
            }
            Some(missed) => {
                let fade = self.staleness.fade(missed);
                let answer = lasting + fade * self.staleness.correction;
                let mut width = self.fresh_interval.width(answer, 0.0, spread);
                let faded = (1.0 - fade * fade) * lasting_width.half * lasting_width.half;
                let drift = GAUSSIAN_REACH.powi(2) * self.staleness.drift(missed, spread * spread);
                width.half = (fade * fade * width.half * width.half + faded + drift).sqrt();
                (None, answer, width)
            }
        };
        Verdict { age, proposals, lasting, lasting_width, correction, answer, width }
    }

    fn prediction(&self, ticket: &Ticket) -> Prediction {
        match &ticket.verdict {
            Some(verdict) => self.labels.prediction(verdict.answer, verdict.width.half),
            None => self.labels.first_guess(),
        }
    }

    /// Gives feedback to everyone who had a say in `ticket`. `before` is the latest step labelled until now.
    fn teach(&mut self, ticket: Ticket, label: f32, before: Option<u64>) {
        let space = &mut Row::default();
        let (mut lasting, mut answer) = (label, label);
        if let Some(verdict) = &ticket.verdict {
            (lasting, answer) = (verdict.lasting, verdict.answer);
            if let Some(before) = before.filter(|&before| before < ticket.step) {
                self.staleness.pace(verdict.age, ticket.step - before);
            }
            let pending = self.staleness.labels_in(self.step - ticket.step);
            self.lasting.tier.trust.learn(&verdict.proposals, label);
            self.lasting_interval.learn(&verdict.lasting_width, label - lasting, pending);
            if let Some(correction) = &verdict.correction {
                self.fresh.learn(correction, &ticket.features, label, space);
                self.fresh_interval.learn(&verdict.width, label - answer, pending);
                self.staleness.learn(answer - lasting, label - lasting);
            }
        }
        if before.is_none_or(|before| before < ticket.step) {
            self.fresh.follow(label, lasting, answer);
            self.inputs.labelled(&ticket.features);
        }
        self.lasting.hold(ticket.step, ticket.features, label);
        self.lasting.release(self.step, self.inputs.features_len(), space);
    }
}

/// How far the trusted `proposals` lie from the `answer`.
pub fn dissent(trust: &Trust, proposals: &Proposals, answer: f32) -> f32 {
    trust.weights().iter().zip(proposals).map(|(weight, proposal)| weight * (proposal - answer).abs()).sum()
}

impl Learner for Regressor {
    type Label = f64;
    type Answer = Prediction;

    fn predict(&self, inputs: &[f64]) -> Prediction {
        self.prediction(&self.draft(inputs, &mut Row::default()))
    }

    fn learn(&mut self, inputs: &[f64], label: f64) {
        let (_, ticket) = self.issue(inputs);
        self.settle(ticket, label);
    }
}
