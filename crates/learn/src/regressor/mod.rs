//! The learner for numbers.
//!
//! A prediction is an [`InputModel`] answer from the inputs, plus a [`BiasUpdate`] correction from the latest labels
//! that fades by [`BiasDecay`] when they stop coming, plus the errors that a [`SeasonalResidual`] brings back.

mod bias_update;
mod conformal;
mod decay;
mod explain;
mod extrapolation;
mod input_model;
mod labels;
mod predict;
mod regimes;
mod seasonal;
mod ticket;

use serde::{Deserialize, Serialize};

use crate::features::{Inputs, LabelFeature};
use crate::learner::{Learner, Prediction};
use crate::models::Scratch;
use crate::options::{Options, OptionsError};
use crate::registry::Task;
use bias_update::BiasUpdate;
use conformal::ConformalInterval;
use decay::BiasDecay;
use input_model::InputModel;
use labels::Labels;
pub use regimes::Regimes;
use seasonal::SeasonalResidual;
pub use ticket::Ticket;

/// The most labels that are kept while the scaler is still finding their unit.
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
    base: InputModel,
    update: BiasUpdate,
    /// Present if the last label was asked for.
    seasonal: Option<SeasonalResidual>,
    decay: BiasDecay,
    base_interval: ConformalInterval,
    update_interval: ConformalInterval,
}

impl Default for Regressor {
    fn default() -> Self {
        Self::new(&Options::default()).expect("the default options are valid")
    }
}

impl Regressor {
    /// A regressor that knows nothing yet.
    pub fn new(options: &Options) -> Result<Self, OptionsError> {
        let spec = options.committee(Task::Regression, |entry| entry.regression)?;
        Ok(Self {
            step: 0,
            inputs: Inputs::default(),
            labels: Labels::default(),
            early: Vec::new(),
            base: InputModel::new(&spec),
            update: BiasUpdate::new(&spec),
            seasonal: spec.has_last_label.then(SeasonalResidual::new),
            decay: BiasDecay::default(),
            base_interval: ConformalInterval::default(),
            update_interval: ConformalInterval::default(),
        })
    }

    /// Predicts the next step as [`Learner::predict`] does, and moves on to it. If its label ever comes,
    /// give it to [`Self::settle`] with the ticket.
    pub fn issue(&mut self, inputs: &[f64]) -> (Prediction, Ticket) {
        self.inputs.widen(inputs.len());
        let scratch = &mut Scratch::default();
        let ticket = self.evaluate(inputs, scratch);
        if let Some(breakdown) = &ticket.breakdown {
            if breakdown.correction.is_some() {
                self.decay.correction = breakdown.answer - breakdown.base.value;
            }
            if breakdown.correction.is_none() && REST.contains(&breakdown.age) {
                self.base.rest();
            }
            if let Some(lines) = &mut self.base.extrapolation {
                lines.watch(self.step, &ticket.features, breakdown.correction.is_none(), scratch);
            }
        }
        let new_inputs = self.inputs.advance(inputs, &ticket.features);
        if !new_inputs.is_empty() {
            self.base.offer(&new_inputs);
            self.update.layer.offer(&new_inputs);
        }
        self.step += 1;
        self.base.release(self.step, self.inputs.features_len(), &self.labels, scratch);
        (self.prediction(&ticket), ticket)
    }

    /// Learns the `label` of an earlier step, however late. One that is not finite is ignored.
    pub fn settle(&mut self, ticket: Ticket, label: f64) {
        if !label.is_finite() {
            return;
        }
        let before = self.labels.latest.map(|(step, _)| step);
        match self.labels.note(ticket.step, label) {
            Some(scaled) => self.feed_back(ticket, scaled, before),
            None if self.early.len() < EARLY_LABELS => self.early.push((ticket, label)),
            None => {}
        }
        if self.labels.scaler.unit().is_some() {
            for (ticket, label) in std::mem::take(&mut self.early) {
                let scaled = self.labels.scaler.scale(label).unwrap_or_default();
                self.labels.include(scaled);
                self.feed_back(ticket, scaled, None);
            }
        }
    }

    /// The bytes that it holds.
    pub fn footprint(&self) -> usize {
        let early: usize = self.early.iter().map(|(ticket, _)| ticket.footprint()).sum();
        size_of::<Self>()
            + self.inputs.footprint()
            + early
            + self.base.footprint()
            + self.update.layer.footprint()
            + self.seasonal.as_ref().map_or(0, SeasonalResidual::footprint)
    }

    pub(crate) fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// Whether it could have issued `ticket`.
    pub(crate) fn admits(&self, ticket: &Ticket) -> bool {
        ticket.step < self.step && self.inputs.could_give(&ticket.features)
    }

    /// Gives feedback to everyone who had a say in `ticket`. `before` is the latest step labelled until now.
    fn feed_back(&mut self, mut ticket: Ticket, label: f32, before: Option<u64>) {
        ticket.features.resize(self.inputs.features_len(), 0.0);
        let scratch = &mut Scratch::default();
        let (mut base, mut answer) = (label, label);
        if let Some(breakdown) = &ticket.breakdown {
            (base, answer) = (breakdown.base.value, breakdown.answer);
            if let Some(before) = before.filter(|&before| before < ticket.step) {
                self.decay.note_timing(breakdown.age, ticket.step - before);
            }
            let pending = self.decay.labels_in(self.step - ticket.step);
            self.base.learn_trust(&breakdown.base, label);
            self.base_interval.learn(&breakdown.base_width, label - base, pending);
            if let Some(correction) = &breakdown.correction {
                self.update.learn(correction, &ticket.features, label, scratch);
                self.update_interval.learn(&breakdown.width, label - answer, pending);
                self.decay.learn(answer - base, label - base);
            }
        } else {
            // Nothing was said, so there is no error to refine.
            ticket.features[LabelFeature::Blend as usize] = label;
        }
        if let Some(seasonal) = &mut self.seasonal {
            seasonal.learn(
                ticket.step,
                ticket.breakdown.and_then(|breakdown| breakdown.cycle),
                label - answer,
            );
        }
        if before.is_none_or(|before| before < ticket.step) {
            self.update.follow(label, base, answer);
            self.inputs.labelled(&ticket.features);
        }
        self.base.embargo.hold(ticket.step, ticket.features, label);
        self.base.release(self.step, self.inputs.features_len(), &self.labels, scratch);
    }
}

impl Learner for Regressor {
    type Label = f64;
    type Answer = Prediction;

    fn predict(&self, inputs: &[f64]) -> Prediction {
        self.prediction(&self.evaluate(inputs, &mut Scratch::default()))
    }

    fn learn(&mut self, inputs: &[f64], label: f64) {
        let (_, ticket) = self.issue(inputs);
        self.settle(ticket, label);
    }
}
