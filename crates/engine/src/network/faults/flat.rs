//! Tells a stuck sensor from one that repeats a value for good reason.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Norms;
use crate::network::{
    Flag,
    estimate::{Profile, Shape},
};

/// How many equal readings in a row are ordinary for a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Habit {
    /// Within its range.
    moving: u32,
    /// At zero or at an end of its range, where sound sensors stay for long.
    resting: u32,
}

/// A run of equal readings. Missing ones neither end nor lengthen it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct FlatRun {
    pub value: f64,
    pub length: u32,
    /// The lowest and highest score that the witnesses expected meanwhile.
    pub expected: [f32; 2],
}

impl Habit {
    /// Nothing is unusual.
    pub const UNKNOWN: Self = Self { moving: u32::MAX / 16, resting: u32::MAX / 16 };

    /// The lengths of the longest runs but two, which may be the very faults we look for.
    pub fn of(readings: &[f64], profile: &Profile) -> Self {
        let mut longest = [[1; 3]; 2];
        let mut repeated = 0;
        for (_, run) in flat_runs(readings) {
            let longest = &mut longest[usize::from(profile.may_rest_at(run.value))];
            if run.length > longest[0] {
                longest[0] = run.length;
                longest.sort_unstable();
            }
            repeated += run.length as usize;
        }
        let varied = readings.iter().filter(|reading| !reading.is_nan()).count() - repeated;
        let known = profile.shape == Shape::Level && (varied >= 16 || longest[0][0] > 1);
        if known {
            Self { moving: longest[0][0], resting: longest[1][0].max(longest[0][0]) }
        } else {
            Self::UNKNOWN
        }
    }

    /// The length from which a run of this value deserves a closer look.
    #[inline(always)]
    pub fn limit(self, value: f64, profile: &Profile) -> u32 {
        if profile.may_rest_at(value) { 2 * self.resting + 48 } else { 2 * self.moving + 4 }
    }

    /// The verdict on a run, if it is stuck. `norms` are given where peers can say that the world moved.
    #[inline(always)]
    pub fn judge(self, run: &FlatRun, profile: &Profile, norms: Option<&Norms>) -> Option<Flag> {
        if run.length < 2 * self.moving + 4 || run.length < self.limit(run.value, profile) {
            return None;
        }
        let (rests, far_longer) = (profile.may_rest_at(run.value), run.length >= 4 * self.moving + 8);
        let Some(norms) = norms else {
            // The coarser a sensor, the longer it may by chance stay within one step.
            let endless =
                run.length as f32 >= (4 * self.moving + 8) as f32 * (1.0 + 4.0 * profile.resolution);
            return (endless && !rests).then_some(Flag::Suspect);
        };
        let ([lowest, highest], unit) = (run.expected, 2.0 * profile.resolution + 3.0 * norms.residual);
        if rests {
            // Only a move back into the range counts: beyond its end, a clipped sensor is right to stay put.
            // The move must be large too, as sound sensors reach their ends at different times.
            let score = profile.score(run.value);
            let inwards = if run.value < profile.range[0].midpoint(profile.range[1]) {
                highest - score
            } else {
                score - lowest
            };
            return (inwards.min(highest - lowest) > (1.5 * unit).max(1.0)).then_some(Flag::Suspect);
        }
        match (far_longer, (highest - lowest) / unit) {
            (true, 2.0..) => Some(Flag::Failed),
            (true, 0.5..) | (false, 1.5..) => Some(Flag::Suspect),
            _ => None,
        }
    }
}

/// The runs of two or more equal readings, with their rows.
pub fn flat_runs(readings: &[f64]) -> impl Iterator<Item = (Range<usize>, FlatRun)> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            // Most readings differ from the next, and are passed over at once.
            let start = from
                + readings.get(from..)?.windows(2).position(|pair| pair[0] == pair[1] || pair[1].is_nan())?;
            let value = readings[start];
            let (mut end, mut length) = (start + 1, 1);
            for (row, &reading) in readings.iter().enumerate().skip(end).take_while(|_| !value.is_nan()) {
                if reading == value {
                    (end, length) = (row + 1, length + 1);
                } else if !reading.is_nan() {
                    break;
                }
            }
            from = end;
            if length > 1 {
                return Some((start..end, FlatRun { value, length, expected: [0.0; 2] }));
            }
        }
    })
}
