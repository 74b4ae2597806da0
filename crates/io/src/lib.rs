//! Sensemble's files: [`read`] turns exports into one table, [`results`] writes what was found, and
//! [`state`] keeps what was learned.

mod frame;
mod guard;
mod lock;
pub mod read;
pub mod results;
pub mod state;
mod stop;

pub use frame::Frame;
pub use guard::hush_caught_panics;
pub use stop::Stop;
