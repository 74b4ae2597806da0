//! I²NN: the interval tree that learns row by row and keeps no rows.

use serde::{Deserialize, Serialize};

use super::{Margins, Table, living::Living, published::Published};
use crate::classes::Judge;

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
    Living(Living),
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
            Growth::Default => Grown::Living(Living::default()),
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
            Grown::Living(living) => Table::new(&living.tree, |twig| {
                twig.leaf.profiles.iter().map(|profile| (profile.class, profile.count)).collect()
            }),
            Grown::Published(published) => Table::new(&published.tree, |&class| vec![(class, 1.0)]),
        }
    }
}

impl Judge for IncrementalTree {
    fn classes(&self) -> usize {
        self.classes
    }

    fn weigh(&self, inputs: &[f64], probabilities: &mut [f64]) -> bool {
        probabilities.fill(0.0);
        let novel = match &self.grown {
            Grown::Living(living) => living.weigh(inputs, probabilities),
            Grown::Published(published) => {
                published.tree.descend(inputs, &mut |_, &class, share| probabilities[class] += share)
            }
        };
        let total: f64 = probabilities.iter().sum();
        probabilities.iter_mut().for_each(|probability| *probability /= total);
        novel
    }

    fn teach(&mut self, inputs: &[f64], class: usize) {
        let inputs = &inputs[..inputs.len().min(self.memory / INPUT_BYTES)];
        self.classes = self.classes.max(class + 1);
        match &mut self.grown {
            Grown::Living(living) => living.teach(inputs, class, &self.margins, self.memory),
            Grown::Published(published) => published.teach(inputs, class, &self.margins, self.memory),
        }
    }

    fn footprint(&self) -> usize {
        size_of::<Self>()
            + match &self.grown {
                Grown::Living(living) => living.bytes,
                Grown::Published(published) => published.footprint(),
            }
    }
}
