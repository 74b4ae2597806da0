//! The learners, through their public interface.

mod classes;
mod conformance;
mod control;
mod gaussian;
mod labels;
mod specialists;
mod streams;
mod subject;
mod trees;
mod wide;
