//! Sensemble's files: [`read`] turns exports into one table, [`results`] writes what was found, and
//! [`state`] keeps what was learned.

mod frame;
mod lock;
pub mod read;
pub mod results;
pub mod state;

pub use frame::Frame;
