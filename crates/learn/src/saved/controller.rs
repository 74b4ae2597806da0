//! A controller that remembers its trials, and is rebuilt from them by experience replay when its revision changes.

use std::borrow::Cow;

use sensemble_core::packed;
use serde::{Deserialize, Serialize, Serializer};

use super::ring::{Ring, Room};
use super::{CONTROLLER, Sealed, Unsound, require, room};
use crate::control::{Action, Actions, ControlError, ControlOptions, ControlTicket, Controller, Proposal};

const MOST_TRIALS: usize = 8192;

/// A [`Controller`] whose saved state any later release can go on from.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "SavedController")]
pub struct ReplayableController {
    options: ControlOptions,
    /// Each row is a reward, and then a trial: the choice, the settings and the context.
    trials: Ring,
    model: Controller,
}

#[derive(Serialize, Deserialize)]
struct SavedController<'a> {
    actions: Cow<'a, Actions>,
    options: Cow<'a, ControlOptions>,
    trials: Cow<'a, Ring>,
    weights: Sealed,
}

/// A proposal that waits for its reward, in a form that outlives the weights that made it.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "SavedAction")]
pub struct PendingAction {
    trial: Vec<f64>,
    /// None if it was made by another revision.
    record: Option<ControlTicket>,
}

#[derive(Serialize, Deserialize)]
struct SavedAction {
    #[serde(with = "packed")]
    trial: Vec<f64>,
    weights: Option<Sealed>,
}

fn trial(action: &Action, context: &[f64]) -> Vec<f64> {
    [&[action.choice as f64], &action.settings[..], context].concat()
}

impl ReplayableController {
    /// A controller that knows nothing yet.
    pub fn new(actions: Actions, options: &ControlOptions) -> Result<Self, ControlError> {
        Ok(Self {
            model: Controller::new(actions, options)?,
            options: options.clone(),
            trials: Ring::default(),
        })
    }

    /// What it has learned.
    pub fn model(&self) -> &Controller {
        &self.model
    }

    /// See [`Controller::propose`].
    pub fn propose(&mut self, context: &[f64]) -> (Proposal, PendingAction) {
        let (proposal, record) = self.model.propose(context);
        let trial = trial(&proposal.action, context);
        (proposal, PendingAction { trial, record: Some(record) })
    }

    /// See [`Controller::settle`].
    pub fn settle(&mut self, PendingAction { trial, record }: PendingAction, reward: f64) {
        let Some((action, context)) = parts(self.model.actions(), &trial) else {
            return record.into_iter().for_each(|record| self.model.settle(record, reward));
        };
        match record {
            Some(record) => self.model.settle(record, reward),
            None => _ = self.model.observe(context, &action, reward),
        }
        self.remember(&trial, reward);
    }

    /// See [`Controller::observe`].
    pub fn observe(&mut self, context: &[f64], action: &Action, reward: f64) -> Result<(), ControlError> {
        self.model.observe(context, action, reward)?;
        self.remember(&trial(action, context), reward);
        Ok(())
    }

    fn remember(&mut self, trial: &[f64], reward: f64) {
        if reward.is_finite() {
            self.trials.push(&[reward], trial, Room { rows: MOST_TRIALS, bytes: room(self.options.memory) });
        }
    }
}

/// The action and the context of a `trial`, if it is one of these `actions`.
fn parts<'a>(actions: &Actions, trial: &'a [f64]) -> Option<(Action, &'a [f64])> {
    let (&choice, rest) = trial.split_first()?;
    let (settings, context) = rest.split_at_checked(actions.ranges.len())?;
    let action = Action { choice: choice as usize, settings: settings.into() };
    actions.contains(&action).then_some((action, context))
}

impl Serialize for ReplayableController {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SavedController {
            actions: Cow::Borrowed(self.model.actions()),
            options: Cow::Borrowed(&self.options),
            trials: Cow::Borrowed(&self.trials),
            weights: Sealed::new(CONTROLLER, &self.model),
        }
        .serialize(serializer)
    }
}

impl TryFrom<SavedController<'_>> for ReplayableController {
    type Error = Unsound;

    fn try_from(
        SavedController { actions, options, trials, weights }: SavedController,
    ) -> Result<Self, Unsound> {
        let model = match weights.open::<Controller>(CONTROLLER)? {
            Some(model) => {
                require(*model.actions() == *actions, "its controller has other actions")?;
                let settings = Vec::from_iter(actions.ranges.iter().map(|range| *range.start()));
                for choice in 0..actions.choices {
                    model
                        .expect(&[], &Action { choice, settings: settings.clone() })
                        .map_err(Unsound::from_cause)?;
                }
                model
            }
            None => {
                let mut model = Controller::new((*actions).clone(), &options).map_err(Unsound::from_cause)?;
                for row in trials.rows() {
                    let (action, context) = parts(&actions, &row[1..])
                        .ok_or_else(|| Unsound::from_cause("a remembered trial is none of its actions"))?;
                    model.observe(context, &action, row[0]).map_err(Unsound::from_cause)?;
                }
                model
            }
        };
        Ok(Self { options: options.into_owned(), trials: trials.into_owned(), model })
    }
}

impl Serialize for PendingAction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let weights = self.record.as_ref().map(|record| Sealed::new(CONTROLLER, record));
        SavedAction { trial: self.trial.clone(), weights }.serialize(serializer)
    }
}

impl TryFrom<SavedAction> for PendingAction {
    type Error = Unsound;

    fn try_from(SavedAction { trial, weights }: SavedAction) -> Result<Self, Unsound> {
        Ok(Self { trial, record: weights.map_or(Ok(None), |weights| weights.open(CONTROLLER))? })
    }
}
