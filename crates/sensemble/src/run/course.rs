//! A class target's accuracy over time, in bounded memory.

use sensemble_engine::{Time, targets::ClassPrediction};

/// When there are this many stretches, neighbours are joined.
const MOST_STRETCHES: usize = 120;
/// Accuracy over fewer labels is mostly noise.
const FEWEST_LABELS: u64 = 20;

/// Consecutive stretches of equally many labels.
#[derive(Default)]
pub(super) struct Course {
    pub stretches: Vec<Stretch>,
    doublings: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Stretch {
    /// Its last labelled step.
    pub end: Time,
    pub labels: u64,
    /// How often the prediction was right, and how often the last label was.
    pub right: [u64; 2],
}

impl Course {
    pub fn add(&mut self, time: Time, prediction: ClassPrediction, actual: usize) {
        let right = [prediction.class, prediction.naive].map(|class| u64::from(class == actual));
        let one = Stretch { end: time, labels: 1, right };
        match self.stretches.last_mut() {
            Some(last) if last.labels < FEWEST_LABELS << self.doublings => *last = last.and(one),
            _ => self.stretches.push(one),
        }
        if self.stretches.len() > MOST_STRETCHES {
            let pairs = self.stretches.chunks(2);
            self.stretches = pairs.filter_map(|pair| pair.iter().copied().reduce(Stretch::and)).collect();
            self.doublings += 1;
        }
    }
}

impl Stretch {
    fn and(self, next: Self) -> Self {
        let right = [0, 1].map(|who| self.right[who] + next.right[who]);
        Self { end: next.end, labels: self.labels + next.labels, right }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_stretches_loses_no_label() {
        let mut course = Course::default();
        for time in 0..10_001 {
            course.add(
                time,
                ClassPrediction { class: 0, confidence: 1.0, novel: false, naive: 1 },
                usize::from(time < 1000),
            );
        }
        let all = course.stretches.iter().copied().reduce(Stretch::and).unwrap();
        assert_eq!((all.end, all.labels, all.right), (10_000, 10_001, [9001, 1000]));
        assert!(course.stretches.len() <= MOST_STRETCHES && course.stretches[0].right == [0, 160]);
    }
}
