//! From a recorded signal to the few numbers that a node learns from.
//!
//! - A [`Trigger`] finds where something happened.
//! - [`envelope_code`] and [`band_powers`] are the features of the two papers: Bosse's string of peaks, and the
//!   spectrum of the auction paper.

mod code;
mod recording;
mod spectrum;
mod trigger;

pub use code::{code_levels, envelope_code};
pub use recording::{Recording, Trace};
pub use spectrum::{BANDS, FRAME, band_powers};
pub use trigger::{Burst, Trigger};
