//! A window of every channel's scores with no holes, ready for regressions.

use std::{f64::consts::TAU, ops::Range};

use crate::{Clock, Time};

/// A constant and two harmonics of the day.
pub const DAILY_TERMS: usize = 5;

/// The terms of the daily cycle at one moment. Without a clock that resolves days, only the constant is left.
pub fn daily_terms(clock: Clock, time: Time) -> [f32; DAILY_TERMS] {
    match clock {
        Clock::Micros { step } if step <= Clock::DAY / 4 => {
            let (sin, cos) =
                ((TAU * time.rem_euclid(Clock::DAY) as f64 / Clock::DAY as f64) as f32).sin_cos();
            [1.0, sin, cos, 2.0 * sin * cos, cos * cos - sin * sin]
        }
        _ => [1.0, 0.0, 0.0, 0.0, 0.0],
    }
}

/// The stretches of NaN in `values`.
pub fn gaps<T: Copy + Into<f64>>(values: &[T]) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + values[from..].iter().position(|&v| v.into().is_nan())?;
        from = start + values[start..].iter().take_while(|&&v| v.into().is_nan()).count();
        Some(start..from)
    })
}

/// One channel's scores, with the first and last repeated so that it can be read one step early or late.
#[derive(Clone, Debug)]
pub struct Series(Vec<f32>);

impl Series {
    /// Bridges each stretch of NaN with a straight line.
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

    /// For each step, the score `shift` steps later, from -1 to 1.
    pub fn at(&self, shift: isize) -> &[f32] {
        &self.0[(1 + shift) as usize..][..self.0.len() - 2]
    }
}

/// All channels over the same steps.
pub struct Sheet {
    pub channels: Vec<Series>,
    /// The terms of the daily cycle, or just the constant when the window is too short to show one.
    pub daily: Vec<Vec<f32>>,
}

impl Sheet {
    pub fn new(clock: Clock, times: &[Time], channels: Vec<Series>) -> Self {
        let days = times.len() as i64 / (Clock::DAY / clock.step()).max(1);
        let cyclic = days >= 3 && daily_terms(clock, 0)[2] != 0.0;
        let terms: Vec<_> = times.iter().map(|&time| daily_terms(clock, time)).collect();
        let daily = (0..if cyclic { DAILY_TERMS } else { 1 }).map(|k| terms.iter().map(|t| t[k]).collect());
        Self { channels, daily: daily.collect() }
    }

    pub fn rows(&self) -> usize {
        self.daily[0].len()
    }
}
