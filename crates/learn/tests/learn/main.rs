//! The learners, through their public interface.

mod conformance;
mod labels;
mod streams;
mod wide;
