//! Learners of classes. A class is a small number: 0 for the first, and so on.

pub mod gaussian;
mod refitted;
mod samples;
pub mod tree;

pub use refitted::{Batch, Refitted};
pub use samples::Samples;
