//! The learners, through their public interface.

mod conformance;
mod control;
mod labels;
mod specialists;
mod streams;
mod wide;
