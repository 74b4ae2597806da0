//! I²NN: the interval tree that learns row by row and keeps no rows.

use serde::{Deserialize, Serialize};

use super::{Margins, adaptive::Adaptive, published::Published, table::Table};
use crate::learner::{Learner, Opinion};

/// Inputs are ignored from where each would have less memory than this.
const INPUT_BYTES: usize = 768;

/// How an [`IncrementalTree`] grows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Growth {
    /// A leaf keeps the range of each of its classes, and answers by the nearest in units of the noise ε. It
    /// splits where ranges do not overlap, or when it keeps making errors. Old rows and idle leaves are forgotten.
    #[default]
    Default,
    /// As published: a branch for each value beyond all that were seen, on an input not used before. It drops
    /// the rows that it cannot place, and never forgets.
    Paper,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Grown {
    Adaptive(Adaptive),
    Published(Published),
}

/// The incremental interval tree, I²NN.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IncrementalTree {
    grown: Grown,
    margins: Margins,
    memory: usize,
    classes: usize,
}

impl IncrementalTree {
    /// An empty tree that stays within `memory` bytes.
    pub fn new(growth: Growth, memory: usize) -> Self {
        let grown = match growth {
            Growth::Default => Grown::Adaptive(Adaptive::default()),
            Growth::Paper => Grown::Published(Published::default()),
        };
        Self {
            grown,
            margins: Margins::default(),
            memory: memory.saturating_sub(size_of::<Self>()),
            classes: 0,
        }
    }

    /// Sets the noise margin ε of each input, or with one value of all. The others are estimated.
    pub fn with_margins(self, margins: &[f64]) -> Self {
        Self { margins: Margins(margins.to_vec()), ..self }
    }

    /// The tree as a flat table, which also prints as rules. Among the classes of a leaf, the nearest wins.
    pub fn table(&self) -> Table {
        match &self.grown {
            Grown::Adaptive(adaptive) => Table::new(&adaptive.tree, |scored| {
                scored.leaf.summaries.iter().map(|summary| (summary.class, summary.count)).collect()
            }),
            Grown::Published(published) => Table::new(&published.tree, |&class| vec![(class, 1.0)]),
        }
    }

    /// The bytes that it holds.
    pub fn footprint(&self) -> usize {
        size_of::<Self>()
            + match &self.grown {
                Grown::Adaptive(adaptive) => adaptive.bytes,
                Grown::Published(published) => published.footprint(),
            }
    }
}

impl Learner for IncrementalTree {
    type Label = usize;
    type Answer = Opinion;

    fn predict(&self, inputs: &[f64]) -> Opinion {
        let mut probabilities = vec![0.0; self.classes];
        let novel = match &self.grown {
            Grown::Adaptive(adaptive) => adaptive.probabilities(inputs, &mut probabilities),
            Grown::Published(published) => {
                published.tree.descend(inputs, &mut |_, &class, share| probabilities[class] += share)
            }
        };
        let total: f64 = probabilities.iter().sum();
        probabilities.iter_mut().for_each(|probability| *probability /= total);
        Opinion { probabilities, novel }
    }

    fn learn(&mut self, inputs: &[f64], class: usize) {
        let inputs = &inputs[..inputs.len().min(self.memory / INPUT_BYTES)];
        self.classes = self.classes.max(class + 1);
        match &mut self.grown {
            Grown::Adaptive(adaptive) => adaptive.learn(inputs, class, &self.margins, self.memory),
            Grown::Published(published) => published.learn(inputs, class, &self.margins, self.memory),
        }
    }
}
