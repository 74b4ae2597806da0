//! Local time, as a table of offsets, so that nothing below the pipeline needs a zone database.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{Clock, Time};

/// How far the local clock is ahead of UTC at any time. The default is UTC itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Calendar {
    /// Seconds east of UTC before the first change.
    pub offset: i32,
    /// Each change of the clocks, in order, with the offset from then on.
    pub changes: Vec<(Time, i32)>,
}

impl Calendar {
    /// What the local clock shows at `time`.
    #[inline]
    pub fn local(&self, time: Time) -> Time {
        let past = &self.changes[..self.changes.partition_point(|&(since, _)| since <= time)];
        let offset = past.last().map_or(self.offset, |&(_, offset)| offset);
        time.saturating_add(i64::from(offset) * Clock::SECOND)
    }

    /// Microseconds since local midnight, by the clock.
    #[inline]
    pub fn time_of_day(&self, time: Time) -> Time {
        self.local(time).rem_euclid(Clock::DAY)
    }

    /// Whether it is Saturday or Sunday.
    pub fn is_weekend(&self, time: Time) -> bool {
        // Day zero, 1 January 1970, was a Thursday.
        matches!(self.local(time).div_euclid(Clock::DAY).rem_euclid(7), 2 | 3)
    }
}
