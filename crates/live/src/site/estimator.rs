//! Estimates a site's step from its first readings.

use sensemble::{
    Clock, Time,
    core::Calendar,
    pipeline::time::{Grid, Notation, Stamps},
};

use super::steps::TimedReading;

/// A channel shows its step once it has been heard at this many times.
const ENOUGH_TIMES: usize = 5;
/// Fast sensors are heard first, so slower ones are given this long to speak.
const LEAST_SPAN: i64 = 30 * Clock::SECOND;
/// After this long, one channel that has shown its step is enough.
const PATIENCE: i64 = 600 * Clock::SECOND;
const MOST_READINGS: usize = 100_000;

#[derive(Default)]
pub struct StepEstimator {
    pub readings: Vec<TimedReading>,
    /// Each channel's rising times.
    times: Vec<Vec<Time>>,
    /// The channels that have shown their step.
    shown: usize,
    span: i64,
}

impl StepEstimator {
    pub fn add(&mut self, reading: TimedReading) {
        self.times.resize(self.times.len().max(reading.channel + 1), Vec::new());
        let times = &mut self.times[reading.channel];
        if times.last().is_none_or(|&last| last < reading.time) {
            times.push(reading.time);
            self.shown += usize::from(times.len() == ENOUGH_TIMES);
            self.span = self.span.max(reading.time - times[0]);
        }
        self.readings.push(reading);
    }

    pub fn has_heard_enough(&self) -> bool {
        (2 * self.shown >= self.times.len() && self.span >= LEAST_SPAN)
            || self.readings.len() >= MOST_READINGS
    }

    /// When, by the receiver's clock, to make do with what has been heard.
    pub fn due(&self) -> Option<Time> {
        self.readings.first().filter(|_| self.shown > 0).map(|first| first.received + PATIENCE)
    }

    /// The grid that a file of these readings would get, in whole seconds. A `given` step counts from midnight.
    pub fn grid(&self, given: Option<i64>, calendar: &Calendar) -> Grid {
        let grid = |times: &[Vec<Time>], step| {
            let stamps = Vec::from_iter(times.iter().map(|times| Stamps::of(times)));
            Grid::choose(&stamps, Notation::Local, calendar, step, None)
                .expect("the site has checked its step")
        };
        let found = grid(&self.times, None);
        match given {
            None if found.step % Clock::SECOND == 0 && found.is_sound() && !found.keeps_stamps => found,
            None => grid(
                &[],
                Some(((found.step + Clock::SECOND / 2) / Clock::SECOND).clamp(1, 86_400) * Clock::SECOND),
            ),
            Some(step) => grid(&[], Some(step)),
        }
    }
}
