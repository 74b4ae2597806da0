//! A committee that remembers its rows, and is rebuilt from them by experience replay when its revision changes.

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize, Serializer};

use super::memory::{Memory, Step};
use super::model::{Model, Pending, Record, Reply};
use super::{Sealed, Unsound, require, room};
use crate::{Classifier, Explanation, Learner, MOST_CLASSES, Options, OptionsError, Regressor, Task};

/// The most steps that are interpolated before a remembered one, to give it a history.
const LONGEST_BRIDGE: u64 = 64;
/// Trust is earned only by answers that were given after some labels. So where most steps are forgotten, a replayed
/// label waits for at most one in this many of those that remain.
const WAIT_SHARE: u64 = 16;
/// Enough for every member to learn a few.
const TRIAL_ROWS: usize = 64;

/// A [`Regressor`] or a [`Classifier`] whose saved state any later release can go on from.
///
/// A label is a number, or the number of a class.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "SavedCommittee")]
pub struct Committee {
    options: Options,
    rows: Memory,
    model: Model,
    /// What a rebuilt model says of the steps that had no label then. It stands in for their tickets' records.
    reissued: VecDeque<Pending>,
}

#[derive(Serialize, Deserialize)]
struct SavedCommittee<'a> {
    task: Task,
    options: Cow<'a, Options>,
    rows: Cow<'a, Memory>,
    weights: Sealed,
    reissued: Cow<'a, VecDeque<Pending>>,
}

impl Committee {
    /// A committee that knows nothing yet.
    pub fn new(task: Task, options: &Options) -> Result<Self, OptionsError> {
        let (rows, reissued) = Default::default();
        Ok(Self { model: Model::new(task, options)?, options: options.clone(), rows, reissued })
    }

    /// Whether it predicts numbers or classes.
    pub fn task(&self) -> Task {
        if self.regressor().is_some() { Task::Regression } else { Task::Classification }
    }

    /// Its model, in regression.
    pub fn regressor(&self) -> Option<&Regressor> {
        if let Model::Numbers(model) = &self.model { Some(model) } else { None }
    }

    /// Its model, in classification.
    pub fn classifier(&self) -> Option<&Classifier> {
        if let Model::Classes(model) = &self.model { Some(model) } else { None }
    }

    /// The most inputs that a row has had.
    pub fn width(&self) -> usize {
        self.rows.width().max(self.model.inputs().len())
    }

    /// Answers for the next step, and changes nothing.
    pub fn predict(&self, inputs: &[f64]) -> Reply {
        match &self.model {
            Model::Numbers(model) => Reply::Number(model.predict(inputs)),
            Model::Classes(model) => Reply::Class(model.predict(inputs)),
        }
    }

    /// Answers for the next step, and moves on to it.
    pub fn issue(&mut self, inputs: &[f64]) -> (Reply, Pending) {
        let (step, (reply, record)) = (self.rows.steps(), self.model.issue(inputs));
        self.rows.push(inputs, room(self.options.memory));
        self.reissued.pop_front_if(|oldest| oldest.step + (Memory::MOST_ROWS as u64) < step);
        (reply, Pending { step, record: Some(record) })
    }

    /// Learns the `label` of an earlier step. It ignores what is no label, and a ticket that it does not admit.
    pub fn settle(&mut self, mut ticket: Pending, label: f64) {
        if !self.is_label(label) || !self.admits(&ticket) {
            return;
        }
        self.renew(&mut ticket);
        let Some(record) = ticket.record else { return };
        let inputs = || self.model.inputs().readings(record.features());
        self.rows.label(ticket.step, label, inputs, room(self.options.memory));
        self.model.settle(record, label);
    }

    /// Whether it can learn `label`.
    pub fn is_label(&self, label: f64) -> bool {
        label.is_finite() && (self.regressor().is_some() || (0.0..MOST_CLASSES as f64).contains(&label))
    }

    /// Whether it could have issued `ticket`.
    pub fn admits(&self, ticket: &Pending) -> bool {
        ticket.step < self.rows.steps() && ticket.record.iter().all(|record| self.model.admits(record))
    }

    /// Gives the `tickets` from before a rebuild what the new model says of their steps, and expects no others.
    pub fn renew_all<'a>(&mut self, tickets: impl Iterator<Item = &'a mut Pending>) {
        tickets.for_each(|ticket| self.renew(ticket));
        self.reissued = VecDeque::new();
    }

    fn renew(&mut self, ticket: &mut Pending) {
        if ticket.record.is_none()
            && let Ok(place) = self.reissued.binary_search_by_key(&ticket.step, |reissued| reissued.step)
        {
            ticket.record = self.reissued[place].record.take();
        }
    }

    /// Where the answer of a `ticket` came from. None until it has had a few labels.
    pub fn explain(&self, ticket: &Pending) -> Option<Explanation> {
        match (&self.model, ticket.record.as_ref()?) {
            (Model::Numbers(model), Record::Number(ticket)) => model.explain(ticket),
            (Model::Classes(model), Record::Class(ticket)) => model.explain(ticket),
            _ => None,
        }
    }

    /// The bytes that it holds.
    pub fn footprint(&self) -> usize {
        let model =
            self.regressor().map(Regressor::footprint).or(self.classifier().map(Classifier::footprint));
        let ticket = size_of::<Pending>() + self.reissued.back().map_or(0, Pending::allocated);
        model.unwrap_or(0) + self.remembered_bytes() + self.reissued.len() * ticket
    }

    /// How many of those are remembered rows.
    pub fn remembered_bytes(&self) -> usize {
        self.rows.footprint()
    }

    /// Takes a new model through the remembered steps, with each label as late as it came.
    fn replay(&mut self) {
        let (model, mut due, mut last) = (&mut self.model, BTreeMap::new(), None);
        let deliver = |model: &mut Model, due: &mut BTreeMap<(u64, u64), (Record, f64)>, now: u64| {
            while let Some(first) = due.first_entry().filter(|first| first.key().0 <= now) {
                let (record, label) = first.remove();
                model.settle(record, label);
            }
        };
        let steps = self.rows.in_order();
        let is_whole = steps.len() as u64 == self.rows.steps();
        let longest_wait = if is_whole { self.rows.steps() } else { 1 + steps.len() as u64 / WAIT_SHARE };
        for step in steps {
            if let Some(last) = last.replace(step) {
                for number in (last.number + 1).max(step.number.saturating_sub(LONGEST_BRIDGE))..step.number {
                    deliver(model, &mut due, number);
                    model.issue(&between(last, step, number));
                }
            }
            deliver(model, &mut due, step.number);
            let record = model.issue(step.inputs).1;
            match step.label {
                Some((arrival, label)) => {
                    due.insert((arrival.min(step.number + longest_wait), step.number), (record, label));
                }
                None if self.rows.is_recent(step.number) => {
                    self.reissued.push_back(Pending { step: step.number, record: Some(record) });
                }
                None => {}
            }
        }
        deliver(model, &mut due, u64::MAX);
    }

    /// Asks the model about its last row. One with no rows is from a format that had no digest, so a copy learns too.
    fn try_out(&self) {
        if let Some(last) = self.rows.last() {
            self.predict(last.inputs);
        } else {
            let mut copy = self.model.clone();
            for _ in 0..TRIAL_ROWS {
                let record = copy.issue(&[]).1;
                copy.settle(record, 0.0);
            }
        }
    }
}

/// The inputs at the step `number`, on a straight line from `last` to `next`.
fn between(last: Step, next: Step, number: u64) -> Vec<f64> {
    let share = (number - last.number) as f64 / (next.number - last.number) as f64;
    last.inputs.iter().zip(next.inputs).map(|(last, next)| last + share * (next - last)).collect()
}

impl Serialize for Committee {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SavedCommittee {
            task: self.task(),
            options: Cow::Borrowed(&self.options),
            rows: Cow::Borrowed(&self.rows),
            weights: self.model.seal(),
            reissued: Cow::Borrowed(&self.reissued),
        }
        .serialize(serializer)
    }
}

impl TryFrom<SavedCommittee<'_>> for Committee {
    type Error = Unsound;

    fn try_from(saved: SavedCommittee) -> Result<Self, Unsound> {
        let mut loaded = Self::new(saved.task, &saved.options).map_err(Unsound::from_cause)?;
        loaded.rows = saved.rows.into_owned();
        loaded.rows.check(|label| loaded.is_label(label))?;
        match Model::open(saved.task, &saved.weights)? {
            Some(model) => {
                (loaded.model, loaded.reissued) = (model, saved.reissued.into_owned());
                let are_own = loaded.reissued.iter().all(|ticket| loaded.admits(ticket));
                require(are_own, "a pending step is not its committee's")?;
                loaded.try_out();
            }
            None => loaded.replay(),
        }
        Ok(loaded)
    }
}
