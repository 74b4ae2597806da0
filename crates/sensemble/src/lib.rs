//! Sensors that check, complete and learn from each other.
//!
//! There are two ways in. A job, such as [`run()`], takes files and writes a folder of results, as the
//! command of the same name does. An [`Engine`] takes readings from your own code and touches no file;
//! `examples/soft_sensor.rs` drives one.
//!
//! ```no_run
//! let mut options = sensemble::RunOptions::new(["plant.csv"], "results");
//! options.learning.targets.push("viscosity".into());
//! let summary = sensemble::run(&options, &mut |_progress| {})?;
//! println!("{}", summary.targets[0].verdict());
//! # Ok::<(), sensemble::Error>(())
//! ```

pub mod calibrate;
pub mod demo;
mod error;
pub mod events;
mod inspect;
mod progress;
mod publish;
#[doc(hidden)]
pub mod regimes;
pub mod run;
pub mod simulate;

pub use calibrate::{CalibrateOptions, Calibration, calibrate};
pub use demo::demo;
pub use error::Error;
pub use inspect::{Inspection, inspect};
pub use progress::Progress;
#[doc(hidden)]
pub use publish::publish;
pub use run::{RunOptions, Summary, run};
pub use sensemble_core::{self as core, Channel};
pub use sensemble_engine::{self as engine, Block, Clock, Engine, Settings, TargetSettings, Time};
pub use sensemble_io as io;
pub use sensemble_learn::{self as learn, control};
pub use sensemble_mesh as mesh;
pub use sensemble_pipeline::{self as pipeline, Pipeline};
pub use sensemble_report as report;
pub use simulate::{Scenario, simulate};
