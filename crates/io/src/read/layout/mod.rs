//! From cells to a layout: where the table is, how it writes time, and each column's part.

mod body;
mod codes;
mod evidence;
mod header;
mod keys;
mod naming;
mod plan;
mod preamble;
mod quality;
mod sections;
mod shape;
mod time;
mod values;

pub use plan::{Hints, Plan};
pub use quality::Quality;
pub use sections::{is_header, sections};
pub use time::{Axis, TimeFormat};
pub use values::ValueFormat;
