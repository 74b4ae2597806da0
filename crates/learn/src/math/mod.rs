//! The arithmetic that the members share.

pub mod lanes;
pub mod moments;
mod quantile;
pub mod quick;
mod running;
mod shares;

pub use quantile::quantile;
pub use running::{Running, Spread};
pub use shares::{normalise, softmax};
