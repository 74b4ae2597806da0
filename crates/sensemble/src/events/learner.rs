//! The papers' learners on a node, whether it is real or simulated.

use sensemble_learn::classes::gaussian::GaussianProcess;
use sensemble_learn::classes::tree::{DecisionTree, IncrementalTree};
use sensemble_learn::classes::{Batch, Samples};
use sensemble_learn::{Learner, Opinion, Pca};
use serde::{Deserialize, Serialize};

/// The share of the variance that principal components keep.
const VARIANCE_KEPT: f64 = 0.98;

/// One of the papers' learners.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum NodeLearner {
    /// It learns row by row, and is never refitted.
    Incremental(IncrementalTree),
    /// A tree that is grown from all rows at once.
    Tree(DecisionTree),
    /// A Gaussian process.
    Gaussian(GaussianProcess),
}

impl NodeLearner {
    /// The bytes that it may use on one node.
    pub(crate) const MEMORY: usize = 4 << 20;

    /// Fits rows and their classes. If it is to `reduce` them, it fits and returns their principal components.
    pub fn refit(&mut self, rows: &[(Vec<f64>, usize)], reduce: bool) -> Option<Pca> {
        let pca = reduce.then(|| Pca::fit(&Vec::from_iter(rows.iter().map(|row| &row.0)), VARIANCE_KEPT));
        let samples: Samples = rows.iter().map(|(row, class)| (reduced(pca.as_ref(), row), *class)).collect();
        match self {
            Self::Incremental(_) => {}
            Self::Tree(tree) => tree.refit(&samples, usize::MAX),
            Self::Gaussian(process) => process.refit(&samples, usize::MAX),
        }
        pca
    }

    /// Its opinion of `row`, given the components of the last refit.
    pub fn predict(&self, pca: Option<&Pca>, row: &[f64]) -> Opinion {
        let row = reduced(pca, row);
        match self {
            Self::Incremental(tree) => tree.predict(&row),
            Self::Tree(tree) => tree.predict(&row),
            Self::Gaussian(process) => process.predict(&row),
        }
    }
}

fn reduced<'a>(pca: Option<&Pca>, row: &'a [f64]) -> std::borrow::Cow<'a, [f64]> {
    pca.map_or(row.into(), |pca| pca.project(row).into())
}
