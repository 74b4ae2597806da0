//! The arithmetic that the members share.

pub mod lanes;
pub mod moments;
mod running;

pub use running::{Running, Spread};
