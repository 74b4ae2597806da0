//! Members propose, feedback gives them trust, and the answer is their proposals weighted by it.

mod seat;
mod trust;
mod tryout;

pub use seat::{Row, Seat};
pub use trust::{Proposals, Trust};
