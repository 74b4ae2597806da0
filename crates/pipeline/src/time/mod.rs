//! Where steps lie, in which zone, and how times are written.

mod grid;
mod notation;
mod zone;

pub use grid::{Grid, HEAD, Stamps, middle_step, own_step, usual_step};
pub use notation::{Notation, duration_text, parse_duration};
pub use zone::{Zone, utc_offset};
