//! The steps that readings are put on.

use std::borrow::Cow;
use std::collections::BTreeMap;

use sensemble_core::{Calendar, Clock, Time};
use serde::{Deserialize, Serialize};

use super::Notation;
use super::step::{LONGEST_GAP, Stamps, gaps, head, own_step, table_step};
use crate::PipelineError;

const SECOND: i64 = Clock::SECOND;
const HOUR: i64 = 3600 * SECOND;
const STEPS: std::ops::RangeInclusive<i64> = 1..=3660 * Clock::DAY;
/// The first stamps of each source, so many, vote on where in the hour or day the steps begin.
const PHASE_VOTES: usize = 64;

/// The times `phase + n * step`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// Microseconds from one step to the next.
    pub step: i64,
    phase: i64,
    /// The stamps are regular in a way that no fixed step is, as months are, and stay as they are.
    pub keeps_stamps: bool,
    /// A longer silence is jumped, so that a stray row cannot stretch the grid.
    pub longest_gap: i64,
    /// The times are those of the local clock, so a day in which it changes is an hour longer or shorter.
    #[serde(default)]
    is_local: bool,
    /// A step goes by its end, as in the source that gave the step.
    #[serde(default)]
    labels_end: bool,
}

impl Grid {
    const ROWS: Self = Self {
        step: 1,
        phase: 0,
        keeps_stamps: false,
        longest_gap: i64::MAX,
        is_local: false,
        labels_end: false,
    };

    /// The grid for these sources: the `earlier` one, or one with the `given` step, as far as there are any.
    pub fn choose(
        sources: &[Stamps],
        notation: Notation,
        calendar: &Calendar,
        given: Option<i64>,
        earlier: Option<Self>,
    ) -> Result<Self, PipelineError> {
        if notation == Notation::Rows {
            return Ok(Self::ROWS);
        }
        if given.is_some_and(|step| !STEPS.contains(&step)) {
            return Err(PipelineError::Step);
        }
        if let Some(earlier) = earlier.filter(|earlier| given.is_none_or(|step| step == earlier.step)) {
            return Ok(earlier);
        }
        let step = given.or_else(|| table_step(sources)).unwrap_or(60 * SECOND);
        let on_step =
            |source: &&Stamps| own_step(source.times).is_none_or(|own| own % step == 0) && !source.held;
        let on_step = Vec::from_iter(sources.iter().filter(on_step));
        let stamps = || on_step.iter().flat_map(|source| source.times.iter().take(PHASE_VOTES).copied());
        let phase = common_phase(stamps(), step);
        // Hourly stamps of a logger that ignores summer time stay where they are, and days are always local.
        let is_whole = step % Clock::DAY == 0 || (Clock::DAY % step == 0 && phase.is_none());
        let local_phase = common_phase(stamps().map(|time| calendar.local(time)), step);
        let is_local = step > HOUR && is_whole && *calendar != Calendar::default();
        let is_local =
            is_local && (phase.is_none() || local_phase.is_some_and(|phase| phase % Clock::DAY == 0));
        let first = sources.iter().find_map(|source| source.times.first()).map_or(0, |&first| first);
        let midnight = (first - calendar.local(first)).rem_euclid(step);
        let has_held = sources.iter().any(|source| source.held);
        let longest_gap = if has_held { i64::MAX } else { step.saturating_mul(LONGEST_GAP) };
        let mut grid = Self {
            step,
            phase: if is_local { local_phase.unwrap_or(0) } else { phase.unwrap_or(midnight) },
            keeps_stamps: false,
            longest_gap: longest_gap.min(31 * Clock::DAY).max(step * 3),
            is_local,
            labels_end: on_step.iter().any(|source| source.ends_interval),
        };
        let fits =
            |source: &Stamps| matches!(grid.steps_of(head(source.times), 0, calendar), Cow::Borrowed(_));
        if given.is_none() && !(SECOND..Clock::DAY - HOUR).contains(&step) && !sources.iter().all(fits) {
            let mut all: Vec<Time> = sources.iter().flat_map(|source| head(source.times)).copied().collect();
            all.sort_unstable();
            let gaps = gaps(&all);
            grid.keeps_stamps = gaps
                .first()
                .is_some_and(|&least| least >= gaps[gaps.len() / 2] / 10 * 9 && least >= step / 10 * 9);
        }
        Ok(grid)
    }

    /// Whether it could have been chosen here, which one from a message need not be.
    pub fn is_sound(&self) -> bool {
        STEPS.contains(&self.step) && (0..self.step).contains(&self.phase)
    }

    /// The length of its longest step.
    pub fn longest_step(&self) -> i64 {
        self.step + if self.is_local { HOUR } else { 0 }
    }

    #[inline]
    fn floor(&self, time: Time) -> Time {
        time - (time - self.phase).rem_euclid(self.step)
    }

    /// The step that a reading belongs to: the one that begins up to `slack` after it, or else before it.
    #[inline]
    pub fn step_of(&self, time: Time, slack: i64, calendar: &Calendar) -> Time {
        match () {
            () if self.keeps_stamps => time,
            () if self.is_local => moment(calendar, self.floor(calendar.local(time + slack))),
            () => self.floor(time + slack),
        }
    }

    /// The step that follows `step`.
    #[inline]
    pub fn after(&self, step: Time, calendar: &Calendar) -> Time {
        if self.is_local {
            moment(calendar, self.floor(calendar.local(step)) + self.step)
        } else {
            step + self.step
        }
    }

    /// The step of each of the sorted `times`. Borrowed if they are all on the grid already.
    pub fn steps_of<'a>(&self, times: &'a [Time], slack: i64, calendar: &Calendar) -> Cow<'a, [Time]> {
        let is_step = |time| self.step_of(time, slack, calendar) == time;
        let follows = |pair: &[Time]| (pair[1] - pair[0] == self.step && !self.is_local) || is_step(pair[1]);
        if times.first().is_none_or(|&first| is_step(first) && times.windows(2).all(follows)) {
            return times.into();
        }
        times.iter().map(|&time| self.step_of(time, slack, calendar)).collect()
    }

    /// Whether a source at `own_step` has several readings in a step.
    pub fn combines(&self, own_step: Option<i64>) -> bool {
        own_step.is_some_and(|own| own < self.step / 4 * 3)
    }

    /// Readings about a step apart go to the nearest step, since their stamps only jitter.
    /// Denser ones go into the step that begins before them.
    pub fn slack_at(&self, own_step: Option<i64>) -> i64 {
        if self.combines(own_step) || self.step >= Clock::DAY { 0 } else { self.step / 2 }
    }

    /// The same for a source with these stamps. One that ends an interval counts in the step that holds that interval.
    pub fn slack(&self, source: Stamps, own_step: Option<i64>) -> i64 {
        match source.ends_interval && self.combines(own_step) {
            _ if source.held => 0,
            true if self.labels_end => self.step - 1,
            true => -1,
            false => self.slack_at(own_step),
        }
    }
}

/// The remainder that more than a third of the `stamps` share.
fn common_phase(stamps: impl Iterator<Item = Time>, step: i64) -> Option<i64> {
    let mut votes: BTreeMap<i64, usize> = BTreeMap::new();
    stamps.for_each(|time| *votes.entry(time.rem_euclid(step)).or_default() += 1);
    let all: usize = votes.values().sum();
    let (phase, count) = votes.into_iter().rev().max_by_key(|pair| pair.1)?;
    (count * 3 > all && count >= all.min(2)).then_some(phase)
}

/// The first moment at which the local clock shows `local` or later.
pub(crate) fn moment(calendar: &Calendar, local: Time) -> Time {
    let settled = calendar.changes.partition_point(|&(since, _)| since < local - Clock::DAY);
    let (past, coming) = calendar.changes.split_at(settled);
    let at = |offset: i32| local - i64::from(offset) * SECOND;
    let mut moment = at(past.last().map_or(calendar.offset, |change| change.1));
    for &(since, offset) in coming {
        if moment < since {
            break;
        }
        moment = at(offset).max(since);
    }
    moment
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::Zone;

    #[test]
    fn local_steps_tile_time_across_every_change_of_the_clocks() {
        // Havana and São Paulo changed at midnight, and Lord Howe Island by half an hour.
        for name in
            ["Europe/Paris", "America/Havana", "America/Sao_Paulo", "Australia/Lord_Howe", "Asia/Kolkata"]
        {
            let calendar = Zone::named(name).unwrap().calendar();
            for step in [2 * HOUR, 6 * HOUR, Clock::DAY, 7 * Clock::DAY] {
                let grid =
                    Grid::choose(&[], Notation::Zoned { offset: 0 }, &calendar, Some(step), None).unwrap();
                let year_2017 = 17_167 * Clock::DAY;
                let mut start = grid.step_of(year_2017, 0, &calendar);
                while start < year_2017 + 365 * Clock::DAY {
                    let next = grid.after(start, &calendar);
                    assert!(next > start && (next - start - step).abs() <= HOUR, "{name} {start}");
                    assert!(calendar.local(start).rem_euclid(step) <= HOUR, "{name} {start}");
                    for time in [start, (start + next) / 2, next - 1] {
                        assert_eq!(grid.step_of(time, 0, &calendar), start, "{name} {step} {time}");
                    }
                    start = next;
                }
            }
        }
    }
}
