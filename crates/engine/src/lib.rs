//! The engine: readings in; flags, estimates, episodes and predictions out.
//!
//! An [`Engine`] has no clock, file, socket or ambient randomness, and is strictly causal. It takes a
//! [`Block`] of steps through two stages:
//!
//! 1. the [`network`] judges each reading and estimates it from the other channels;
//! 2. each of the [`targets`] predicts its channel from the readings so cleaned, and learns as labels fall due.

mod block;
mod engine;
mod error;
pub mod network;
pub mod saved;
pub mod targets;

pub use block::{Block, rows_within};
pub use engine::{Engine, Outcome, Settings, TargetSettings};
pub use error::EngineError;
pub use sensemble_core::{Channel, Clock, Time};
