//! How a learner is saved, so that its state outlives its code.
//!
//! A state has two parts. The *stable* part holds what the learner was given, in the user's own units. Its *weights*
//! are [`Sealed`] under a [`Revision`], and a learner whose revision has changed is rebuilt by experience replay.
//!
//! Loading checks the stable part, and tries the weights. Weights that were forged along with
//! their digest may panic in that trial, which a state file's reader turns into a refusal.

mod committee;
mod controller;
mod memory;
mod model;
mod ring;
mod sealed;

pub use committee::Committee;
pub use controller::{PendingAction, ReplayableController};
pub use model::{Pending, Reply};
pub use sealed::{Revision, Sealed, Unsound, require};

/// Of a [`Regressor`](crate::Regressor) and its tickets.
pub const REGRESSOR: Revision = Revision { learner: "regressor", number: 1 };
/// Of a [`Classifier`](crate::Classifier) and its tickets.
pub const CLASSIFIER: Revision = Revision { learner: "classifier", number: 1 };
/// Of a [`Controller`](crate::control::Controller) and its tickets.
pub const CONTROLLER: Revision = Revision { learner: "controller", number: 1 };
/// Of what a [`Matcher`](crate::signal::Matcher) has fitted to its examples.
pub const MATCHER: Revision = Revision { learner: "matcher", number: 1 };

/// The bytes of rows that a learner with so much `memory` remembers.
fn room(memory: usize) -> usize {
    const SHARE: usize = 16;
    const MOST: usize = 1 << 20;
    (memory / SHARE).min(MOST)
}
