//! The field book: what the user says of stretches of readings.

use std::collections::BTreeMap;

use sensemble_core::{Calendar, Clock, Time};
use serde::{Deserialize, Serialize};

use crate::time::{Notation, moment};

/// One row of `--notes`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// A name or a glob.
    pub channel: String,
    /// The first time that it covers; without one, all before the end.
    pub start: Option<When>,
    /// The last; without one, all from the start on.
    pub end: Option<When>,
    /// What it says.
    pub action: Action,
    /// Why.
    pub comment: String,
}

/// A time as it was written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum When {
    /// With a zone.
    Moment(Time),
    /// By the local clock.
    Local(Time),
    /// A row, or seconds since the recording began.
    Number(f64),
}

impl When {
    /// No record has more rows or seconds.
    pub const GREATEST_NUMBER: f64 = 1e12;
}

/// What a note says of its readings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// They are sound.
    Keep,
    /// They are bad.
    Remove,
    /// At the end they were this much too high, an error that grew evenly since the start.
    Calibrated(f64),
}

impl Note {
    /// Whether its times are of the kind that this `notation` writes.
    pub fn suits(&self, notation: Notation) -> bool {
        let has_dates = !matches!(notation, Notation::Rows | Notation::Elapsed);
        self.start.iter().chain(&self.end).all(|when| matches!(when, When::Number(_)) != has_dates)
    }

    /// Its first and last time.
    pub fn span(&self, clock: Clock, calendar: &Calendar) -> (Time, Time) {
        let time = |when: When| match when {
            When::Moment(time) => time,
            When::Local(local) => moment(calendar, local),
            When::Number(row) if clock == Clock::Rows => row as Time,
            When::Number(seconds) => (seconds * Clock::SECOND as f64).round() as Time,
        };
        (self.start.map_or(Time::MIN, time), self.end.map_or(Time::MAX, time))
    }
}

/// Verdicts on stretches of time, of which a later one displaces whatever it overlaps.
#[derive(Clone, Debug, Default)]
pub struct Verdicts(BTreeMap<Time, (Time, bool)>);

impl Verdicts {
    pub(crate) fn add(&mut self, start: Time, end: Time, is_sound: bool) {
        for (from, to, earlier) in Vec::from_iter(self.within(start, end)) {
            self.0.remove(&from);
            self.0.extend((from < start).then(|| (from, (start - 1, earlier))));
            self.0.extend((to > end).then(|| (end + 1, (to, earlier))));
        }
        self.0.insert(start, (end, is_sound));
    }

    /// Those that reach into `start..=end`, in order: the first and last time, and whether the readings are sound.
    pub fn within(&self, start: Time, end: Time) -> impl Iterator<Item = (Time, Time, bool)> {
        let from = self
            .0
            .range(..=start)
            .next_back()
            .filter(|entry| entry.1.0 >= start)
            .map_or(start, |entry| *entry.0);
        self.0.range(from..=end.max(from)).map(|(&from, &(to, is_sound))| (from, to, is_sound))
    }
}

#[cfg(test)]
mod tests {
    use sensemble_core::Random;

    use super::*;

    #[test]
    fn the_last_note_on_a_time_counts() {
        let mut random = Random::new(2);
        let (mut verdicts, mut painted) = (Verdicts::default(), [None; 200]);
        for _ in 0..60 {
            let start = random.below(180);
            let (end, is_sound) = (start + random.below(20), random.uniform() < 0.5);
            verdicts.add(start as Time, end as Time, is_sound);
            painted[start..=end].fill(Some(is_sound));
            for (time, said) in (0..).zip(painted) {
                assert_eq!(
                    Vec::from_iter(verdicts.within(time, time).map(|verdict| verdict.2)),
                    said.as_slice()
                );
            }
        }
    }
}
