//! Tells a stuck sensor from one that repeats a value for good reason.

use serde::{Deserialize, Serialize};

use super::Norms;
use crate::network::{
    Flag,
    estimate::{Profile, Shape},
};

/// How many equal readings in a row are ordinary for a channel.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Habit(u32);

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
    pub const UNKNOWN: Self = Self(u32::MAX / 16);

    /// The length of the longest runs but a few, which may be the very faults we look for.
    pub fn of(readings: &[f64], profile: &Profile) -> Self {
        let (mut longest, mut runs, mut value, mut length) = ([1; 3], 0, f64::NAN, 0);
        for &reading in readings.iter().filter(|reading| !reading.is_nan()) {
            let repeats = reading == value;
            if (length > longest[0]) & !repeats && !profile.may_rest_at(value) {
                longest[0] = length;
                longest.sort_unstable();
            }
            (runs, value, length) = (runs + u32::from(!repeats), reading, length * u32::from(repeats) + 1);
        }
        if profile.shape == Shape::Level && runs >= 16 { Self(longest[0]) } else { Self::UNKNOWN }
    }

    /// Whether a run this long deserves a closer look.
    #[inline(always)]
    pub fn is_exceeded_by(self, length: u32) -> bool {
        length >= 2 * self.0 + 4
    }

    /// The verdict on a run, if it is stuck. `norms` are given where peers can say that the world moved.
    pub fn judge(self, run: &FlatRun, profile: &Profile, norms: Option<&Norms>) -> Option<Flag> {
        if !self.is_exceeded_by(run.length) || profile.may_rest_at(run.value) {
            return None;
        }
        let far_longer = run.length >= 4 * self.0 + 8;
        let Some(norms) = norms else { return far_longer.then_some(Flag::Suspect) };
        let moved = (run.expected[1] - run.expected[0]) / (2.0 * profile.resolution + 3.0 * norms.residual);
        match (far_longer, moved) {
            (true, 2.0..) => Some(Flag::Failed),
            (true, 0.5..) | (false, 1.5..) => Some(Flag::Suspect),
            _ => None,
        }
    }
}
