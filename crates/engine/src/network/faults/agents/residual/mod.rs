//! The residual test: Page's CUSUM of a channel's distance from what its peers expect.
//!
//! All sizes are scores, in which a channel's spread is one.

mod cusum;
mod jumps;
mod scan;

pub use cusum::Cusum;
pub use scan::Residuals;
use sensemble_core::kernels;
use serde::{Deserialize, Serialize};

use crate::network::{
    estimate::{Profile, magnification},
    faults::{Baseline, Evidence, POLICY, Test},
    groups::Links,
};

/// A score beyond this is kept out of the first fits, before anything has been checked.
pub const WILD: f32 = 5.0;
/// A score further out than this says no more, to a peer, than one at this distance.
pub const FAR: f32 = 8.0;
/// A regression has seen few scores beyond this, and is trusted less by this much for each one further out.
pub const FAMILIAR: f32 = 3.0;
const UNFAMILIAR_ERROR: f32 = 0.2;
/// It takes this many readings to know what is usual.
const FEWEST_READINGS: usize = 48;
/// With fewer peers than this, each one that is missing widens the tolerance, and makes their unrest count less.
const ENOUGH_PEERS: usize = 6;
const CAUTION_PER_PEER: f32 = 0.15;
const HEED_PER_PEER: f32 = 0.16;
/// The reference values of the CUSUM, in usual residuals and in their usual steps.
const REFERENCE: f32 = 0.95;
const STEP_REFERENCE: f32 = 1.2;
/// No value counts for more than this many means in a mean, and no step for more than this in a CUSUM.
const MEAN_CAP: f32 = 2.5;
const STEP_CAP: f32 = 2.0;
/// The most unrest that one peer shows, in its usual residuals, and that of an absent one.
const UNREST_CAP: f32 = 4.0;
const ABSENT_UNREST: f32 = 2.0;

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
    /// Whether other sensors of its own quantity follow it.
    pub fn has_peers(self) -> bool {
        !matches!(self, Self::Alone | Self::Hinted)
    }

    /// `scores` are the channel's trusted ones.
    pub fn of(links: &Links, channel: usize, scores: &[f32]) -> Self {
        if kernels::total(scores).1 < FEWEST_READINGS {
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
            [only] if close(POLICY.partner) == 1 && !has_others(only.other) => Self::Paired,
            [] | [_] if close(POLICY.partner) == 0 => Self::Alone,
            _ if close(0.0) == 0 => Self::Hinted,
            _ if close(POLICY.close) >= 2 => Self::Vouched,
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
        Self { residual: 1.0, step: 1.0, caution: 1.0, heed: 0.0, negligible: 1.0, bend: 0.0 };

    /// Winsorised means, which faults hardly move.
    pub fn of(residuals: &[f32], peers: usize, standing: Standing, profile: &Profile) -> Self {
        let usual = |capped_mean: &dyn Fn(f32) -> f32| {
            let mean = (0..4).fold(1.0, |mean, _| capped_mean(MEAN_CAP * mean));
            if mean.is_nan() { 1.0 } else { mean.max(1e-4) }
        };
        Self {
            residual: usual(&|cap| kernels::mean_size(residuals, cap)),
            step: usual(&|cap| kernels::mean_change(residuals, 1, cap).0),
            caution: 1.0 + CAUTION_PER_PEER * ENOUGH_PEERS.saturating_sub(peers) as f32,
            heed: HEED_PER_PEER * (peers.clamp(1, ENOUGH_PEERS) - 1) as f32,
            negligible: if standing == Standing::Hinted {
                POLICY.negligible_to_others
            } else {
                POLICY.negligible
            },
            bend: profile.bend,
        }
    }

    /// The residual beyond which a step speaks for a fault.
    ///
    /// It grows with the peers' mean `unrest`, since what moves them all is the world, and where the
    /// `expected` score is so extreme that the regression has seen few like it.
    #[inline(always)]
    pub fn tolerance(&self, unrest: f32, expected: f32, residual: f32) -> f32 {
        self.widened(REFERENCE * self.caution * self.residual, unrest, expected, residual)
    }

    /// The same for the change of the residual.
    #[inline(always)]
    pub fn step_tolerance(&self, unrest: f32, expected: f32, residual: f32) -> f32 {
        self.widened(STEP_REFERENCE * self.step, unrest, expected, residual)
    }

    #[inline(always)]
    fn widened(&self, usual: f32, unrest: f32, expected: f32, residual: f32) -> f32 {
        let magnified = magnification(self.bend, expected + 0.5 * residual);
        usual * (1.0 + self.heed * (unrest - 1.0))
            + self.negligible * magnified
            + UNFAMILIAR_ERROR * (expected.abs() - FAMILIAR).max(0.0)
    }
}

/// How far off a peer is, from its residual in multiples of its usual one; NaN if it has none.
#[inline(always)]
pub fn unrest(residual: f32) -> f32 {
    if residual.is_nan() { ABSENT_UNREST } else { residual.abs().min(UNREST_CAP) }
}

/// What an error of `ratio` tolerances adds to the CUSUM statistic. No few steps can make an episode.
#[inline(always)]
pub fn increment(ratio: f32) -> f32 {
    if ratio.is_nan() { 0.0 } else { (ratio - 1.0).clamp(-STEP_CAP, STEP_CAP) }
}

/// The jump of the residual beyond which a reading is a spike, where its steps are usually of this size.
#[inline(always)]
pub fn jump_limit(usual: f32) -> f32 {
    POLICY.least_jump + POLICY.jump_steps * usual
}

/// The evidence of `test` in errors of `severity` tolerances, once the CUSUM has declared them.
pub fn evidence(test: Test, severity: f32, conclusive: bool) -> Evidence {
    test.finds((POLICY.failing * severity / POLICY.severe).max(1.0), conclusive)
}

/// Whether errors of this `size` matter on the channel's whole record. Its peers saw a window, perhaps a quiet one.
pub fn matters(evidence: Evidence, size: f64, baseline: &Baseline) -> bool {
    let (widths, is_proved) =
        (size / baseline.width(), evidence.conclusive && evidence.strength >= POLICY.failing);
    match evidence.test {
        Test::Residual => is_proved || widths >= POLICY.least_departure,
        Test::Spike => widths >= POLICY.least_spike && !baseline.is_fitful(),
        _ => !baseline.is_fitful(),
    }
}
