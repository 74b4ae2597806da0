//! What the experiment reports.

use sensemble_learn::overmind::{Regime, SimilarityGraph};
use serde::Serialize;

use super::trials::{Comparison, Transfer};

/// All results, as `summary.json` has them.
#[derive(Clone, Debug, Serialize)]
pub struct Results {
    /// The channel predicted.
    pub target: String,
    /// Whether the data was simulated.
    pub simulated: bool,
    /// The labelled rows.
    pub rows: usize,
    /// The inputs, in the order of each regime's figures.
    pub inputs: Vec<String>,
    /// Specialists against one model, for each kind of model.
    pub comparisons: Vec<Comparison>,
    /// The regimes of the default specialists.
    pub regimes: Vec<Regime>,
    /// Their network.
    pub web: SimilarityGraph,
    /// An input that only the last rows of the history have.
    pub transfer: Transfer,
}
