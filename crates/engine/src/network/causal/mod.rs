//! The causal pass: each step is judged and estimated from itself and the past, then learned.
//!
//! Between two refits the models stand still, so steps are taken in stages. A stage is scored and regressed
//! channel by channel in vectorised loops, judged step by step, and written back channel by channel.

mod agent;
mod case;
mod conclude;
mod departure;
mod fill;
mod history;
mod jumps;
mod memory;
mod model;
mod orders;
mod record;
mod refit;
mod schedule;
mod screen;
mod screening;
mod stage;
mod stations;
mod step;
mod watch;

pub use agent::Agent;
pub use schedule::Schedule;
pub use step::{Dependents, Workspace};
