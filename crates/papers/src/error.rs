//! Why an experiment stopped.

use sensemble_io::{read::ReadError, results::WriteError};
use sensemble_learn::overmind::OvermindError;

/// Why an experiment stopped. Each message names the cause and the fix.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The table could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// The results could not be written.
    #[error(transparent)]
    Write(#[from] WriteError),
    /// An option names no channel.
    #[error(transparent)]
    Option(#[from] sensemble::pipeline::PipelineError),
    /// A simulated world could not be made.
    #[error(transparent)]
    Job(#[from] sensemble::Error),
    /// Specialists cannot be made from the table.
    #[error(transparent)]
    Overmind(#[from] OvermindError),
    /// The table is too small for Overmind's experiment.
    #[error(
        "the experiment needs {needed} readings of '{target}' and two other channels, and there are {rows} and \
         {inputs}. Give a larger table, or none to use simulated data"
    )]
    SmallTable {
        /// The channel to predict.
        target: String,
        /// The labelled rows that the experiment needs.
        needed: usize,
        /// Those that the table has.
        rows: usize,
        /// Its other channels.
        inputs: usize,
    },
}
