//! The one front door to the engine, for files, brokers and Python alike.
//!
//! A driver makes a [`Pipeline`] from the user's [`Learning`] options, tells it the [`Decisions`] that reading took,
//! adds typed channels, and pushes blocks of readings that it has put on the [`time::Grid`]. What comes out is read
//! as [`Rows`]. Like the engine, it has no I/O of its own, apart from looking up a time zone.

mod aggregate;
pub mod decisions;
mod digits;
mod error;
mod learning;
pub mod ledger;
pub mod notes;
mod pipeline;
pub mod remark;
mod review;
pub mod rows;
pub mod saved;
pub mod select;
pub mod sentinel;
pub mod sheet;
pub mod time;

pub use aggregate::{Aggregate, Statistic};
pub use decisions::Decisions;
pub use digits::round_within;
pub use error::{PipelineError, quoted, some_of};
pub use learning::{Delay, Learning};
pub use pipeline::Pipeline;
pub use review::{Cleaning, Fill, Replace, Review};
pub use rows::Rows;
