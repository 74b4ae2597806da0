//! The one interface of every learner.

use serde::{Deserialize, Serialize};

use crate::math::arg_max;

/// The most classes that a [`Classifier`](crate::Classifier) tells apart.
pub const MOST_CLASSES: usize = 256;

/// Something that predicts a label from inputs and learns one row at a time.
///
/// Inputs are known by their position. One that is not finite is missing, a longer row brings new inputs,
/// and a shorter one lacks its last.
pub trait Learner {
    /// What it is taught.
    type Label;
    /// What it says.
    type Answer;

    /// Answers for the next row, and changes nothing.
    fn predict(&self, inputs: &[f64]) -> Self::Answer;

    /// Learns the next row.
    fn learn(&mut self, inputs: &[f64], label: Self::Label);
}

/// A number with its 90% interval. Every field is NaN until the first label is known.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Prediction {
    /// The best guess.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
}

/// What a learner of classes makes of a row.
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
        arg_max(self.probabilities.iter().zip(0..).map(|(&share, class)| (share, (class, share))))
    }
}
