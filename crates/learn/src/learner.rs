//! The one interface of every learner.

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
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Prediction {
    /// The best guess.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
}
