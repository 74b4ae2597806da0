//! Tumbling windows with a watermark: the steps that are still open, and when each closes.

use std::collections::BTreeMap;

use sensemble::{
    Channel, Time,
    pipeline::{Aggregate, time::Grid},
};
use serde::{Deserialize, Serialize};

use crate::limits;

/// A reading on its way to a step.
#[derive(Clone, Copy, Debug)]
pub struct TimedReading {
    pub channel: usize,
    pub time: Time,
    pub value: f64,
    pub received: Time,
    pub timing: Timing,
}

/// What a reading's time says of the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timing {
    /// Nothing, as it is only the time of arrival: older readings may be queued behind it.
    Arrival,
    /// Readings much older than it have come by now.
    Stamp,
    /// Every earlier one has come.
    Ordered,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct OpenSteps {
    steps: BTreeMap<Time, Open>,
    /// The latest time that a stamp has vouched for.
    watermark: Option<Time>,
    /// Steps before this one are complete, however recent.
    complete: Option<Time>,
    /// Whether any channel is read several times a step, and so has readings up to the step's very end.
    has_dense: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Open {
    /// When it closes by the receiver's clock, if no later reading has closed it. A replay's waits for the
    /// rest of its row, however long that takes.
    due: Option<Time>,
    /// By channel, as far as the last that has a reading: their mean, and the last of them.
    means: Vec<Option<(Aggregate, f64)>>,
}

impl Open {
    /// Whether a sensor opened it, and not a replay.
    pub fn is_live(&self) -> bool {
        self.due.is_some()
    }

    /// The same with no readings.
    pub fn emptied(&self) -> Self {
        Self { means: Vec::new(), ..*self }
    }

    /// The mean and the last of a channel's readings.
    pub fn heard(&self, channel: usize) -> Option<(f64, f64)> {
        self.means.get(channel)?.as_ref().map(|(mean, last)| (mean.value(), *last))
    }
}

/// The grid, with how long its steps wait.
#[derive(Clone, Copy, Debug)]
pub struct Windowing {
    pub grid: Grid,
    pub lateness: i64,
}

impl OpenSteps {
    /// Adds `reading` to `step`, which it reached with this much `slack`.
    pub fn add(
        &mut self,
        step: Time,
        slack: i64,
        reading: TimedReading,
        channel: &Channel,
        windowing: Windowing,
    ) {
        self.has_dense |= slack == 0;
        let due = (reading.timing != Timing::Ordered)
            .then(|| reading.received + (step + self.wait(windowing) - reading.time));
        let open = self.steps.entry(step).or_insert_with(|| Open { due, means: Vec::new() });
        if open.means.len() <= reading.channel {
            open.means.resize(reading.channel + 1, None);
        }
        let (mean, last) =
            open.means[reading.channel].get_or_insert_with(|| (Aggregate::of(channel), f64::NAN));
        mean.add(reading.value, 1.0);
        *last = reading.value;
        match reading.timing {
            Timing::Arrival => {}
            // A clock that is a little fast must not make the others late.
            Timing::Stamp => self.watermark = self.watermark.max(Some(reading.time.min(reading.received))),
            Timing::Ordered => self.complete = self.complete.max(Some(step)),
        }
    }

    /// From a step's time to when it closes.
    fn wait(&self, Windowing { grid, lateness }: Windowing) -> i64 {
        grid.longest_step() - if self.has_dense { 0 } else { grid.slack_at(None) } + lateness
    }

    /// When, by the receiver's clock, the next step closes.
    pub fn due(&self) -> Option<Time> {
        self.steps.values().filter_map(|open| open.due).min()
    }

    /// Declares the steps that are due by `now` complete, with all before them, and says whether there are any.
    pub fn complete_by(&mut self, now: Time) -> bool {
        let last = self.steps.iter().rev().find(|(_, open)| open.due.unwrap_or(Time::MAX) <= now);
        self.complete = self.complete.max(last.map(|(step, _)| step + 1));
        last.is_some()
    }

    /// Takes out the oldest step, if it has closed.
    pub fn pop_closed(&mut self, channels: usize, windowing: Windowing) -> Option<(Time, Open)> {
        let (&step, _) = self.steps.first_key_value()?;
        let is_crowded = self.steps.len() * channels.max(8) > limits::OPEN_CELLS.max(4 * channels);
        let is_closed = Some(step) < self.complete || Some(step + self.wait(windowing)) <= self.watermark;
        (is_closed || is_crowded).then(|| self.steps.pop_first())?
    }

    /// Drops the steps up to `last`, which a run has learned from a file in the meantime.
    pub fn drop_learned(&mut self, last: Option<Time>) {
        self.steps.retain(|&step, _| Some(step) > last);
    }
}
