//! The causal pass: each step is judged and estimated from itself and the past, then learned.
//!
//! Between two refits the models stand still, so steps are taken in stages. A stage is laid out channel by channel
//! in vectorised loops, played step by step, and written back channel by channel. A lone step skips the
//! layout.

mod agent;
mod case;
mod conclude;
mod history;
mod jumps;
mod model;
mod record;
mod refit;
mod room;
mod schedule;
mod stage;
mod table;
mod trails;
mod watch;

pub use agent::Agent;
pub use schedule::Schedule;
pub use table::{Audience, Table};
