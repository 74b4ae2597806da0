//! The committee for classes.
//!
//! As for numbers, there is a *lasting* answer from the inputs alone, which the latest labels then correct.
//! Each age of the latest label has its own trust, so the correction fits the real delay, and is left out
//! at an age that has never been judged.

mod explain;
mod hearing;
mod novelty;
mod recent;

use sensemble_core::{packed, simd::Lanes, stats::RunningMean};
use serde::{Deserialize, Serialize};

use crate::committee::{Held, Pool, Row, Tier};
use crate::features::Inputs;
use crate::registry::{LAST_LABEL, Role, Task};
use crate::voters::Voter;
use crate::{Learner, MOST_CLASSES, Opinion, Options, OptionsError};
use hearing::{fresh_pool, lasting_pool};
use novelty::{Distances, Novelty};
use recent::Recent;

const PACE_MEMORY: f32 = 1000.0;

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
    lasting: Tier<Voter, Pool>,
    held: Held,
    /// A pool for each doubling of the latest label's age.
    fresh: Tier<Voter, Vec<Option<Pool>>>,
    recent: Recent,
    hears_labels: bool,
    /// The lasting answer of the step before.
    belief: Vec<f32>,
    /// The usual logarithm of how far the inputs move in a step.
    pace: RunningMean,
    novelty: Novelty,
}

/// A prediction's record, to be handed back with its label.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassTicket {
    step: u64,
    #[serde(with = "packed")]
    features: Vec<f32>,
    movement: f32,
    /// The lasting evidence for each class, then the fresh evidence for each.
    #[serde(with = "packed")]
    evidence: Vec<Lanes>,
    #[serde(with = "packed")]
    lasting: Vec<f32>,
    /// Which pool weighed the fresh evidence, and the class of the latest label then.
    pool: usize,
    last_class: usize,
    distances: Distances,
}

impl ClassTicket {
    fn lasting_evidence(&self) -> &[Lanes] {
        &self.evidence[..self.lasting.len()]
    }

    fn fresh_evidence(&self) -> &[Lanes] {
        &self.evidence[self.lasting.len()..]
    }

    /// The bytes that it holds.
    pub fn footprint(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.features[..])
            + size_of_val(&self.evidence[..])
            + size_of_val(&self.lasting[..])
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
        let entries = options.entries(Task::Classification)?;
        let portion = options.portion(Tier::<Voter>::appetite(&entries));
        Ok(Self {
            step: 0,
            inputs: Inputs::default(),
            lasting: Tier::new(&entries, Role::Answers, portion, options.seed, lasting_pool),
            held: Held::new(portion),
            fresh: Tier::new(&entries, Role::Corrects, portion, options.seed, |_| Vec::new()),
            recent: Recent::default(),
            hears_labels: entries.iter().any(|entry| entry.name == LAST_LABEL),
            belief: Vec::new(),
            pace: RunningMean::default(),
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
        let space = &mut Row::default();
        let (opinion, ticket) = self.draft(inputs, space);
        self.belief.clone_from(&ticket.lasting);
        self.pace.add(ticket.movement, PACE_MEMORY);
        let arrivals = self.inputs.advance(inputs, &ticket.features);
        if !arrivals.is_empty() {
            self.lasting.offer(&arrivals);
            self.fresh.offer(&arrivals);
        }
        self.step += 1;
        self.release(space);
        (opinion, ticket)
    }

    /// Learns the `class` of an earlier step, however late. One of [`MOST_CLASSES`] or more is ignored.
    pub fn settle(&mut self, mut ticket: ClassTicket, class: usize) {
        if class >= MOST_CLASSES {
            return;
        }
        let (space, work) = (&mut Row::default(), &mut [0.0; MOST_CLASSES]);
        // Nobody could have named a class that had not been seen.
        if class < ticket.lasting.len() && self.recent.has_seen(class) {
            self.lasting.trust.learn(ticket.lasting_evidence(), class, work);
            let pools = &mut self.fresh.trust;
            pools.resize(pools.len().max(ticket.pool + 1), None);
            pools[ticket.pool].get_or_insert_with(fresh_pool).learn(ticket.fresh_evidence(), class, work);
        }
        ticket.features.resize(self.inputs.features_len(), 0.0);
        self.fresh.teach(&ticket.features, class as f32, space);
        self.novelty.learn(&ticket.distances, &ticket.features);
        if self.recent.learn(ticket.step, class, ticket.last_class, &ticket.lasting) {
            self.inputs.labelled(&ticket.features);
        }
        self.held.hold(ticket.step, ticket.features, class as f32);
        self.release(space);
    }

    fn release(&mut self, space: &mut Row) {
        while let Some((features, label)) = self.held.release(self.step, self.inputs.features_len()) {
            self.lasting.teach(&features, label, space);
        }
    }

    /// The bytes that it holds.
    pub fn footprint(&self) -> usize {
        let pools: usize =
            self.fresh.trust.iter().flatten().chain([&self.lasting.trust]).map(Pool::footprint).sum();
        let seats = self.lasting.footprint() + self.fresh.footprint();
        size_of::<Self>()
            + self.inputs.footprint()
            + self.held.footprint()
            + self.recent.footprint()
            + self.novelty.footprint()
            + pools
            + seats
    }
}

impl Learner for Classifier {
    type Label = usize;
    type Answer = Opinion;

    fn predict(&self, inputs: &[f64]) -> Opinion {
        self.draft(inputs, &mut Row::default()).0
    }

    fn learn(&mut self, inputs: &[f64], class: usize) {
        let (_, ticket) = self.issue(inputs);
        self.settle(ticket, class);
    }
}
