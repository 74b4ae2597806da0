//! What a user can choose about a controller, and what it refuses.

use std::ops::RangeInclusive;

use thiserror::Error;

use super::{Action, Actions};

/// How to make a [`Controller`](super::Controller).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ControlOptions {
    /// The bytes that it may grow to, apart from about 200 for each input and choice.
    pub memory: usize,
    /// Equal seeds give equal results.
    pub seed: u64,
}

impl ControlOptions {
    /// The smallest budget for each discrete choice. Half of it is for what does not grow with time.
    pub const LEAST_MEMORY: usize = 400_000;
}

impl Default for ControlOptions {
    fn default() -> Self {
        Self { memory: 128_000_000, seed: 0 }
    }
}

/// Why a controller cannot be made, or cannot learn from an action.
#[derive(Clone, Debug, Error, PartialEq)]
pub enum ControlError {
    /// [`Actions::choices`] is zero.
    #[error("there is no action to choose; give at least one choice")]
    NoChoice,
    /// A range that is backwards or not finite.
    #[error("{0:?} is no range of actions; give two finite bounds, the lower first")]
    BadRange(RangeInclusive<f64>),
    /// More than [`Actions::MOST_RANGES`].
    #[error("a controller takes at most {most} ranges, and was given {0}; share them among several", most = Actions::MOST_RANGES)]
    TooManyRanges(usize),
    /// A budget below [`ControlOptions::LEAST_MEMORY`] for each choice.
    #[error("these actions need at least {least} bytes of memory, and were given {given}")]
    TooLittleMemory {
        /// The smallest budget that would do.
        least: usize,
        /// The budget.
        given: usize,
    },
    /// An observed action that is not one of the controller's.
    #[error("{0:?} is not among {1:?}; observe only actions within the bounds")]
    OutOfBounds(Action, Actions),
}
