//! How well a target's classes have been predicted.

use serde::{Deserialize, Serialize};

use super::{ClassPrediction, score::MOST_COUNTED};

/// A class target's record, over predictions as they were issued.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassScore {
    /// The predictions whose label has arrived.
    pub count: u64,
    /// The share of them that were right.
    pub accuracy: f64,
    /// The same for repeating the last label that had arrived.
    pub naive_accuracy: f64,
    /// Their mean confidence, which equals the accuracy if it is honest.
    pub confidence: f64,
    /// How many were of inputs unlike any labelled before.
    pub novel: u64,
    /// A row for each actual class, with how often each class was predicted.
    pub confusion: Vec<Vec<u64>>,
}

impl ClassScore {
    /// Whether the model was clearly better than repeating the last label.
    pub fn beats_naive(&self) -> bool {
        1.0 - self.accuracy < 0.98 * (1.0 - self.naive_accuracy)
    }
}

/// The sums behind a [`ClassScore`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ClassTally {
    confusion: Vec<Vec<u64>>,
    naive_right: u64,
    confidence: f64,
    novel: u64,
}

impl ClassTally {
    pub fn add(&mut self, prediction: &ClassPrediction, actual: usize) {
        let classes = 1 + actual.max(prediction.class);
        if classes > self.confusion.len() {
            self.confusion.resize(classes, Vec::new());
            self.confusion.iter_mut().for_each(|row| row.resize(classes, 0));
        }
        self.confusion[actual][prediction.class] += 1;
        self.naive_right += u64::from(prediction.naive == actual);
        self.confidence += prediction.confidence;
        self.novel += u64::from(prediction.novel);
    }

    /// Whether one that was loaded can be counted on from.
    pub fn is_sound(&self) -> bool {
        let mut counts = self.confusion.iter().flatten().chain([&self.naive_right, &self.novel]);
        self.confusion.iter().all(|row| row.len() == self.confusion.len())
            && counts.all(|&count| count < MOST_COUNTED)
    }

    pub fn score(&self) -> Option<ClassScore> {
        let count: u64 = self.confusion.iter().flatten().sum();
        let right: u64 = self.confusion.iter().enumerate().map(|(class, row)| row[class]).sum();
        let [accuracy, naive_accuracy, confidence] =
            [right as f64, self.naive_right as f64, self.confidence].map(|sum| sum / count as f64);
        let (novel, confusion) = (self.novel, self.confusion.clone());
        (count > 0).then_some(ClassScore { count, accuracy, naive_accuracy, confidence, novel, confusion })
    }

    pub fn footprint(&self) -> usize {
        self.confusion.len().pow(2) * size_of::<u64>()
    }
}
