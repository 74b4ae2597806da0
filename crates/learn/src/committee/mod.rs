//! Members propose, feedback gives them trust, and the answer is their proposals weighted by it.
//!
//! Numbers and classes share the seating. They differ in how proposals are weighed: by [`Trust`] or in a [`Pool`].

mod held;
mod pool;
mod seat;
mod tier;
mod trust;
mod tryout;

use sensemble_core::stats::RunningMean;

pub use held::Held;
pub use pool::Pool;
pub use seat::{Row, Seat, Sitter};
pub use tier::Tier;
pub use trust::{Proposals, Trust};

/// How many labels it takes to tell as much as one independent label would, given the mean squares of the
/// errors and of their steps. It is `(1 + ρ) / (1 - ρ)` for errors whose correlation from one label to the next is `ρ`.
fn redundancy(power: &RunningMean, roughness: &RunningMean, most: f32) -> f32 {
    (4.0 * power.mean / (roughness.mean + 1e-12) - 1.0).clamp(1.0, most)
}
