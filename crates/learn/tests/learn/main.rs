//! The learners, through their public interface.

mod conformance;
mod control;
mod labels;
mod streams;
mod wide;
