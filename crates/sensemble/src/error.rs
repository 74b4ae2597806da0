//! Why a job stopped.

use sensemble_io::{read::ReadError, results::WriteError, state::StateError};

use crate::simulate::ScenarioError;

/// Why a job stopped. Each message names the cause and the fix.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// The results could not be written.
    #[error(transparent)]
    Write(#[from] WriteError),
    /// The state file could not be used.
    #[error(transparent)]
    State(#[from] StateError),
    /// The options or the readings do not suit the pipeline.
    #[error(transparent)]
    Pipeline(#[from] sensemble_pipeline::PipelineError),
    /// The table does not suit the run's options or its state.
    #[error(transparent)]
    Run(#[from] crate::run::RunError),
    /// The engine refused its settings or its readings.
    #[error(transparent)]
    Engine(#[from] sensemble_engine::EngineError),
    /// A setting of the mesh is out of its range.
    #[error(transparent)]
    Mesh(#[from] sensemble_mesh::ConfigError),
    /// A scenario cannot be played.
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    /// An option does not suit the data, the state or another option.
    #[error("{0}")]
    Option(String),
}
