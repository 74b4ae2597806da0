//! The design matrix: a window of every channel's scores, with gaps interpolated, and harmonics of the day.

use std::{f64::consts::TAU, ops::Range};

use serde::{Deserialize, Serialize};

use crate::{Clock, Time};

/// A constant and two harmonics of the day.
pub const DAILY_TERMS: usize = 5;

pub fn daily_terms(time: Time) -> [f32; DAILY_TERMS] {
    let (sin, cos) = ((TAU * time.rem_euclid(Clock::DAY) as f64 / Clock::DAY as f64) as f32).sin_cos();
    [1.0, sin, cos, 2.0 * sin * cos, cos * cos - sin * sin]
}

/// The runs of NaN in `values`.
pub fn gaps<T: Copy + Into<f64>>(values: &[T]) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        // Whole blocks are tested without a branch per value.
        let complete = |block: &&[T; 32]| !block.iter().fold(false, |any, &v| any | v.into().is_nan());
        from += 32 * values[from..].as_chunks().0.iter().take_while(complete).count();
        let start = from + values[from..].iter().position(|&v| v.into().is_nan())?;
        from = start + values[start..].iter().take_while(|&&v| v.into().is_nan()).count();
        Some(start..from)
    })
}

/// One channel's scores, with the first and last repeated so that it can be read one step early or late.
#[derive(Clone, Debug)]
pub struct Series(Vec<f32>);

impl Series {
    /// Bridges each run of NaN with a straight line.
    pub fn bridging(scores: &[f32]) -> Self {
        let mut padded = [&[0.0], scores, &[0.0]].concat();
        for gap in gaps(scores) {
            let (before, after) =
                (gap.start.checked_sub(1).map(|row| scores[row]), scores.get(gap.end).copied());
            let (from, to) = (before.or(after).unwrap_or(0.0), after.or(before).unwrap_or(0.0));
            let slope = (to - from) / (gap.len() + 1) as f32;
            for (k, score) in padded[gap.start + 1..=gap.end].iter_mut().enumerate() {
                *score = from + slope * (k + 1) as f32;
            }
        }
        (padded[0], padded[scores.len() + 1]) = (padded[1], padded[scores.len()]);
        Self(padded)
    }

    /// Scores with no NaN that follow the score `before`. They cannot be read a step early.
    pub fn following(before: f32, scores: &[f32]) -> Self {
        Self([&[before], scores, &[0.0]].concat())
    }

    /// For each step, the score `shift` steps later, from -1 to 1.
    pub fn at(&self, shift: isize) -> &[f32] {
        &self.0[(1 + shift) as usize..][..self.0.len() - 2]
    }
}

/// One witness at one step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Term {
    pub witness: u32,
    /// -1 for the step before, 0 for the present one, 1 for the next.
    pub shift: i8,
    pub factor: f32,
}

/// All channels over the same steps.
pub struct DesignMatrix {
    pub channels: Vec<Series>,
    /// The terms of the daily cycle, or just the constant when the window is too short to show one.
    pub daily: Vec<Vec<f32>>,
    /// The steps in a day, or zero without a daily cycle.
    pub per_day: usize,
}

impl DesignMatrix {
    /// A matrix to fit to. It has a daily cycle if its steps resolve one and cover three.
    pub fn new(clock: Clock, times: &[Time], channels: Vec<Series>) -> Self {
        let per_day = if clock == Clock::Rows { 0 } else { Clock::DAY / clock.step().max(1) };
        let cyclic = per_day >= 4 && times.len() as i64 >= 3 * per_day;
        Self {
            per_day: if cyclic { per_day as usize } else { 0 },
            ..Self::with_cycle(cyclic, times, channels)
        }
    }

    pub fn with_cycle(cyclic: bool, times: &[Time], channels: Vec<Series>) -> Self {
        let mut daily = vec![vec![1.0; times.len()]];
        if cyclic {
            let terms: Vec<_> = times.iter().map(|&time| daily_terms(time)).collect();
            daily.extend((1..DAILY_TERMS).map(|k| terms.iter().map(|terms| terms[k]).collect()));
        }
        Self { channels, daily, per_day: 0 }
    }

    pub fn rows(&self) -> usize {
        self.daily[0].len()
    }

    pub fn column(&self, term: &Term) -> &[f32] {
        self.channels[term.witness as usize].at(term.shift.into())
    }
}
