//! What goes into the engine: readings on a regular step.

use std::ops::Range;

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
    /// Microseconds in a day.
    pub const DAY: i64 = 86_400_000_000;

    /// The distance between two consecutive steps.
    pub fn step(self) -> i64 {
        match self {
            Self::Rows => 1,
            Self::Micros { step } => step,
        }
    }
}

/// Consecutive steps of every channel. How a stream is cut into blocks never changes a result.
#[derive(Clone, Debug)]
pub struct Block<'a> {
    /// Strictly increasing. They are usually one step apart, but may jump.
    pub times: &'a [Time],
    /// One column per channel, in the order the channels were added, each as long as `times`.
    /// NaN is a missing reading.
    pub columns: Vec<&'a [f64]>,
}

impl<'a> Block<'a> {
    /// The same channels over fewer steps.
    pub fn rows(&self, rows: Range<usize>) -> Block<'a> {
        let columns = self.columns.iter().map(|column| &column[rows.clone()]).collect();
        Block { times: &self.times[rows], columns }
    }
}
