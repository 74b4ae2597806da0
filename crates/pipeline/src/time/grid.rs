//! Chooses the steps that readings are put on.

use std::borrow::Cow;
use std::collections::BTreeMap;

use sensemble_core::{Clock, Time};
use serde::{Deserialize, Serialize};

use super::Notation;
use crate::PipelineError;

/// A source's step is judged from this many of its first rows, which streaming can afford to keep.
pub const HEAD: usize = 512;

const SECOND: i64 = Clock::SECOND;
const STEPS: std::ops::RangeInclusive<i64> = 1..=3660 * Clock::DAY;

/// When one source gave readings.
#[derive(Clone, Copy, Debug)]
pub struct Stamps<'a> {
    /// Sorted.
    pub times: &'a [Time],
    /// How many channels were read at those times.
    pub channels: usize,
    /// Whether they only mark changes, so that a value holds until the next.
    pub held: bool,
}

impl<'a> Stamps<'a> {
    /// Those of a lone sensor.
    pub fn of(times: &'a [Time]) -> Self {
        Self { times, channels: 1, held: false }
    }
}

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
}

impl Grid {
    /// The grid for these sources: the `earlier` one, or one with the `given` step, as far as there are any.
    pub fn choose(
        sources: &[Stamps],
        notation: Notation,
        given: Option<i64>,
        earlier: Option<Self>,
    ) -> Result<Self, PipelineError> {
        if notation == Notation::Rows {
            return Ok(Self { step: 1, phase: 0, keeps_stamps: false, longest_gap: i64::MAX });
        }
        if given.is_some_and(|step| !STEPS.contains(&step)) {
            return Err(PipelineError::Step);
        }
        if let Some(earlier) = earlier.filter(|earlier| given.is_none_or(|step| step == earlier.step)) {
            return Ok(earlier);
        }
        let step = given.or_else(|| middle_step(sources)).unwrap_or(60 * SECOND);
        let on_step = sources
            .iter()
            .filter(|source| own_step(source.times).is_none_or(|own| own % step == 0) && !source.held);
        let mut phases: BTreeMap<i64, usize> = BTreeMap::new();
        on_step
            .flat_map(|source| head(source.times).iter().take(64))
            .for_each(|time| *phases.entry(time.rem_euclid(step)).or_default() += 1);
        let stamps: usize = phases.values().sum();
        let (common, count) = phases.into_iter().rev().max_by_key(|pair| pair.1).unwrap_or_default();
        let local_midnight = (-i64::from(notation.offset().seconds()) * SECOND).rem_euclid(step);
        let phase = if count * 3 > stamps && count >= stamps.min(2) { common } else { local_midnight };
        let longest_gap =
            if sources.iter().any(|source| source.held) { i64::MAX } else { step.saturating_mul(1000) };
        let mut grid = Self {
            step,
            phase,
            keeps_stamps: false,
            longest_gap: longest_gap.min(31 * Clock::DAY).max(step * 3),
        };
        if given.is_none() && !(SECOND..Clock::DAY * 23 / 24).contains(&step) && !grid.fits(sources) {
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

    /// The step that a reading belongs to: the one that begins up to `slack` after it, or else before it.
    #[inline]
    pub fn step_of(&self, time: Time, slack: i64) -> Time {
        if self.keeps_stamps {
            time
        } else {
            time + slack - (time + slack - self.phase).rem_euclid(self.step)
        }
    }

    /// The step of each of the sorted `times`. Borrowed if they are all on the grid already.
    pub fn steps_of<'a>(&self, times: &'a [Time], slack: i64) -> Cow<'a, [Time]> {
        let is_on_grid = |time| self.step_of(time, 0) == time;
        let follow = || times.windows(2).all(|pair| pair[1] - pair[0] == self.step || is_on_grid(pair[1]));
        if times.first().is_none_or(|&first| is_on_grid(first) && follow()) {
            return times.into();
        }
        times.iter().map(|&time| self.step_of(time, slack)).collect()
    }

    /// Readings about a step apart go to the nearest step, since their stamps only jitter.
    /// Denser ones are averaged into the step that begins before them.
    pub fn slack_at(&self, own_step: Option<i64>) -> i64 {
        let is_dense = own_step.is_some_and(|own| own < self.step / 4 * 3);
        if is_dense || self.step >= Clock::DAY { 0 } else { self.step / 2 }
    }

    /// The same for a source with these stamps.
    pub fn slack(&self, source: Stamps) -> i64 {
        if source.held { 0 } else { self.slack_at(own_step(source.times)) }
    }

    /// Whether the first stamps of every source are steps already.
    pub fn fits(&self, sources: &[Stamps]) -> bool {
        sources.iter().all(|source| matches!(self.steps_of(head(source.times), 0), Cow::Borrowed(_)))
    }
}

/// The step of the middle channel, so that neither one fast sensor nor one daily lab value decides.
pub fn middle_step(sources: &[Stamps]) -> Option<i64> {
    let votes = sources.iter().filter_map(|source| Some(vec![own_step(source.times)?; source.channels]));
    let mut steps: Vec<i64> = votes.flatten().collect();
    steps.sort_unstable();
    steps.get(steps.len().saturating_sub(1) / 2).copied()
}

/// The step at which a channel has readings, which for a sparse one is longer than its table's.
pub fn usual_step(times: &[Time], values: &[f64]) -> Option<i64> {
    let present = times.iter().zip(values).filter(|pair| !pair.1.is_nan()).map(|pair| *pair.0);
    own_step(&present.take(HEAD).collect::<Vec<_>>())
}

/// The step at which sorted `times` were meant to come.
pub fn own_step(times: &[Time]) -> Option<i64> {
    let gaps = gaps(head(times));
    let (&least, median) = (gaps.first()?, gaps[(gaps.len() - 1) / 2]);
    let count = |step: i64| gaps.iter().filter(|&&gap| gap == step).count();
    let is_round = (round_step(median) - median).abs() <= median / 30;
    if count(least) * 5 >= gaps.len()
        && (count(least) > 1 || !is_round)
        && gaps.iter().all(|gap| *gap == least || gap % least == 0)
    {
        return Some(least);
    }
    let near = gaps.iter().filter(|&&gap| (gap - median).abs() <= median / 10).count();
    Some(match near * 2 >= gaps.len() {
        true if !is_round && (count(median) * 3 >= gaps.len() || median < SECOND) => median,
        true => round_step(median),
        // Bursts of messages must not make the step tiny.
        false => round_step(median.max(gaps[(gaps.len() - 1) * 9 / 10] / 8)),
    })
}

fn head(times: &[Time]) -> &[Time] {
    &times[..times.len().min(HEAD)]
}

/// The distances between distinct consecutive times, from the least.
fn gaps(times: &[Time]) -> Vec<i64> {
    let mut gaps: Vec<i64> = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0).collect();
    gaps.sort_unstable();
    gaps
}

/// The nearest step that a person would choose.
fn round_step(gap: i64) -> i64 {
    let fractions = (0..6).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
    let sixtieths = [SECOND, 60 * SECOND]
        .into_iter()
        .flat_map(|unit| [1, 2, 3, 5, 10, 15, 20, 30].map(|count| count * unit));
    let hours = [1, 2, 3, 4, 6, 8, 12].map(|count| count * 3600 * SECOND);
    let days = ((gap + Clock::DAY / 2) / Clock::DAY).max(1) * Clock::DAY;
    let distance = |step: &i64| (*step as f64 / gap as f64).ln().abs();
    fractions
        .chain(sixtieths)
        .chain(hours)
        .chain([days])
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .unwrap_or(gap)
}
