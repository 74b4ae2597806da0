//! From series to one table: the files joined, and their readings put on one grid.

mod data;
mod grid;
mod join;
mod joined;
mod offsets;
mod resample;
mod stream;

pub use data::{ChannelData, Table};
pub use join::Readings;
pub use offsets::{ClockOffset, clock_offset, clock_offsets};
pub use stream::Stream;
