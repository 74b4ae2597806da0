//! Soft sensors.

mod findings;

pub use findings::{Prediction, Score};
