//! The papers' learners as experts of a simulated node.

use std::time::{Duration, Instant};

use sensemble_learn::{
    Learner, Opinion, Pca,
    classes::{
        Batch, Samples,
        gaussian::{GaussianProcess, Tuning},
        tree::{DecisionTree, Growth, IncrementalTree, Rule},
    },
};
use sensemble_mesh::{Ballot, Expert, Finding, Label, NodeId};

use super::{scenario::LearnerKind, worlds::Signal};

/// The memory of an incremental tree.
const MEMORY: usize = 4 << 20;
/// The share of the variance that principal components keep.
const KEPT: f64 = 0.98;
/// A Gaussian process is refitted when its examples have grown by one part in this many.
const REFIT: usize = 4;

pub struct NodeExpert {
    /// The time that it has spent learning.
    pub busy: Duration,
    /// The nodes whose digests follow its own features in a row, from the first that it heard of.
    witnesses: Vec<NodeId>,
    /// Whether it votes for one label, as in the paper, and not with probabilities.
    hard_votes: bool,
    classifier: Classifier,
}

enum Classifier {
    Rebuilt(DecisionTree, Samples),
    Incremental(Box<IncrementalTree>),
    Gaussian { examples: Vec<(Vec<f64>, usize)>, due: usize, fitted: Option<Box<PcaGaussian>> },
}

/// A Gaussian process on the principal components of its rows.
pub struct PcaGaussian(pub Pca, pub GaussianProcess);

impl PcaGaussian {
    /// Fits rows and their classes.
    pub fn fit(examples: &[(Vec<f64>, usize)], tuning: Tuning) -> Self {
        let pca = Pca::fit(&examples.iter().map(|example| &example.0).collect::<Vec<_>>(), KEPT);
        let samples = examples.iter().map(|(row, class)| (pca.project(row), *class)).collect();
        Self(pca, GaussianProcess::new(tuning).fit(&samples))
    }

    /// The probability of each class.
    pub fn predict(&self, row: &[f64]) -> Opinion {
        self.1.predict(&self.0.project(row))
    }
}

impl NodeExpert {
    /// Only the published trees need to be told the noise `margin`. Ours estimate it.
    pub fn new(kind: LearnerKind, margin: f64) -> Self {
        let incremental = |growth| IncrementalTree::new(growth, MEMORY);
        let classifier = match kind {
            LearnerKind::Inn => Classifier::Rebuilt(DecisionTree::new(Rule::Inn), Samples::default()),
            LearnerKind::PaperInn => Classifier::Rebuilt(
                DecisionTree::new(Rule::PaperInn).with_margins(&[margin]),
                Samples::default(),
            ),
            LearnerKind::I2nn => Classifier::Incremental(incremental(Growth::Default).into()),
            LearnerKind::PaperI2nn => {
                Classifier::Incremental(incremental(Growth::Paper).with_margins(&[margin]).into())
            }
            LearnerKind::Gaussian => Classifier::Gaussian { examples: Vec::new(), due: 0, fitted: None },
        };
        let hard_votes = matches!(kind, LearnerKind::PaperInn | LearnerKind::PaperI2nn);
        Self { busy: Duration::ZERO, witnesses: Vec::new(), hard_votes, classifier }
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
        match &mut self.classifier {
            Classifier::Rebuilt(tree, samples) => {
                samples.push(&row, class);
                tree.refit(samples, usize::MAX);
            }
            Classifier::Incremental(tree) => tree.learn(&row, class),
            Classifier::Gaussian { examples, due, fitted } => {
                if examples.len() >= GaussianProcess::capacity(MEMORY, row.len(), class + 1) {
                    examples.remove(0);
                }
                examples.push((row, class));
                *due = due.saturating_sub(1);
                if *due == 0 {
                    *fitted = Some(PcaGaussian::fit(examples, Tuning::Optimised).into());
                    *due = examples.len() / REFIT;
                }
            }
        }
        self.busy += start.elapsed();
    }

    fn judge(&self, own: &Signal, around: &[Finding]) -> Option<Ballot> {
        let row = self.row(own, around);
        let opinion = match &self.classifier {
            Classifier::Rebuilt(tree, _) => tree.predict(&row),
            Classifier::Incremental(tree) => tree.predict(&row),
            Classifier::Gaussian { fitted, .. } => fitted.as_ref()?.predict(&row),
        };
        let scores = match opinion.best()? {
            (best, _) if self.hard_votes => vec![(best as Label, 1.0)],
            _ => (0..).zip(opinion.probabilities.iter().map(|&chance| chance as f32)).collect(),
        };
        Some(Ballot { scores, weight: 1.0, novelty: opinion.novel.into() })
    }
}
