//! The committee for classes.
//!
//! As for numbers, there is a *base* answer from the inputs alone, which the latest labels then correct.
//! Each age of the latest label has its own trust, so the correction fits the real delay, and is left out
//! at an age that has never been judged.

mod evidence;
mod explain;
mod labels;
mod novelty;
mod predict;

use sensemble_core::{packed, simd::Lanes, stats::RunningMean};
use serde::{Deserialize, Serialize};

use crate::agents::classification::ClassAgent;
use crate::committee::{Layer, Pool, Role};
use crate::embargo::Embargo;
use crate::features::Inputs;
use crate::learner::{Learner, MOST_CLASSES, Opinion};
use crate::models::Scratch;
use crate::options::{Options, OptionsError};
use crate::registry::Task;
use evidence::{base_pool, update_pool};
use labels::LabelHistory;
use novelty::{Distances, Novelty};

const MOVEMENT_MEMORY: f32 = 1000.0;

/// Predicts a class from a row of inputs and the rows before it, with calibrated probabilities.
///
/// Rows are consecutive steps. Classes are numbered from zero, below [`MOST_CLASSES`], and may first appear at
/// any time. It needs no scaling, tuning or training phase, and keeps to a memory budget.
///
/// ```
/// use sensemble_learn::{Classifier, Learner};
///
/// let mut model = Classifier::default();
/// for step in 0..1000 {
///     let (flow, heat) = ((step as f64 * 0.7).sin(), (step as f64 * 1.9).cos());
///     model.learn(&[flow, heat], usize::from(flow > heat));
/// }
/// let (class, confidence) = model.predict(&[0.9, -0.5]).best().unwrap();
/// assert!(class == 1 && confidence > 0.9);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Classifier {
    step: u64,
    inputs: Inputs,
    base: Layer<ClassAgent, Pool>,
    embargo: Embargo,
    /// A pool for each doubling of the latest label's age.
    update: Layer<ClassAgent, Vec<Option<Pool>>>,
    recent: LabelHistory,
    has_last_label: bool,
    /// The base answer of the step before.
    previous: Vec<f32>,
    /// The usual logarithm of how far the inputs move in a step.
    usual_movement: RunningMean,
    novelty: Novelty,
}

/// A prediction's record, to be handed back with its label.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassTicket {
    step: u64,
    #[serde(with = "packed")]
    features: Vec<f32>,
    movement: f32,
    /// The base evidence for each class, then the update evidence for each.
    #[serde(with = "packed")]
    evidence: Vec<Lanes>,
    #[serde(with = "packed")]
    base: Vec<f32>,
    /// Which pool weighed the update evidence, and the class of the latest label then.
    pool: usize,
    last_class: usize,
    distances: Distances,
}

impl ClassTicket {
    pub(crate) fn features(&self) -> &[f32] {
        &self.features
    }

    fn base_evidence(&self) -> &[Lanes] {
        &self.evidence[..self.base.len()]
    }

    fn update_evidence(&self) -> &[Lanes] {
        &self.evidence[self.base.len()..]
    }

    /// The bytes that it holds.
    pub fn footprint(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.features[..])
            + size_of_val(&self.evidence[..])
            + size_of_val(&self.base[..])
    }
}

impl Default for Classifier {
    fn default() -> Self {
        Self::new(&Options::default()).expect("the default options are valid")
    }
}

impl Classifier {
    /// A classifier that knows nothing yet.
    pub fn new(options: &Options) -> Result<Self, OptionsError> {
        let spec = options.committee(Task::Classification, |entry| entry.classification)?;
        Ok(Self {
            step: 0,
            inputs: Inputs::default(),
            base: Layer::new(&spec, Role::Answers, base_pool),
            embargo: Embargo::new(spec.bytes_per_share),
            update: Layer::new(&spec, Role::Corrects, |_| Vec::new()),
            recent: LabelHistory::default(),
            has_last_label: spec.has_last_label,
            previous: Vec::new(),
            usual_movement: RunningMean::default(),
            novelty: Novelty::default(),
        })
    }

    /// One more than the highest class that it has been taught.
    pub fn classes(&self) -> usize {
        self.recent.classes()
    }

    /// Predicts the next step as [`Learner::predict`] does, and moves on to it. If its label ever comes,
    /// give it to [`Self::settle`] with the ticket.
    pub fn issue(&mut self, inputs: &[f64]) -> (Opinion, ClassTicket) {
        self.inputs.widen(inputs.len());
        let scratch = &mut Scratch::default();
        let (opinion, ticket) = self.evaluate(inputs, scratch);
        self.previous.clone_from(&ticket.base);
        self.usual_movement.add(ticket.movement, MOVEMENT_MEMORY);
        let new_inputs = self.inputs.advance(inputs, &ticket.features);
        if !new_inputs.is_empty() {
            self.base.offer(&new_inputs);
            self.update.offer(&new_inputs);
        }
        self.step += 1;
        self.release(scratch);
        (opinion, ticket)
    }

    /// Learns the `class` of an earlier step, however late. One of [`MOST_CLASSES`] or more is ignored.
    pub fn settle(&mut self, mut ticket: ClassTicket, class: usize) {
        if class >= MOST_CLASSES {
            return;
        }
        let (scratch, work) = (&mut Scratch::default(), &mut [0.0; MOST_CLASSES]);
        // Nobody could have named a class that had not been seen.
        if class < ticket.base.len() && self.recent.has_seen(class) {
            self.base.trust.learn(ticket.base_evidence(), class, work);
            let pools = &mut self.update.trust;
            pools.resize(pools.len().max(ticket.pool + 1), None);
            pools[ticket.pool].get_or_insert_with(update_pool).learn(ticket.update_evidence(), class, work);
        }
        ticket.features.resize(self.inputs.features_len(), 0.0);
        self.update.learn(&ticket.features, class as f32, scratch);
        self.novelty.learn(&ticket.distances, &ticket.features);
        if self.recent.learn(ticket.step, class, ticket.last_class, &ticket.base) {
            self.inputs.labelled(&ticket.features);
        }
        self.embargo.hold(ticket.step, ticket.features, class as f32);
        self.release(scratch);
    }

    pub(crate) fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// Whether it could have issued `ticket`.
    pub(crate) fn admits(&self, ticket: &ClassTicket) -> bool {
        ticket.step < self.step
            && self.inputs.could_give(&ticket.features)
            && ticket.base.len() <= self.classes()
            && ticket.evidence.len() == 2 * ticket.base.len()
            && ticket.last_class < self.classes().max(1)
            && ticket.pool <= self.step.ilog2() as usize
    }

    fn release(&mut self, scratch: &mut Scratch) {
        while let Some((features, label)) = self.embargo.release(self.step, self.inputs.features_len()) {
            self.base.learn(&features, label, scratch);
        }
    }

    /// The bytes that it holds.
    pub fn footprint(&self) -> usize {
        let pools: usize =
            self.update.trust.iter().flatten().chain([&self.base.trust]).map(Pool::footprint).sum();
        let members = self.base.footprint() + self.update.footprint();
        size_of::<Self>()
            + self.inputs.footprint()
            + self.embargo.footprint()
            + self.recent.footprint()
            + self.novelty.footprint()
            + pools
            + members
    }
}

impl Learner for Classifier {
    type Label = usize;
    type Answer = Opinion;

    fn predict(&self, inputs: &[f64]) -> Opinion {
        self.evaluate(inputs, &mut Scratch::default()).0
    }

    fn learn(&mut self, inputs: &[f64], class: usize) {
        let (_, ticket) = self.issue(inputs);
        self.settle(ticket, class);
    }
}
