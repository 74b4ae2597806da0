//! Why an engine refuses.

use sensemble_learn::{MOST_CLASSES, OptionsError};
use thiserror::Error;

use crate::Time;

/// Settings or readings that an engine cannot take.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum EngineError {
    /// A learner that does not exist.
    #[error(transparent)]
    Learner(OptionsError),
    /// The budget does not hold what has to be kept.
    #[error("the memory budget is too small for {what}; raise it to at least {} MB", needed.div_ceil(1_000_000))]
    Memory {
        /// What did not fit.
        what: String,
        /// A budget in which it would, in bytes.
        needed: usize,
    },
    /// A target's settings make no sense.
    #[error("the target '{0}' is given twice or has a negative label delay")]
    Target(String),
    /// A class target was given a label that is no class.
    #[error("'{0}' has more than {MOST_CLASSES} classes, or a label that is not the number of one")]
    Class(String),
    /// The block does not have one column per channel and one reading per step.
    #[error("a block needs {channels} columns of {steps} readings each")]
    Shape {
        /// The engine's channels.
        channels: usize,
        /// The block's steps.
        steps: usize,
    },
    /// A step is not later than the one before it.
    #[error("steps must come in order, but {time} follows {before}")]
    Order {
        /// The step.
        time: Time,
        /// The one before.
        before: Time,
    },
}
