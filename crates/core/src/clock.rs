//! Time, as an integer on a regular step.

use serde::{Deserialize, Serialize};

/// A moment, as the caller's [`Clock`] counts it.
pub type Time = i64;

/// What a [`Time`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Clock {
    /// Row numbers, for a table without time.
    Rows,
    /// Microseconds since 1970. A stamp with no zone counts as if it were UTC.
    Micros {
        /// Microseconds from one step to the next.
        step: i64,
    },
}

impl Clock {
    /// Microseconds in a second.
    pub const SECOND: i64 = 1_000_000;
    /// Microseconds in a day.
    pub const DAY: i64 = 86_400 * Self::SECOND;

    /// The distance between two consecutive steps.
    pub fn step(self) -> i64 {
        match self {
            Self::Rows => 1,
            Self::Micros { step } => step,
        }
    }
}
