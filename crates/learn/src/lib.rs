//! Learners that predict one value from others, row by row and for life.
//!
//! One idea runs through the crate: small agents each propose an answer, earn trust from feedback, and are
//! combined by that trust.
//!
//! - A [`Learner`] predicts and learns. [`Regressor`] is the one for numbers, and [`Classifier`] for classes.
//! - It puts *members* in committees: context agents, regressions, neural networks and specialists. The
//!   [`REGISTRY`] names them, and any choice of them makes a working [`Regressor`].
//! - When labels come late, [`Regressor::issue`] gives a [`Ticket`] to [`Regressor::settle`] later, so that
//!   trust is earned by what was really said at the time.
//!
//! ```
//! use sensemble_learn::{Learner, Regressor};
//!
//! let (mut model, mut error) = (Regressor::default(), 0.0);
//! for step in 0..2000 {
//!     let (flow, heat) = ((step as f64 * 0.7).sin(), (step as f64 * 0.13).cos());
//!     let purity = 20.0 + flow * heat;
//!     error = model.predict(&[flow, heat]).value - purity;
//!     model.learn(&[flow, heat], purity);
//! }
//! assert!(error.abs() < 0.05);
//! ```

mod agents;
pub mod classes;
mod classifier;
mod committee;
pub mod control;
mod embargo;
mod explanation;
mod features;
mod learner;
mod math;
mod models;
mod options;
pub mod overmind;
mod pca;
mod registry;
mod regressor;
mod rows;
pub mod saved;
mod scaler;
pub mod signal;

pub use classifier::{ClassTicket, Classifier};
pub use explanation::{Bound, ContextShare, Explanation, InputEffect, MemberShare};
pub use learner::{Learner, MOST_CLASSES, Opinion, Prediction};
pub use options::{Options, OptionsError};
pub use pca::Pca;
pub use registry::{Entry, REGISTRY, Task};
pub use regressor::{Regimes, Regressor, Ticket};
pub use sensemble_core::Random;
