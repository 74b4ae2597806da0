//! The arithmetic that the members share.

pub mod quick;
mod shares;

pub use shares::{normalise, softmax};
