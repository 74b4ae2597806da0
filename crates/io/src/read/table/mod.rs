//! From series to one table: the files joined, and their readings put on one grid.

mod channels;
mod data;
mod join;
mod joined;
mod notes;
mod offsets;
mod resample;
mod screen;
mod staggered;
mod stream;
mod track;

pub use data::{ChannelData, Table};
pub use join::Readings;
pub use offsets::{ClockOffset, clock_offset, clock_offsets};
pub use stream::Stream;
