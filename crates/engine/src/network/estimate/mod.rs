//! What a channel should read: a regression on its witnesses, plus its own wandering around that.
//!
//! The causal pass and hindsight share all of it. They differ in the window and in the steps they may see.

mod profile;
mod regression;
mod relatives;
mod shape;
mod sheet;
mod smoother;
mod solo;
mod variogram;
mod wander;
mod warp;
mod witnesses;

pub use profile::{Profile, magnification};
pub use regression::{ORDINARY, Regression, Term, robust_weight};
pub use relatives::follow;
pub use shape::Shape;
pub use sheet::{DAILY_TERMS, Series, Sheet, daily_terms, gaps};
pub use smoother::{SMOOTHED_TOGETHER, smooth};
pub use solo::Solo;
pub use variogram::{Variogram, blend};
pub use wander::{Belief, Wander};
pub use warp::Warp;
pub use witnesses::{Testimony, choose_witnesses, is_gappy};

use super::CheckedChannel;

/// How many standard deviations a normal variable's 90% interval reaches to each side.
pub const NINETY_PERCENT: f32 = 1.645;

/// The stretch for an estimate with this `variance`, when `stretch` holds nine in ten at the smaller `tried` one.
///
/// A channel that mostly stands still and then moves needs little reach for one step. Over many, that evens out.
#[inline(always)]
pub fn stretch_for(variance: f32, stretch: f32, tried: f32) -> f32 {
    let beyond = (1.0 - tried / variance).max(0.0);
    stretch + beyond * (NINETY_PERCENT - stretch).max(0.0)
}

/// An estimate with its 90% interval, in the channel's unit.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    pub below: f32,
    pub above: f32,
}

impl Estimate {
    /// What we say where we have no skill.
    pub const NONE: Self = Self { value: f64::NAN, below: f32::NAN, above: f32::NAN };

    pub fn write(self, channel: &mut CheckedChannel, row: usize) {
        (channel.estimates[row], channel.below[row], channel.above[row]) =
            (self.value, self.below, self.above);
    }
}
