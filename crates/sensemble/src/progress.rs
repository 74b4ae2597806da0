//! Progress, as a job reports it.

/// How far a job has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// What it is doing, such as "Reading".
    pub stage: &'static str,
    /// The share of this stage that is done, where that is known.
    pub done: Option<f64>,
}
