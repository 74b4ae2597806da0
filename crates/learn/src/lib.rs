//! Online learners.

pub mod packed;
mod random;

pub use random::Random;
