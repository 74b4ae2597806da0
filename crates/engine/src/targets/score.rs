//! How well a soft sensor has done.

use sensemble_learn::Prediction;
use serde::{Deserialize, Serialize};

/// A target's record, over predictions as they were issued.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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

/// No count can have come near this, and a confusion matrix of such counts still has a sum.
pub const MOST_COUNTED: u64 = 1 << 47;

/// The sums behind a [`Score`]. Each pair is the model's, then the last label's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    count: u64,
    covered: u64,
    squares: [f64; 2],
    sizes: [f64; 2],
}

impl Tally {
    pub fn add(&mut self, prediction: &Prediction, naive: f64, label: f64) {
        if prediction.value.is_nan() {
            return;
        }
        self.count += 1;
        self.covered += u64::from((prediction.low..=prediction.high).contains(&label));
        for (who, error) in [prediction.value - label, naive - label].into_iter().enumerate() {
            self.squares[who] += error * error;
            self.sizes[who] += error.abs();
        }
    }

    /// Whether one that was loaded can be counted on from.
    pub fn is_sound(&self) -> bool {
        self.covered <= self.count && self.count < MOST_COUNTED
    }

    pub fn score(&self) -> Option<Score> {
        let count = self.count as f64;
        let [rmse, naive_rmse] = self.squares.map(|sum| (sum / count).sqrt());
        let [mae, naive_mae] = self.sizes.map(|sum| sum / count);
        let coverage = self.covered as f64 / count;
        (self.count > 0).then_some(Score { count: self.count, rmse, mae, naive_rmse, naive_mae, coverage })
    }
}
