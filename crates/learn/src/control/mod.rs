//! Agents that act: the self-adaptive context learning pattern (Verstaevel et al., 2017).
//!
//! A [`Controller`] is a pair. Its *adaptation* mechanism, a committee of context agents and other members,
//! says what each action would earn and how well that is known. Its *exploitation* mechanism chooses an
//! action, and feeds the reward back. [`Amoeba`] is the same pair with the paper's own rules.
//!
//! ```
//! use sensemble_learn::control::{Actions, ControlOptions, Controller};
//!
//! let mut valve = Controller::new(Actions::within([0.0..=100.0]), &ControlOptions::default())?;
//! let mut misses = Vec::new();
//! for step in 0..3000 {
//!     let demand = 50.0 + 30.0 * (step as f64 * 0.37).sin();
//!     let (proposal, ticket) = valve.propose(&[demand]);
//!     let miss = (proposal.action.settings[0] - demand).abs();
//!     valve.settle(ticket, -miss);
//!     misses.push(miss);
//! }
//! assert!(misses[2000..].iter().sum::<f64>() / 1000.0 < 3.0);
//! # Ok::<(), sensemble_learn::control::ControlError>(())
//! ```

mod actions;
mod adaptation;
mod amoeba;
mod exploitation;
mod input;
mod landmarks;
mod options;
mod region;
mod search;

use sensemble_core::{Random, packed, simd::LANES};
use serde::{Deserialize, Serialize};

use crate::{models::Scratch, scaler::Scaler};
pub use actions::{Action, Actions, ControlError};
use adaptation::{Estimate, RewardModel};
pub use amoeba::Amoeba;
use exploitation::Policy;
use input::Input;
use landmarks::Query;
pub use options::ControlOptions;
pub use region::Region;
use search::Candidate;

/// Proposes an action for each context, takes its reward whenever that comes, and keeps learning.
///
/// It seeks the greatest reward of each action, and does not plan a sequence of them. It needs no scaling,
/// tuning or training phase, keeps to a memory budget, and never leaves the bounds of its [`Actions`].
///
/// The inputs of a context are known by their position. One that is not finite is missing, a longer context
/// brings new inputs, and a shorter one lacks its last. One that only ever rises, as a timestamp does, is
/// ignored: give the time of day instead.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Controller {
    actions: Actions,
    inputs: Vec<Input>,
    rewards: Scaler,
    /// The few rewards that came while the scaler was still finding their unit.
    early: Vec<(ControlTicket, f64)>,
    /// How many rewards it has learned, which is the clock that knowledge grows stale by.
    now: u64,
    models: Vec<RewardModel>,
    policy: Policy,
}

/// An action to take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    /// Always within the bounds.
    pub action: Action,
    /// The reward that it is expected to earn. NaN until a few are known.
    pub expected: f64,
    /// Whether it was chosen only for being the least known.
    pub scouting: bool,
}

/// A proposal's record, to be handed back with its reward.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ControlTicket {
    choice: usize,
    /// The settings, then the context.
    #[serde(with = "packed")]
    features: Vec<f32>,
    estimate: Estimate,
    /// Whether the action was proposed in order to earn.
    exploiting: bool,
}

impl Controller {
    /// A controller that knows nothing yet.
    pub fn new(actions: Actions, options: &ControlOptions) -> Result<Self, ControlError> {
        actions.check()?;
        let (given, settings) = (options.memory, actions.ranges.len());
        if given / actions.choices < ControlOptions::LEAST_MEMORY {
            let least = actions.choices.saturating_mul(ControlOptions::LEAST_MEMORY);
            return Err(ControlError::TooLittleMemory { least, given });
        }
        let mut random = Random::new(options.seed);
        let mut models: Vec<_> = (0..actions.choices)
            .map(|_| RewardModel::new(given / actions.choices, settings > 0, &mut random))
            .collect();
        models.iter_mut().for_each(|model| model.offer(0..settings));
        let (inputs, rewards, early, now) = Default::default();
        Ok(Self { actions, inputs, rewards, early, now, models, policy: Policy::new(settings, random) })
    }

    /// The action to take in `context`. If it is taken, give its reward to [`Self::settle`] with the ticket.
    pub fn propose(&mut self, context: &[f64]) -> (Proposal, ControlTicket) {
        let mut features = self.take_context(context);
        let query = Query { features: &features, scale: &self.scales(), now: self.now };
        let (chosen, scouting) = self.policy.decide(&self.models, query, self.rewards.unit().is_some());
        features[..self.actions.ranges.len()].copy_from_slice(&self.policy.in_force);
        let action = Action { choice: chosen.choice, settings: self.actions.settings(&features) };
        let Candidate { choice, estimate, .. } = chosen;
        let proposal = Proposal { action, expected: self.expectation(&estimate), scouting };
        (proposal, ControlTicket { choice, features, estimate, exploiting: !scouting })
    }

    /// Learns the `reward` of an earlier proposal, however late and in any order. One that is not finite is
    /// ignored, as is a ticket for a choice that this controller does not have.
    pub fn settle(&mut self, ticket: ControlTicket, reward: f64) {
        if !reward.is_finite() || ticket.choice >= self.models.len() {
            return;
        }
        let scaled = self.rewards.scale(reward);
        self.rewards.add(reward, scaled);
        if let Some(scaled) = scaled {
            return self.feed_back(ticket, scaled);
        }
        for (ticket, reward) in std::mem::take(&mut self.early).into_iter().chain([(ticket, reward)]) {
            match self.rewards.scale(reward) {
                Some(scaled) => self.feed_back(ticket, scaled),
                None => self.early.push((ticket, reward)),
            }
        }
    }

    /// Learns from an action that it did not propose: an operator's, a log's, or one that was overruled.
    pub fn observe(&mut self, context: &[f64], action: &Action, reward: f64) -> Result<(), ControlError> {
        self.policy.in_force = self.actions.scaled_settings(action)?;
        let features = self.take_context(context);
        let estimate = self.estimate(action.choice, &features);
        self.settle(ControlTicket { choice: action.choice, features, estimate, exploiting: false }, reward);
        Ok(())
    }

    /// The reward that `action` is expected to earn in `context`. Asking changes nothing.
    pub fn expect(&self, context: &[f64], action: &Action) -> Result<f64, ControlError> {
        let features = self.features(&self.actions.scaled_settings(action)?, context);
        Ok(self.expectation(&self.estimate(action.choice, &features)))
    }

    /// What it may do.
    pub fn actions(&self) -> &Actions {
        &self.actions
    }

    /// The bytes that it holds.
    pub fn footprint(&self) -> usize {
        let models: usize = self.models.iter().map(RewardModel::footprint).sum();
        size_of::<Self>() + size_of_val(&self.inputs[..]) + models + self.policy.aspiration.footprint()
    }

    /// Takes in `context`, and returns its features with the settings in force.
    fn take_context(&mut self, context: &[f64]) -> Vec<f32> {
        if context.len() > self.inputs.len() {
            let settings = self.actions.ranges.len();
            let new = settings + self.inputs.len()..settings + context.len();
            self.inputs.resize_with(context.len(), Input::default);
            self.models.iter_mut().for_each(|model| model.offer(new.clone()));
            self.policy.aspiration.offer(new);
        }
        let features = self.features(&self.policy.in_force, context);
        self.inputs.iter_mut().zip(context).for_each(|(input, &reading)| input.note(reading));
        features
    }

    /// The `settings`, then each input, scaled.
    fn features(&self, settings: &[f32], context: &[f64]) -> Vec<f32> {
        let readings = context.iter().copied().chain(std::iter::repeat(f64::NAN));
        let inputs = self.inputs.iter().zip(readings).map(|(input, reading)| input.scale(reading));
        settings.iter().copied().chain(inputs).collect()
    }

    /// See [`Query::scale`].
    fn scales(&self) -> [f32; LANES] {
        let mut scale = [1.0; LANES];
        for (scale, input) in scale[self.actions.ranges.len()..].iter_mut().zip(&self.inputs) {
            *scale = input.inverse_deviation();
        }
        scale
    }

    fn estimate(&self, choice: usize, features: &[f32]) -> Estimate {
        self.models[choice]
            .estimate(Query { features, scale: &self.scales(), now: self.now }, &mut Scratch::default())
    }

    fn expectation(&self, estimate: &Estimate) -> f64 {
        self.rewards.unscale(estimate.reward).clamp(f64::MIN, f64::MAX)
    }

    fn feed_back(&mut self, mut ticket: ControlTicket, reward: f32) {
        ticket.features.resize(self.actions.ranges.len() + self.inputs.len(), 0.0);
        self.now += 1;
        let query = Query { features: &ticket.features, scale: &self.scales(), now: self.now };
        let scratch = &mut Scratch::default();
        self.models[ticket.choice].learn(query, &ticket.estimate, reward, scratch);
        if ticket.exploiting {
            self.policy.update_aspiration(&ticket.features, reward, scratch);
        }
    }
}
