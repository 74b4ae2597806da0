//! Learns and recognises events across a network of sensors, whose nodes vote and keep their raw data.
//!
//! [`learn`] and [`classify`] take a catalog of files, as the commands do. A [`Network`] takes recordings in
//! memory, and a [`Member`] is one of its nodes, ready for any mesh.
//!
//! ```
//! use sensemble::events::{Deciding, Network, Recording, Trace};
//!
//! let hum = |pitch: f64, phase: f64| {
//!     let samples = (0..2000).map(|at| (pitch * f64::from(at) + phase).sin()).collect();
//!     Recording::from(vec![Trace::new("pump", 1000.0, samples)])
//! };
//! let mut network = Network::default();
//! network.learn([("idle", hum(0.2, 0.0)), ("loaded", hum(0.9, 0.0))])?;
//! let found = network.classify([("today", hum(0.9, 1.0))], &Deciding::default())?;
//! assert_eq!(found[0].label, "loaded");
//! # Ok::<(), sensemble::Error>(())
//! ```

mod deciding;
mod design;
mod files;
mod learner;
mod learning;
mod member;
mod network;
mod page;
mod paper;
mod recognition;
mod results;
mod saved;
mod spelling;

pub use deciding::{Deciding, Search};
pub use design::{Design, Features, Learner};
pub use files::{ClassifyOptions, LearnOptions, classify, learn, read_state};
pub use learner::NodeLearner;
pub use learning::Learned;
pub use member::{Member, Sensed};
pub use network::Network;
pub use recognition::{NodeVote, Recognition};
pub use results::{Classified, publish};
pub use sensemble_io::read::waves::Layout;
pub use sensemble_learn::signal::{Recording, Trace};
#[doc(hidden)]
pub use spelling::Spellings;

pub use crate::error::EventsError;

/// The recordings that are worked on at once. The first so many examples set the network's scales.
const BATCH: usize = 16;

/// `items`, a batch at a time.
fn batches<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = Vec<T>> {
    let mut items = items.into_iter().fuse();
    std::iter::from_fn(move || {
        Some(items.by_ref().take(BATCH).collect::<Vec<_>>()).filter(|batch| !batch.is_empty())
    })
}
