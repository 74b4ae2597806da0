//! Where steps lie, in which zone, and how times are written.

mod grid;
mod notation;
mod step;
mod zone;

pub use grid::Grid;
pub(crate) use grid::moment;
pub use notation::{Notation, duration_text, parse_duration};
pub use step::{HEAD, MOST_STEPS_PER_ROW, Stamps, is_regular, middle_step, own_step, usual_step};
pub use zone::{Zone, utc_offset};
