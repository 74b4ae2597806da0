//! What a controller may do.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use thiserror::Error;

/// A setting's range is `-EDGE..=EDGE` to the members, which gives even draws from it a variance of one.
pub(super) const EDGE: f32 = 1.732_050_8;

/// The actions to choose from: one of several choices, a value in each of several ranges, or both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Actions {
    /// How many discrete choices there are. Each is learned on its own.
    pub choices: usize,
    /// The bounds of each continuous setting.
    pub ranges: Vec<RangeInclusive<f64>>,
}

/// One of the [`Actions`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Action {
    /// Which choice, from zero.
    pub choice: usize,
    /// A value within each range.
    pub settings: Vec<f64>,
}

impl Actions {
    /// The most continuous settings. A search by sampling would be of little use over more.
    pub const MOST_RANGES: usize = 8;

    /// Discrete actions, numbered from zero.
    pub fn one_of(choices: usize) -> Self {
        Self { choices, ranges: Vec::new() }
    }

    /// Continuous actions.
    pub fn within(ranges: impl IntoIterator<Item = RangeInclusive<f64>>) -> Self {
        Self { choices: 1, ranges: ranges.into_iter().collect() }
    }

    /// Whether `action` is one of these.
    pub fn contains(&self, action: &Action) -> bool {
        action.choice < self.choices
            && action.settings.len() == self.ranges.len()
            && self.ranges.iter().zip(&action.settings).all(|(range, setting)| range.contains(setting))
    }

    pub(super) fn check(&self) -> Result<(), ControlError> {
        let is_bad = |range: &&RangeInclusive<f64>| {
            range.is_empty() || !range.start().is_finite() || !range.end().is_finite()
        };
        match self.ranges.iter().find(is_bad) {
            Some(range) => Err(ControlError::BadRange(range.clone())),
            None if self.choices == 0 => Err(ControlError::NoChoice),
            None if self.ranges.len() > Self::MOST_RANGES => {
                Err(ControlError::TooManyRanges(self.ranges.len()))
            }
            None => Ok(()),
        }
    }

    /// Where the members see the settings of `action`.
    pub(super) fn scaled_settings(&self, action: &Action) -> Result<Vec<f32>, ControlError> {
        if !self.contains(action) {
            return Err(ControlError::OutOfBounds(action.clone(), self.clone()));
        }
        let place = |(range, setting): (&RangeInclusive<f64>, &f64)| match halves(range) {
            (middle, half) if half > 0.0 => ((setting - middle) / half) as f32 * EDGE,
            _ => 0.0,
        };
        Ok(self.ranges.iter().zip(&action.settings).map(place).collect())
    }

    /// The settings at the first of `scaled`. Every proposal leaves through here, and is held to its bounds.
    pub(super) fn settings(&self, scaled: &[f32]) -> Vec<f64> {
        let setting = |(range, place): (&RangeInclusive<f64>, &f32)| {
            let (middle, half) = halves(range);
            (middle + half * f64::from(place / EDGE)).max(*range.start()).min(*range.end())
        };
        self.ranges.iter().zip(scaled).map(setting).collect()
    }
}

/// The middle of a range and half its width, neither of which can overflow.
fn halves(range: &RangeInclusive<f64>) -> (f64, f64) {
    (0.5 * range.start() + 0.5 * range.end(), 0.5 * range.end() - 0.5 * range.start())
}

/// Why a controller cannot be made, or cannot learn from an action.
#[derive(Clone, Debug, Error, PartialEq)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ControlError {
    #[error("there is no action to choose; give at least one choice")]
    NoChoice,
    #[error("{0:?} is no range of actions; give two finite bounds, the lower first")]
    BadRange(RangeInclusive<f64>),
    #[error("a controller takes at most {most} ranges, and was given {0}; share them among several", most = Actions::MOST_RANGES)]
    TooManyRanges(usize),
    #[error("these actions need at least {least} bytes of memory, and were given {given}")]
    TooLittleMemory { least: usize, given: usize },
    #[error("{0:?} is not among {1:?}; observe only actions within the bounds")]
    OutOfBounds(Action, Actions),
}
