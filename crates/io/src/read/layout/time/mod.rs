//! Which columns give a row's time, and how.

mod clock;
mod find;
mod format;
mod order;
mod search;
pub mod zone;

pub use find::find;
pub use format::{Axis, TimeFormat};
pub use order::{Orders, date_order};
