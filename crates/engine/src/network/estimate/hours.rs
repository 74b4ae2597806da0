//! The hours of the day at which a channel is never read, or always at rest, as a solar panel is at night.

use sensemble_core::kernels;
use serde::{Deserialize, Serialize};

use super::Profile;
use crate::{Clock, Time};

const HOURS: usize = 24;
const HOUR: Time = Clock::DAY / HOURS as Time;
/// An hour is unread if it has less than this share of the best one's readings.
const UNREAD: f32 = 0.05;
/// An hour is at rest if it has this many readings, and no more than this share of them are above the lowest.
const FEWEST_READINGS: f32 = 3.0;
const STRAYS: f32 = 0.02;

/// Sets of hours in UTC, since the sun keeps no summer time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Hours {
    unread: u32,
    at_rest: u32,
    /// The mean and variance of the scores at rest.
    rest: (f32, f32),
}

/// The hour of the day, as a set.
fn hour(time: Time) -> u32 {
    1 << (time.rem_euclid(Clock::DAY) / HOUR)
}

/// The hours that come `by` so many after those in a set.
fn later(hours: u32, by: usize) -> u32 {
    (hours << by | hours >> (HOURS - by)) & ((1 << HOURS) - 1)
}

impl Hours {
    pub const NONE: Self = Self { unread: 0, at_rest: 0, rest: (0.0, 0.0) };

    /// The pattern in a window of `scores`, with NaN where there is no reading.
    pub fn of(clock: Clock, times: &[Time], scores: &[f32], profile: &Profile) -> Self {
        let step = clock.step();
        let is_timed = clock != Clock::Rows && (60 * Clock::SECOND..=Clock::DAY / 4).contains(&step);
        let is_daylong = scores.len() as i64 >= Clock::DAY / step.max(1);
        let is_full = is_daylong && 10 * kernels::total(scores).1 > 9 * scores.len();
        if !is_timed || (is_full && profile.rest.is_none()) {
            return Self::NONE;
        }
        let lowest = profile.rest.unwrap_or(f32::MIN);
        let (mut counts, mut low, mut sums) = ([0.0f32; HOURS], [0.0f32; HOURS], [[0.0f32; 2]; HOURS]);
        for (&time, &score) in times.iter().zip(scores).filter(|(_, score)| !score.is_nan()) {
            let at = hour(time).ilog2() as usize;
            counts[at] += 1.0;
            if score <= lowest {
                (low[at], sums[at]) = (low[at] + 1.0, [sums[at][0] + score, sums[at][1] + score * score]);
            }
        }
        let set = |holds: &dyn Fn(usize) -> bool| {
            (0..HOURS).filter(|&at| holds(at)).fold(0, |set, at| set | 1 << at)
        };
        let most = counts.into_iter().fold(0.0, f32::max);
        let (read, unread) = (set(&|at| counts[at] > UNREAD * most), set(&|at| counts[at] <= UNREAD * most));
        let still = set(&|at| counts[at] >= FEWEST_READINGS && low[at] >= (1.0 - STRAYS) * counts[at]);
        // Dawn and dusk move with the seasons, so the hours next to them do not count.
        let at_rest = still & later(still | unread, 1) & later(still | unread, HOURS - 1);
        let total = |part: &dyn Fn(usize) -> f32| {
            (0..HOURS).filter(|at| at_rest >> at & 1 > 0).map(part).sum::<f32>()
        };
        let [mean, square] = [0, 1].map(|k| total(&|at| sums[at][k]) / total(&|at| low[at]).max(1.0));
        // A channel that is read every few hours is not switched off in between.
        let apart = (step / HOUR).max(1) as usize;
        let unread = if read & later(read, apart) == 0 { 0 } else { unread };
        // In the hour after those, it may not have woken yet.
        let unread = if step <= HOUR { unread | later(unread, 1) } else { unread };
        Self { unread, at_rest, rest: (mean, (square - mean * mean).max(0.0)) }
    }

    pub fn is_unread(&self, time: Time) -> bool {
        self.unread != 0 && self.unread & hour(time) != 0
    }

    /// The score at this time and its variance, if the channel always rests then.
    pub fn rest_at(&self, time: Time) -> Option<(f32, f32)> {
        (self.at_rest != 0 && self.at_rest & hour(time) != 0).then_some(self.rest)
    }
}
