//! The five papers' experiments, with each paper's rule beside Sensemble's default.
//!
//! Each experiment's `run` writes `report.html` and `summary.json`, as `sensemble reproduce` does. No job of the
//! `sensemble` crate depends on anything here.

pub mod amoeba;
mod error;
pub mod luda;
pub mod osdmia;
pub mod overmind;
pub mod plate;
pub mod voting;

pub use error::Error;
