//! Learners of classes. A class is a small number: 0 for the first, and so on.

pub mod gaussian;
mod refitted;
mod samples;
pub mod tree;

pub use refitted::{Batch, Refitted};
pub use samples::Samples;
pub(crate) use samples::cell;
use serde::{Deserialize, Serialize};

use crate::Learner;

/// A learner of classes that answers into the caller's buffer. Every judge is a [`Learner`].
pub trait Judge {
    /// One more than the highest class that it has been taught.
    fn classes(&self) -> usize;

    /// Writes a probability for each of its [`classes`](Self::classes), and says whether `inputs` are unlike
    /// anything that it has seen.
    fn weigh(&self, inputs: &[f64], probabilities: &mut [f64]) -> bool;

    /// Learns that `inputs` are of `class`.
    fn teach(&mut self, inputs: &[f64], class: usize);

    /// The bytes that it holds.
    fn footprint(&self) -> usize;
}

/// What a [`Judge`] makes of a row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Opinion {
    /// One for each class, summing to one. There are none until the first label is known.
    pub probabilities: Vec<f64>,
    /// Whether the row is unlike anything seen.
    pub novel: bool,
}

impl Opinion {
    /// The likeliest class, or the first of those that tie, with its probability.
    pub fn best(&self) -> Option<(usize, f64)> {
        self.probabilities
            .iter()
            .copied()
            .enumerate()
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
    }
}

impl<J: Judge> Learner for J {
    type Label = usize;
    type Answer = Opinion;

    fn predict(&self, inputs: &[f64]) -> Opinion {
        let mut probabilities = vec![0.0; self.classes()];
        let novel = self.weigh(inputs, &mut probabilities);
        Opinion { probabilities, novel }
    }

    fn learn(&mut self, inputs: &[f64], class: usize) {
        self.teach(inputs, class);
    }
}
