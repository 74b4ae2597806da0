//! The arithmetic that the members share.

pub mod lanes;
pub mod moments;
pub mod quick;
mod running;
mod shares;

pub use running::{Running, Spread};
pub use shares::{normalise, softmax};
