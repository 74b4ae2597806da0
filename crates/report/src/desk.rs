//! The review desk: faults to step through, and the notes that the reader's verdicts are added to.

use std::collections::BTreeMap;

use sensemble_core::Time;
use serde::Serialize;

use crate::Tone;

/// Faults, each shown beside its witnesses.
#[derive(Clone, Debug, Serialize)]
pub struct Desk {
    /// In the order in which they are first shown.
    pub faults: Vec<Fault>,
    /// The name of each test, with what it looks for.
    pub tests: BTreeMap<&'static str, &'static str>,
}

/// A fault on a [`Desk`].
#[derive(Clone, Debug, Serialize)]
pub struct Fault {
    /// Its channel, among the page's traces.
    pub trace: usize,
    /// What went wrong.
    pub kind: &'static str,
    /// The colour of the kind.
    pub tone: Tone,
    /// The test that called it.
    pub test: &'static str,
    /// Its first and last step.
    pub times: (Time, Time),
    /// Whether it still lasts.
    pub lasts: bool,
    /// How many steps it has.
    pub steps: u64,
    /// Its size, in words and as a number.
    pub size: (String, f32),
    /// The times to show.
    pub span: (Time, Time),
    /// The traces that showed it.
    pub witnesses: Vec<usize>,
    /// Traces to compare it with, if it has no witness.
    pub peers: Vec<usize>,
}

/// A row of a notes file.
#[derive(Clone, Debug, Serialize)]
pub struct Note {
    /// A channel's name, or a glob.
    pub channel: String,
    /// The names that a glob stands for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<String>,
    /// The first time that it covers.
    pub start: Option<Time>,
    /// The last.
    pub end: Option<Time>,
    /// `keep`, `remove` or `calibrated`.
    pub action: &'static str,
    /// The error that a calibration found.
    pub value: Option<f64>,
    /// The writer's own words.
    pub comment: String,
}
