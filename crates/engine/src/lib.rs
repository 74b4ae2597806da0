//! The engine.

mod block;
pub mod network;
pub mod targets;

pub use block::{Block, Clock, Time};
