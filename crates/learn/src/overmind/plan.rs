//! What a user can choose about specialists.

use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::estimator::{Estimator, Method};
use super::{graph::SimilarityGraph, trees::Boosting};
use crate::rows::Rows;

pub const FEWEST_ROWS: usize = 32;

/// How to make an [`Overmind`](super::Overmind).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// What each specialist is.
    pub method: Method,
    /// How regimes are found and new inputs judged.
    pub rule: Rule,
    /// The similarity at which two specialists are linked.
    pub threshold: f64,
    /// Train one model on everything, to compare specialists with.
    pub single: bool,
    /// Equal seeds give equal results.
    pub seed: u64,
}

/// The paper's way, or ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    /// Regimes differ in the inputs that matter. A new input must explain the specialists' errors beyond chance, is
    /// imputed with its noise, and is judged by each specialist on real rows.
    Default,
    /// All inputs count alike. A new input need only do better than a sample of the history does without it, is
    /// imputed without noise, and is judged by cross-validation on the imputed rows.
    Paper,
}

/// A table or plan that specialists cannot be made from.
#[derive(Clone, Debug, Error, PartialEq)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum OvermindError {
    #[error("specialists need at least {least} labelled rows, and there are {0}", least = FEWEST_ROWS)]
    Rows(usize),
    #[error(
        "there are {0} inputs with readings; specialists need at least one, and only trees take more than 63"
    )]
    Inputs(usize),
    #[error(
        "boosting needs 1 to 10,000 trees, a rate above 0 and at most 1, and a depth of 1 to 12, not {0:?}"
    )]
    Boosting(Boosting),
}

impl Default for Plan {
    fn default() -> Self {
        let method = Method::Trees(Boosting { trees: 200, rate: 0.1, depth: 6 });
        Self { method, rule: Rule::Default, threshold: SimilarityGraph::THRESHOLD, single: false, seed: 0 }
    }
}

impl Plan {
    /// The paper's trees: 50 at a rate of 0.01, and of a depth that it does not give. They are far from trained.
    pub const PAPERS_TREES: Method = Method::Trees(Boosting { trees: 50, rate: 0.01, depth: 5 });

    /// A model of its kind, on these `inputs` of `rows`.
    pub(super) fn fit(&self, rows: &Rows, inputs: &[usize]) -> Estimator {
        Estimator::fit(rows, inputs, self.method, self.seed)
    }

    pub(super) fn check(&self, rows: usize, inputs: usize) -> Result<(), OvermindError> {
        match self.method {
            _ if rows < FEWEST_ROWS => Err(OvermindError::Rows(rows)),
            method if !(1..=method.max_inputs()).contains(&inputs) => Err(OvermindError::Inputs(inputs)),
            Method::Trees(boosting @ Boosting { trees, rate, depth })
                if !((1..=10_000).contains(&trees)
                    && rate > 0.0
                    && rate <= 1.0
                    && (1..=12).contains(&depth)) =>
            {
                Err(OvermindError::Boosting(boosting))
            }
            _ => Ok(()),
        }
    }
}
