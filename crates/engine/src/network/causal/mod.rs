//! The causal pass: each step is judged and estimated from itself and the past, then learned.
//!
//! Between two refits the models stand still, so steps are taken in stages. A stage is laid out channel by channel
//! in vectorised loops, played step by step, and written back channel by channel.

mod agent;
mod case;
mod conclude;
mod history;
mod model;
mod refit;
mod schedule;
mod stage;
mod step;
mod watch;

pub use agent::Agent;
pub use schedule::Schedule;
pub use step::Audience;
