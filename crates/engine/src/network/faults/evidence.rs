//! How much one step speaks for a fault. All sizes are scores, in which a channel's spread is one.

use sensemble_core::kernels;
use serde::{Deserialize, Serialize};

use crate::network::{
    estimate::{Profile, magnification},
    groups::Links,
};

/// The evidence, summed over steps, that makes an episode.
pub const ENOUGH: f32 = 24.0;
/// A sensor that keeps to a new offset or gain for this many steps has been recalibrated.
pub const SETTLING: usize = 512;
/// More wild readings in a row than this are no longer a spike.
pub const LONGEST_SPIKE: usize = 3;
/// An error of this many times its limit needs no further proof than close peers, and is no habit.
pub const GROSS: f32 = 20.0;
/// A jump of this many times the limit is one that few quantities can make.
pub const ABSURD: f32 = 500.0;
/// A score beyond this is kept out of the first fits, before anything has been checked.
pub const WILD: f32 = 5.0;

/// However precise a sensor is, an error this small against its spread is not worth an alarm.
const NEGLIGIBLE: f32 = 0.2;
/// The same where only other quantities show it.
const NEGLIGIBLE_TO_OTHERS: f32 = 1.0;

/// Who can judge a channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    /// Nobody: it is only held to its own habits.
    #[default]
    Alone,
    /// One close partner, who has nobody else either. Neither can be blamed.
    Paired,
    /// Only peers that are named for other quantities. How it relates to those may really change.
    Hinted,
    /// Peers that follow it loosely. They can raise a doubt.
    Watched,
    /// At least two close, independent peers. They can prove a reading wrong.
    Vouched,
}

impl Standing {
    /// `scores` are the channel's trusted ones: it takes a few dozen to know what is usual.
    pub fn of(links: &Links, channel: usize, scores: &[f32]) -> Self {
        if kernels::total(scores).1 < 48 {
            return Self::Alone;
        }
        let peers = links.peers(channel);
        let close =
            |least: f32| peers.iter().filter(|peer| !peer.distinct && peer.level.abs() >= least).count();
        let has_others = |peer: u32| {
            links
                .peers(peer as usize)
                .iter()
                .any(|p| p.other as usize != channel && !links.are_copies(channel, p.other as usize))
        };
        match peers[..] {
            [only] if close(0.9) == 1 && !has_others(only.other) => Self::Paired,
            [] | [_] if close(0.9) == 0 => Self::Alone,
            _ if close(0.0) == 0 => Self::Hinted,
            _ if close(0.85) >= 2 => Self::Vouched,
            _ => Self::Watched,
        }
    }
}

/// How far a sound channel is from what its witnesses expect.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Norms {
    /// The usual size of a residual.
    pub residual: f32,
    /// The usual change of the residual from step to step.
    pub step: f32,
    /// How many usual residuals it takes to doubt a reading: more, the fewer peers there are to ask.
    caution: f32,
    /// How much the peers' unrest counts: less, the more of it this channel's own fault would cause.
    heed: f32,
    /// The error that is not worth an alarm.
    negligible: f32,
    /// That of the channel's profile.
    bend: f32,
}

impl Norms {
    pub const UNKNOWN: Self =
        Self { residual: 1.0, step: 1.0, caution: 1.0, heed: 0.0, negligible: NEGLIGIBLE, bend: 0.0 };

    /// Means that count no value for much more than twice the mean, so that faults hardly move them.
    pub fn of(residuals: &[f32], peers: usize, standing: Standing, profile: &Profile) -> Self {
        let usual = |capped_mean: &dyn Fn(f32) -> f32| {
            let mean = (0..4).fold(1.0, |mean, _| capped_mean(2.5 * mean));
            if mean.is_nan() { 1.0 } else { mean.max(1e-4) }
        };
        let residual = usual(&|cap| kernels::mean_size(residuals, cap));
        let caution = 1.0 + 0.15 * 6usize.saturating_sub(peers) as f32;
        Self {
            residual,
            step: usual(&|cap| kernels::mean_change(residuals, 1, cap).0),
            caution,
            bend: profile.bend,
            negligible: if standing == Standing::Hinted { NEGLIGIBLE_TO_OTHERS } else { NEGLIGIBLE },
            heed: 0.16 * (peers.clamp(1, 6) - 1) as f32,
        }
    }

    /// The residual beyond which a step speaks for a fault.
    ///
    /// It grows with the peers' mean `unrest`, since what moves them all is the world, and where the
    /// `expected` score is so extreme that the regression has seen few like it.
    #[inline(always)]
    pub fn tolerance(&self, unrest: f32, expected: f32, residual: f32) -> f32 {
        self.widened(0.95 * self.caution * self.residual, unrest, expected, residual)
    }

    /// The same for the change of the residual.
    #[inline(always)]
    pub fn step_tolerance(&self, unrest: f32, expected: f32, residual: f32) -> f32 {
        self.widened(1.2 * self.step, unrest, expected, residual)
    }

    #[inline(always)]
    fn widened(&self, usual: f32, unrest: f32, expected: f32, residual: f32) -> f32 {
        let magnified = magnification(self.bend, expected + 0.5 * residual);
        usual * (1.0 + self.heed * (unrest - 1.0))
            + self.negligible * magnified
            + 0.2 * (expected.abs() - 3.0).max(0.0)
    }
}

/// How far off a peer is, from its residual in multiples of its usual one; NaN if it has none.
///
/// No single peer counts for much, and an absent one for a little more than usual.
#[inline(always)]
pub fn unrest(residual: f32) -> f32 {
    if residual.is_nan() { 2.0 } else { residual.abs().min(4.0) }
}

/// The evidence in an error of `ratio` tolerances. It is capped, so that no few steps can make an episode.
#[inline(always)]
pub fn support(ratio: f32) -> f32 {
    if ratio.is_nan() { 0.0 } else { (ratio - 1.0).clamp(-2.0, 2.0) }
}

/// The jump beyond which a reading is a spike, where jumps are usually of this size.
#[inline(always)]
pub fn spike_limit(usual: f32) -> f32 {
    0.6 + 5.0 * usual
}
