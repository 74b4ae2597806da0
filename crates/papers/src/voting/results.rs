//! What the experiment reports.

use sensemble::simulate::{Figures, LearnerKind};
use serde::Serialize;

/// The two experiments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Experiment {
    /// Trees that are rebuilt after every example, on the plate.
    Dinn,
    /// Incremental trees against those, on the stations.
    Di2nn,
}

/// All results, as `summary.json` has them.
#[derive(Clone, Debug, Serialize)]
pub struct Results {
    /// Which.
    pub experiment: Experiment,
    /// The least and the most bytes that the paper gives for a run.
    pub published_bytes: [f64; 2],
    /// Each way of learning and voting, on the same events.
    pub trials: Vec<Trial>,
}

/// One way of learning and voting.
#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    /// The model on each node.
    pub learner: LearnerKind,
    /// What else sets it apart.
    pub setting: &'static str,
    /// The seconds that all nodes together spent learning.
    pub learning_seconds: f64,
    /// How the mesh did.
    pub figures: Figures,
}
