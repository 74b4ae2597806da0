//! The causal pass: each step is judged and estimated from itself and the past, then learned.

mod agent;
mod history;
mod refit;
mod step;
mod watch;

pub use agent::Agent;
pub use refit::Schedule;
pub use step::Table;
