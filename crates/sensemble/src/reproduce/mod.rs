//! The papers' experiments, with each paper's rule beside our default.

pub mod luda;
pub mod overmind;
