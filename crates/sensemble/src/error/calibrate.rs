//! Why sensors cannot be calibrated.

use std::path::PathBuf;

use sensemble_pipeline::quoted;

/// Why sensors cannot be calibrated, or corrected later.
#[derive(Clone, Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum CalibrateError {
    #[error(
        "calibration compares readings of the same time, and these files have no time. Name it with --time-column"
    )]
    NoTime,
    #[error(
        "no channel seems to measure what '{reference}' does. Name the sensors with --sensor, from {}",
        quoted(channels)
    )]
    NoSensor { reference: String, channels: Vec<String> },
    #[error("{0}. Check that the files cover the same time, or average over less with --step")]
    NothingToCompare(Incomparable),
    #[error("there is no calibration in {0}. Make one with --reference")]
    NoCalibration(PathBuf),
    #[error("these files have none of the calibrated sensors: {}. Name each file as it was named then; a date in the name may differ", .0.join(", "))]
    OtherSensors(Vec<String>),
}

/// Why one sensor cannot be compared with the reference.
#[derive(Clone, Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Incomparable {
    #[error(
        "{sensor} has {count} complete {period} averages in common with the reference, and needs {needed}"
    )]
    TooBrief { sensor: String, count: usize, period: String, needed: usize },
    #[error("{0} cannot be compared, since it or the reference never changes")]
    Constant(String),
}
