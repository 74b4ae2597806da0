//! The contexts that pave the actions, to be looked at.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::Controller;
use super::actions::{Action, Actions, ControlError};
use crate::{agents::regression::NumberAgent, models::Scratch};

/// The settings at which one context agent is valid.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Region {
    /// Its range of each setting, cut off at the bounds of the actions.
    pub ranges: Vec<RangeInclusive<f64>>,
    /// The reward that it expects.
    pub reward: f64,
}

impl Region {
    /// The region between the places `low` and `high`.
    pub(super) fn between(actions: &Actions, low: &[f32], high: &[f32], reward: f64) -> Self {
        let ends = actions.settings(low).into_iter().zip(actions.settings(high));
        Self { ranges: ends.map(|(low, high)| low..=high).collect(), reward }
    }
}

impl Controller {
    /// The narrowest context agent that holds `action` in `context`, in the first of its populations.
    pub fn region(&self, context: &[f64], action: &Action) -> Result<Region, ControlError> {
        let features = self.features(&self.actions.scaled_settings(action)?, context);
        let member = &self.models[action.choice].members[0];
        let NumberAgent::Contexts(contexts) = &member.agent else {
            unreachable!("the contexts are the first member")
        };
        let row = member.row(&features, 0.0, &mut Scratch::default())[0];
        let active = contexts.active_contexts(&row).next().expect("there is a population");
        let (mut low, mut high) = (vec![f32::MIN; features.len()], vec![f32::MAX; features.len()]);
        for (column, feature, zero) in member.view() {
            (low[feature], high[feature]) = (active.ranges[column].0 + zero, active.ranges[column].1 + zero);
        }
        Ok(Region::between(&self.actions, &low, &high, self.rewards.unscale(active.proposal)))
    }
}
