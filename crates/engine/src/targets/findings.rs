//! What a soft sensor says, and how well it has done.

/// A target's value at one step, from inputs up to that step and the labels that had arrived.
///
/// Every field is NaN until the first label arrives.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    /// The best guess.
    pub value: f64,
    /// The lower end of the 90% interval.
    pub low: f64,
    /// The upper end of the 90% interval.
    pub high: f64,
}

/// A target's record, over predictions as they were issued.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// The predictions whose label has arrived.
    pub count: u64,
    /// Their root mean square error.
    pub rmse: f64,
    /// Their mean absolute error.
    pub mae: f64,
    /// The root mean square error of repeating the last label that had arrived.
    pub naive_rmse: f64,
    /// The mean absolute error of the same.
    pub naive_mae: f64,
    /// The share of labels inside their 90% interval.
    pub coverage: f64,
}

impl Score {
    /// Whether the model was clearly better than repeating the last label.
    pub fn beats_naive(&self) -> bool {
        self.rmse < 0.98 * self.naive_rmse
    }
}
