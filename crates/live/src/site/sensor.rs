//! Deduplication: what is remembered of one channel's readings before they reach the engine.

use std::collections::VecDeque;

use sensemble::{Time, pipeline::sentinel::Sentinels};
use serde::{Deserialize, Serialize};

use super::on_change::OnChange;

/// The stamped readings kept to recognise a repeat by: at most this many, and fewer once their steps have closed.
const MOST_SEEN: usize = 1024;
const LEAST_SEEN: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sensor {
    /// The latest value as it was sent.
    pub last_value: Option<f64>,
    /// The usual time between its readings.
    pub own_step: Option<i64>,
    /// Readings whose step had closed, since the process began.
    #[serde(skip)]
    pub late: u64,
    last_time: Option<Time>,
    on_change: OnChange,
    /// The latest closed step in which it spoke, and its last word there.
    held: Option<(Time, f64)>,
    sentinels: Sentinels,
    /// Stamps with the bits of their values, in order of arrival.
    seen: VecDeque<(Time, u64)>,
    /// The greatest stamp that has been in `seen`, and the greatest that has left it.
    newest: Option<Time>,
    forgotten: Option<Time>,
}

impl Sensor {
    pub fn has_seen(&self, stamp: Time, value: f64) -> bool {
        Some(stamp) <= self.newest && self.seen.iter().rev().any(|&seen| seen == (stamp, value.to_bits()))
    }

    /// Whether a reading at `stamp` may have been taken and forgotten.
    pub fn is_beyond_recall(&self, stamp: Time) -> bool {
        Some(stamp) <= self.forgotten
    }

    /// Notes a reading that is taken for `time`, with the stamp that it bore.
    pub fn note(&mut self, time: Time, stamp: Option<Time>, value: f64) {
        self.last_value = Some(value);
        if let Some(gap) = self.last_time.map(|last| time - last).filter(|gap| *gap > 0) {
            // One outage or burst must not change how the channel's readings are put on steps.
            self.own_step = Some(self.own_step.map_or(gap, |own| own + (gap.min(2 * own + 8) - own) / 8));
        }
        self.last_time = self.last_time.max(Some(time));
        if let Some(stamp) = stamp {
            self.seen.push_back((stamp, value.to_bits()));
            self.newest = self.newest.max(Some(stamp));
            if self.seen.len() > MOST_SEEN {
                self.forget_one();
            }
        }
    }

    /// Learns whether it reports on change, from a reading that is about to be [noted](Self::note).
    pub fn note_change(&mut self, time: Time, value: f64, is_declared: bool) {
        if let Some((last_time, last_value)) = self.last_time.zip(self.last_value) {
            self.on_change.note(time - last_time, value - last_value, is_declared);
        }
    }

    /// Its reading for the step at `time`, given the mean and the last of those that were `heard` in it.
    pub fn reading_at(&mut self, time: Time, heard: Option<(f64, f64)>) -> f64 {
        if let Some((mean, last)) = heard {
            self.held = Some((time, last));
            return mean;
        }
        let held = self.held.filter(|&(since, _)| Some(time - since) <= self.on_change.patience);
        held.map_or(f64::NAN, |(_, value)| value)
    }

    /// Lets go of most readings before `closed`, as a repeat of one would be late anyway.
    pub fn forget_before(&mut self, closed: Time) {
        while self.seen.len() > LEAST_SEEN && self.seen[0].0 < closed {
            self.forget_one();
        }
    }

    fn forget_one(&mut self) {
        // A stamp from a clock that runs ahead must not bar the readings after the clock is mended.
        let stamp =
            self.seen.pop_front().map(|(stamp, _)| stamp).filter(|&stamp| Some(stamp) <= self.last_time);
        self.forgotten = self.forgotten.max(stamp);
    }

    /// `value`, or NaN if it is an error code such as -127.
    pub fn without_sentinel(&mut self, value: f64, is_direction: bool) -> f64 {
        let mut values = [value];
        self.sentinels.remove(&mut values, is_direction, |_| {});
        values[0]
    }
}
