//! `sensemble._native`: the library's objects and jobs, in terms of NumPy arrays and plain Python values.
//!
//! The package in `python/` gives them the shapes that River, scikit-learn, pandas and Polars expect. Options
//! arrive as the words of a command line, so that they have one parser and one set of messages.

mod committee;
mod control;
mod engine;
mod errors;
mod events;
mod frames;
mod issuer;
mod jobs;
mod rows;
mod state;
mod threads;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        committee::{Committee, Ticket, delay_rows, learners},
        control::{ControlTicket, Controller},
        engine::Engine,
        events::Network,
        frames::widen,
        jobs::{apply, calibrate, inspect, inspect_channels, load_table, main, read, run},
        state::{dumps, load, loads, save},
    };

    /// The module has a panic hook to itself, as it links its own standard library.
    #[pymodule_init]
    fn start(_module: &pyo3::Bound<pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        sensemble::io::hush_caught_panics();
        Ok(())
    }

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const MOST_CLASSES: usize = sensemble::learn::MOST_CLASSES;
}
