//! From a recorded signal to what a node makes of it.
//!
//! - A [`Trigger`] tells as samples come that something is happening, and a [`CoincidenceTrigger`] finds the events in a
//!   whole [`Recording`].
//! - A [`Sampling`] turns a channel's traces into a [`Clip`], and [`EventFeatures`] hold a node's clips in every
//!   [`View`]. A [`Matcher`] learns from examples which views to trust.
//! - [`envelope_code`] and [`band_powers`] are the features of the two papers: Bosse's string of peaks, and the
//!   spectrum of the auction paper.

mod code;
mod coincidence;
mod features;
mod matcher;
mod recording;
mod sampling;
mod series;
mod spectrum;
mod trigger;
mod views;

pub use code::{code_levels, envelope_code};
pub use coincidence::CoincidenceTrigger;
pub use features::{Digest, EventFeatures};
pub use matcher::{MOST_EXAMPLES, Match, Matcher};
pub use recording::{Recording, Trace};
pub use sampling::{Clip, Sampling};
pub use spectrum::{BANDS, FRAME, band_powers};
pub use trigger::{Burst, Trigger};
pub use views::View;
