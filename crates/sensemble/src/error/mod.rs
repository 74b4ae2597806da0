//! Why a job stopped.

mod calibrate;
mod events;
mod run;
mod scenario;

use sensemble_io::{read::ReadError, results::WriteError, state::StateError};

pub use calibrate::{CalibrateError, Incomparable};
pub use events::EventsError;
pub use run::RunError;
pub use scenario::ScenarioError;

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
    Run(#[from] RunError),
    /// The engine refused its settings or its readings.
    #[error(transparent)]
    Engine(#[from] sensemble_engine::EngineError),
    /// A setting of the mesh is out of its range.
    #[error(transparent)]
    Mesh(#[from] sensemble_mesh::ConfigError),
    /// A scenario cannot be played.
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    /// The files do not suit the calibration's options.
    #[error(transparent)]
    Calibrate(#[from] CalibrateError),
    /// The recordings do not suit the options or the network.
    #[error(transparent)]
    Events(#[from] EventsError),
}
