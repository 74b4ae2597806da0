//! The learners, through their public interface.

mod conformance;
mod control;
mod gaussian;
mod labels;
mod specialists;
mod streams;
mod trees;
mod wide;
