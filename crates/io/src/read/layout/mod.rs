//! From cells to a layout: where the table is, how it writes time, and each column's part.

mod body;
mod evidence;
mod header;
mod keys;
mod plan;
mod shape;
mod time;

pub use plan::{Hints, Plan, ValueFormat};
pub use time::{Axis, TimeFormat};
