//! The learner for numbers.
//!
//! A prediction is a [`Lasting`] answer from the inputs, plus a [`Fresh`] correction from the latest labels
//! that fades by [`Staleness`] when they stop coming, plus the errors that a [`Rhythm`] brings back.

mod explain;
mod extrapolation;
mod fresh;
mod interval;
mod labels;
mod lasting;
mod regimes;
mod rhythm;
mod staleness;
mod verdict;

use sensemble_core::packed;
use serde::{Deserialize, Serialize};

use crate::committee::{Row, Tier};
use crate::features::{Clue, Inputs};
use crate::members::Member;
use crate::registry::{LAST_LABEL, Task};
use crate::{Learner, Options, OptionsError, Prediction};
use fresh::Fresh;
use interval::Interval;
use labels::Labels;
use lasting::Lasting;
pub use regimes::Regimes;
use rhythm::Rhythm;
use staleness::Staleness;
use verdict::Verdict;

/// The most labels that are kept while the gauge is still finding their unit.
const EARLY_LABELS: usize = 8;
/// The members rest while an overdue label's age is within this many steps. By then they have every held label.
const REST: std::ops::Range<u64> = 200..700;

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
    /// It sits with the last label.
    rhythm: Option<Rhythm>,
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
        let entries = options.entries(Task::Regression)?;
        let portion = options.portion(Tier::<Member>::appetite(&entries));
        Ok(Self {
            step: 0,
            inputs: Inputs::default(),
            labels: Labels::default(),
            early: Vec::new(),
            lasting: Lasting::new(&entries, portion, options.seed),
            fresh: Fresh::new(&entries, portion, options.seed),
            rhythm: entries.iter().any(|entry| entry.name == LAST_LABEL).then(Rhythm::default),
            staleness: Staleness::default(),
            lasting_interval: Interval::default(),
            fresh_interval: Interval::default(),
        })
    }

    /// Predicts the next step as [`Learner::predict`] does, and moves on to it. If its label ever comes,
    /// give it to [`Self::settle`] with the ticket.
    pub fn issue(&mut self, inputs: &[f64]) -> (Prediction, Ticket) {
        self.inputs.widen(inputs.len());
        let space = &mut Row::default();
        let ticket = self.draft(inputs, space);
        if let Some(verdict) = &ticket.verdict {
            if verdict.correction.is_some() {
                self.staleness.correction = verdict.answer - verdict.lasting.value;
            }
            if verdict.correction.is_none() && REST.contains(&verdict.age) {
                self.lasting.rest();
            }
            if let Some(lines) = &mut self.lasting.extrapolation {
                lines.watch(self.step, &ticket.features, verdict.correction.is_none(), space);
            }
        }
        let arrivals = self.inputs.advance(inputs, &ticket.features);
        if !arrivals.is_empty() {
            self.lasting.offer(&arrivals);
            self.fresh.tier.offer(&arrivals);
        }
        self.step += 1;
        self.lasting.release(self.step, self.inputs.features_len(), &self.labels, space);
        (self.prediction(&ticket), ticket)
    }

    /// Learns the `label` of an earlier step, however late. One that is not finite is ignored.
    pub fn settle(&mut self, ticket: Ticket, label: f64) {
        if !label.is_finite() {
            return;
        }
        let before = self.labels.latest.map(|(step, _)| step);
        match self.labels.note(ticket.step, label) {
            Some(place) => self.teach(ticket, place, before),
            None if self.early.len() < EARLY_LABELS => self.early.push((ticket, label)),
            None => {}
        }
        if self.labels.gauge.unit().is_some() {
            for (ticket, label) in std::mem::take(&mut self.early) {
                let place = self.labels.gauge.place(label).unwrap_or_default();
                self.labels.reach(place);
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
            + self.rhythm.as_ref().map_or(0, Rhythm::footprint)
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

    fn prediction(&self, ticket: &Ticket) -> Prediction {
        match &ticket.verdict {
            Some(verdict) => self.labels.prediction(verdict.answer, verdict.width.half),
            None => self.labels.first_guess(),
        }
    }

    /// Gives feedback to everyone who had a say in `ticket`. `before` is the latest step labelled until now.
    fn teach(&mut self, mut ticket: Ticket, label: f32, before: Option<u64>) {
        ticket.features.resize(self.inputs.features_len(), 0.0);
        let space = &mut Row::default();
        let (mut lasting, mut answer) = (label, label);
        if let Some(verdict) = &ticket.verdict {
            (lasting, answer) = (verdict.lasting.value, verdict.answer);
            if let Some(before) = before.filter(|&before| before < ticket.step) {
                self.staleness.pace(verdict.age, ticket.step - before);
            }
            let pending = self.staleness.labels_in(self.step - ticket.step);
            self.lasting.judge(&verdict.lasting, label);
            self.lasting_interval.learn(&verdict.lasting_width, label - lasting, pending);
            if let Some(correction) = &verdict.correction {
                self.fresh.learn(correction, &ticket.features, label, space);
                self.fresh_interval.learn(&verdict.width, label - answer, pending);
                self.staleness.learn(answer - lasting, label - lasting);
            }
        } else {
            // Nothing was said, so there is no error to refine.
            ticket.features[Clue::Blend as usize] = label;
        }
        if let Some(rhythm) = &mut self.rhythm {
            rhythm.learn(ticket.step, ticket.verdict.and_then(|verdict| verdict.echo), label - answer);
        }
        if before.is_none_or(|before| before < ticket.step) {
            self.fresh.follow(label, lasting, answer);
            self.inputs.labelled(&ticket.features);
        }
        self.lasting.held.hold(ticket.step, ticket.features, label);
        self.lasting.release(self.step, self.inputs.features_len(), &self.labels, space);
    }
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
