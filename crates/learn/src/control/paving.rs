//! The contexts that pave the actions, to be looked at.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::{Action, Actions, ControlError, Controller};
use crate::committee::Row;
use crate::members::Member;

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
        let features = self.features(&self.actions.places(action)?, context);
        let seat = &self.advisers[action.choice].seats[0];
        let Member::Contexts(contexts) = &seat.member else {
            unreachable!("the contexts have the first seat")
        };
        let row = seat.row(&features, 0.0, &mut Row::default())[0];
        let holder = contexts.holders(&row).next().expect("there is a population");
        let (mut low, mut high) = (vec![f32::MIN; features.len()], vec![f32::MAX; features.len()]);
        for (lane, feature, zero) in seat.view() {
            (low[feature], high[feature]) = (holder.ranges[lane].0 + zero, holder.ranges[lane].1 + zero);
        }
        Ok(Region::between(&self.actions, &low, &high, self.rewards.reading(holder.proposal)))
    }
}
