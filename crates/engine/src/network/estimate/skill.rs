//! Skill: where a model's estimate is worth more than an empty cell.

use sensemble_core::kernels;
use serde::{Deserialize, Serialize};

use super::{NINETY_PERCENT, Profile, hours::Hours};
use crate::{Clock, Time};

/// A daily cycle and a level say what a channel does for this long. After that the season may have moved on.
const REACH: Time = 4 * Clock::DAY;
/// Witnesses can lead a fill further if they leave no more than this much of the changes over that time.
const LED: f32 = 0.8;
/// A regression informs if it leaves less than this much of the scores' size, less what luck could gain.
const INFORMED: f32 = 0.98;
/// It may then fill up to this many times the channel's variance: the variances of fills err on the high side.
const LENIENCE: f32 = 3.0;
/// A fill goes this far into hours at which the channel is never read.
const MARGIN: Time = 1800 * Clock::SECOND;
/// A relative that leaves less than this of the variance unknown overrules what the hour suggests.
const CLOSE: f32 = 0.2;
/// With more than this share of its witnesses absent, a regression has little to go by.
const BLIND: f32 = 0.9;

/// One step without a reading.
#[derive(Clone, Copy)]
pub struct Absence {
    pub time: Time,
    /// The steps to the nearest reading.
    pub distance: usize,
    /// The share of the witnesses' weight that is absent too.
    pub blind: f32,
    /// The share of the variance that the best relative who is present leaves unknown.
    pub unknown: f32,
}

/// What a window shows of how far a channel's model can be trusted.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Skill {
    step: Time,
    is_informed: bool,
    /// Whether it follows its witnesses from day to day, and not only round the clock.
    is_led: bool,
    hours: Hours,
}

impl Skill {
    pub const UNKNOWN: Self = Self { step: 0, is_informed: false, is_led: false, hours: Hours::NONE };

    /// From a window's `scores` and what the regression leaves of them.
    pub fn of(clock: Clock, times: &[Time], scores: &[f32], residuals: &[f32], profile: &Profile) -> Self {
        // On a step of a day or more there is no daily cycle to mistake for skill.
        let step = if clock == Clock::Rows || clock.step() >= Clock::DAY { 0 } else { clock.step().max(0) };
        let luck = 3.0 / (kernels::total(scores).1 as f32).sqrt();
        let size = |values| kernels::mean_size(values, f32::MAX);
        let lag = (REACH / step.max(1)).min(scores.len() as Time / 2) as usize;
        let change = |values| kernels::mean_change(values, lag, f32::MAX).0;
        Self {
            step,
            is_informed: size(residuals) < (INFORMED - luck) * size(scores),
            is_led: change(residuals) < LED * change(scores),
            hours: Hours::of(clock, times, scores, profile),
        }
    }

    /// The score and half-width that replace the model's estimate at an hour when the channel always rests.
    pub fn rest(&self, absence: Absence, score: f32, variance: f32) -> Option<(f32, f32)> {
        let (rest, scatter) = self.hours.rest_at(absence.time)?;
        let is_overruled = absence.unknown < CLOSE && score - rest > NINETY_PERCENT * variance.sqrt();
        (!is_overruled).then(|| (rest, NINETY_PERCENT * scatter.sqrt()))
    }

    /// Whether to fill with this `score`, which has this error `variance`.
    pub fn allows(&self, absence: Absence, score: f32, variance: f32, profile: &Profile) -> bool {
        let Absence { time, distance, blind, unknown } = absence;
        let (away, sees) = (self.step.saturating_mul(distance as Time), blind < BLIND);
        let is_lost = away > REACH && !(self.is_led && sees) || away > MARGIN && self.hours.is_unread(time);
        // The further the estimate is from the mean, the worse the mean would do.
        let beats_the_mean = profile.is_skilled(variance - score * score)
            || self.is_informed && sees && variance < LENIENCE * profile.variance;
        beats_the_mean && (unknown < CLOSE || !is_lost)
    }
}
