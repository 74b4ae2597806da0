//! The papers' learners as experts of a simulated node.

use std::time::{Duration, Instant};

use sensemble_learn::{
    Learner, Pca,
    classes::{
        Batch,
        gaussian::{GaussianProcess, Tuning},
        tree::{DecisionTree, Growth, IncrementalTree, Rule},
    },
};
use sensemble_mesh::{Ballot, Expert, Finding, Label, NodeId};

use super::{scenario::LearnerKind, worlds::Signal};
use crate::events::NodeLearner;

/// A Gaussian process is refitted when its examples have grown by one part in this many.
const REFIT: usize = 4;

pub struct NodeExpert {
    /// The time that it has spent learning.
    pub busy: Duration,
    /// The nodes whose digests follow its own features in a row, from the first that it heard of.
    witnesses: Vec<NodeId>,
    /// Whether it votes for one label, as in the paper, and not with probabilities.
    hard_votes: bool,
    learner: NodeLearner,
    pca: Option<Pca>,
    /// The rows of a learner that is fitted to all at once, and how many more come before it next is.
    examples: Vec<(Vec<f64>, usize)>,
    due: usize,
}

impl NodeExpert {
    /// Only the published trees need to be told the noise `margin`. Ours estimate it.
    pub fn new(kind: LearnerKind, margin: f64) -> Self {
        let incremental = |growth| IncrementalTree::new(growth, NodeLearner::MEMORY);
        let learner = match kind {
            LearnerKind::Inn => NodeLearner::Tree(DecisionTree::new(Rule::Inn)),
            LearnerKind::PaperInn => {
                NodeLearner::Tree(DecisionTree::new(Rule::PaperInn).with_margins(&[margin]))
            }
            LearnerKind::I2nn => NodeLearner::Incremental(incremental(Growth::Default)),
            LearnerKind::PaperI2nn => {
                NodeLearner::Incremental(incremental(Growth::Paper).with_margins(&[margin]))
            }
            LearnerKind::Gaussian => NodeLearner::Gaussian(GaussianProcess::new(Tuning::Optimised)),
        };
        let hard_votes = matches!(kind, LearnerKind::PaperInn | LearnerKind::PaperI2nn);
        let (busy, witnesses, pca, examples, due) = Default::default();
        Self { busy, witnesses, hard_votes, learner, pca, examples, due }
    }

    /// Its own features, then each witness's. One that did not answer is missing.
    fn row(&self, own: &Signal, around: &[Finding]) -> Vec<f64> {
        let own = match own {
            Signal::Levels(levels) => levels,
            Signal::Private(numbers) => return numbers.clone(),
        };
        let mut row: Vec<f64> = own.iter().copied().map(f64::from).collect();
        for &witness in &self.witnesses {
            let digest =
                around.iter().find(|finding| finding.node == witness).map_or(&[][..], |at| &at.digest);
            row.extend((0..own.len()).map(|at| digest.get(at).map_or(f64::NAN, |&level| level.into())));
        }
        row
    }
}

impl Expert for NodeExpert {
    type Features = Signal;

    fn digest(&self, own: &Signal) -> Vec<u8> {
        match own {
            Signal::Levels(levels) => levels.clone(),
            Signal::Private(_) => Vec::new(),
        }
    }

    fn learn(&mut self, own: &Signal, around: &[Finding], label: Label) {
        for finding in around {
            if !self.witnesses.contains(&finding.node) {
                self.witnesses.push(finding.node);
            }
        }
        let (row, class, start) = (self.row(own, around), label as usize, Instant::now());
        match &mut self.learner {
            NodeLearner::Incremental(tree) => tree.learn(&row, class),
            NodeLearner::Tree(_) => {
                self.examples.push((row, class));
                self.learner.refit(&self.examples, false);
            }
            NodeLearner::Gaussian(process) => {
                if self.examples.len() >= GaussianProcess::capacity(NodeLearner::MEMORY, row.len(), class + 1)
                {
                    self.examples.remove(0);
                }
                self.examples.push((row, class));
                self.due = self.due.saturating_sub(1);
                if self.due == 0 {
                    // The components change, so the last kernel is no start for the next.
                    *process = GaussianProcess::new(Tuning::Optimised);
                    self.pca = self.learner.refit(&self.examples, true);
                    self.due = self.examples.len() / REFIT;
                }
            }
        }
        self.busy += start.elapsed();
    }

    fn judge(&self, own: &Signal, around: &[Finding]) -> Option<Ballot> {
        let opinion = self.learner.predict(self.pca.as_ref(), &self.row(own, around));
        let scores = match opinion.best()? {
            (best, _) if self.hard_votes => vec![(best as Label, 1.0)],
            _ => (0..).zip(opinion.probabilities.iter().map(|&chance| chance as f32)).collect(),
        };
        Some(Ballot { scores, weight: 1.0, novelty: opinion.novel.into() })
    }
}
