//! Fills that could be true: what a channel's kind allows of its estimates, live and in hindsight.

use std::ops::Range;

use sensemble_core::Kind;
use serde::{Deserialize, Serialize};

use super::{
    CheckedChannel, Network,
    estimate::{Estimate, Profile, Shape},
};
use crate::{Block, Clock, Time};

/// A code with more values than this has its fills from the first so many.
const MOST_CODES: usize = 128;
/// It takes up to this many readings to show that a gauge is now read at another rate.
const VOTES: i8 = 8;

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    /// Anything.
    Free,
    /// The last reading stands.
    Held,
    /// One of its own values.
    Coded,
    /// Nothing or at least its smallest amount, and only if it is read at every step.
    Summed,
    /// Nothing across a restart.
    Counted,
}

impl Rule {
    /// The readings may show what the channel's first ones did not.
    fn of(kind: &Kind, profile: &Profile) -> Self {
        match kind {
            Kind::Setpoint => Self::Held,
            Kind::Code | Kind::Switch => Self::Coded,
            Kind::Amount => Self::Summed,
            _ if profile.shape == Shape::Counter => Self::Counted,
            _ if profile.is_discrete && profile.shape.is_linear() => Self::Coded,
            _ => Self::Free,
        }
    }
}

type Reading = (Time, f64);

/// What a channel's usable readings have shown of the values that it can take.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Admissible {
    last: Option<Reading>,
    codes: Vec<f64>,
    /// The smallest amount above zero.
    least: Option<f64>,
    /// How many more of the latest readings came straight after another than did not.
    adjacent: i8,
    /// The times on either side of the last restart, and a time at which it restarts every day.
    restart: Option<[Time; 2]>,
    daily_restart: Option<Time>,
}

impl Admissible {
    fn observe(&mut self, rule: Rule, (time, value): Reading, step: Time) {
        let (before, last) = self.last.replace((time, value)).unwrap_or((time, value));
        match rule {
            Rule::Coded if self.codes.len() < MOST_CODES && !self.codes.contains(&value) => {
                self.codes.push(value)
            }
            Rule::Summed => {
                let vote = if (1..=step).contains(&time.saturating_sub(before)) { 1 } else { -1 };
                self.adjacent = self.adjacent.saturating_add(vote).clamp(-VOTES, VOTES);
                if value > 0.0 {
                    self.least = Some(self.least.map_or(value, |least| least.min(value)));
                }
            }
            Rule::Counted if value < 0.5 * last && time.saturating_sub(before) < Clock::DAY => {
                let earlier = self.restart.replace([before, time]);
                let recurs =
                    |[from, to]: [Time; 2]| comes_daily(to, before, time) || comes_daily(time, from, to);
                if earlier.is_some_and(recurs) {
                    self.daily_restart = Some(time);
                }
            }
            _ => {}
        }
    }

    /// The nearest estimate that the rule allows. `next` is the reading after it, if that is known.
    fn amend(&self, rule: Rule, time: Time, estimate: Estimate, next: Option<Reading>) -> Estimate {
        let Estimate { value, below, above } = estimate;
        let (low, high) = (value - f64::from(below), value + f64::from(above));
        let [before, after] = [self.last, next].map(|end| end.map_or(f64::NAN, |end| end.1));
        match rule {
            Rule::Held if self.last.is_none() => Estimate::within(after, low, high),
            Rule::Held => Estimate::within(before, low.min(after), high.max(after)),
            Rule::Coded if !value.is_nan() => {
                // Between two codes there need be no third.
                let (ends, is_between) = ([before, after], (value - before) * (value - after) < 0.0);
                let value = nearest(if is_between { &ends } else { &self.codes }, value);
                Estimate::within(value, nearest(&self.codes, low), nearest(&self.codes, high))
            }
            // Each reading of a slower gauge holds what fell in the steps between.
            Rule::Summed if self.adjacent < 0 => Estimate::NONE,
            Rule::Summed if self.least.is_some_and(|least| value.abs() < 0.5 * least) => {
                Estimate::within(0.0, low, high)
            }
            Rule::Counted => {
                let restarts = |(due, (since, _))| comes_daily(due, since, next.map_or(time, |next| next.0));
                if self.daily_restart.zip(self.last).is_some_and(restarts) {
                    Estimate::NONE
                } else {
                    estimate
                }
            }
            _ => estimate,
        }
    }

    /// The nearest reading, or no amount, with an interval as wide as the channel's range.
    fn guess(&self, rule: Rule, profile: &Profile, next: Option<Reading>) -> Estimate {
        let (nearest, [low, high]) = (self.last.or(next).map_or(f64::NAN, |end| end.1), profile.range);
        match rule {
            _ if profile.shape == Shape::Direction => Estimate::within(
                nearest,
                nearest - 0.5 * profile.circle.turn,
                nearest + 0.5 * profile.circle.turn,
            ),
            _ if profile.shape == Shape::Unknown => Estimate::within(nearest, nearest, nearest),
            Rule::Summed => Estimate::within(0.0, low.max(0.0), high),
            _ => Estimate::within(nearest, low, high),
        }
    }

    /// Amends the estimates of `rows`, and learns from their readings.
    fn follow(&mut self, column: Column, rows: Range<usize>, out: &mut CheckedChannel) {
        let (rule, mut ahead) = (column.rule, 0);
        for row in rows.clone() {
            let usable =
                |row: usize| out.flags[row].is_usable().then(|| (column.times[row], column.readings[row]));
            if column.looks_ahead && ahead <= row {
                ahead = (row + 1..rows.end).find(|&row| usable(row).is_some()).unwrap_or(rows.end);
            }
            let (reading, next) =
                (usable(row), (row < ahead && ahead < rows.end).then(|| usable(ahead)).flatten());
            let estimate = self.amend(rule, column.times[row], Estimate::read(out, row), next);
            let must_guess = column.fills_all && reading.is_none() && estimate.value.is_nan();
            if must_guess { self.guess(rule, column.profile, next) } else { estimate }.write(out, row);
            if let Some(reading) = reading {
                self.observe(rule, reading, column.step);
            }
        }
    }

    pub fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.codes[..])
    }
}

/// One channel's readings.
#[derive(Clone, Copy)]
struct Column<'a> {
    times: &'a [Time],
    readings: &'a [f64],
    rule: Rule,
    profile: &'a Profile,
    step: Time,
    looks_ahead: bool,
    fills_all: bool,
}

/// Whether the time of day of `due` comes after `from`, and no later than `to`.
fn comes_daily(due: Time, from: Time, to: Time) -> bool {
    let wait = Clock::DAY - from.wrapping_sub(due).rem_euclid(Clock::DAY);
    wait <= to.saturating_sub(from)
}

fn nearest(codes: &[f64], value: f64) -> f64 {
    codes.iter().copied().min_by(|a, b| (a - value).abs().total_cmp(&(b - value).abs())).unwrap_or(f64::NAN)
}

impl Network {
    /// Whether to fill the gaps in which there is no skill too: with the nearest reading, and a wide interval.
    pub fn fill_all(&mut self, fills_all: bool) {
        self.fills_all = fills_all;
    }

    /// A channel's readings, unless its estimates need no amending.
    fn column<'a>(&'a self, channel: usize, times: &'a [Time], readings: &'a [f64]) -> Option<Column<'a>> {
        let (profile, fills_all) = (self.agents[channel].profile(), self.fills_all);
        let rule = Rule::of(&self.identities[channel].channel.kind, profile);
        let column =
            Column { times, readings, rule, profile, step: self.clock.step(), looks_ahead: false, fills_all };
        (rule != Rule::Free || fills_all).then_some(column)
    }

    /// Amends the live estimates of the `rows` that were just taken.
    pub(super) fn admit_live(&mut self, block: &Block, rows: Range<usize>, out: &mut [CheckedChannel]) {
        let mut all = std::mem::take(&mut self.admissible);
        for (channel, (admissible, out)) in all.iter_mut().zip(out).enumerate() {
            if let Some(column) = self.column(channel, block.times, block.columns[channel]) {
                admissible.follow(column, rows.clone(), out);
            }
        }
        self.admissible = all;
    }

    /// Amends one channel's estimates in hindsight, with all that the live pass has learned of it.
    pub(super) fn admit(&self, channel: usize, times: &[Time], readings: &[f64], out: &mut CheckedChannel) {
        if let Some(column) = self.column(channel, times, readings) {
            // A channel may have stood nearly still in the last window alone.
            let typed = &self.identities[channel].channel;
            let whole = Profile::of(readings, typed);
            let profile = if whole.shape == Shape::Unknown { column.profile } else { &whole };
            let rule = if column.rule == Rule::Coded { Rule::of(&typed.kind, profile) } else { column.rule };
            let mut admissible = Admissible { last: None, ..self.admissible[channel].clone() };
            admissible.follow(Column { rule, profile, looks_ahead: true, ..column }, 0..times.len(), out);
        }
    }
}
