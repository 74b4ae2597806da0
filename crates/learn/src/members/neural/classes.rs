//! The network as a classifier: an output for each class, trained on the cross-entropy of their softmax.

use sensemble_core::simd::Lanes;

use super::Neural;
use crate::math::softmax;
use crate::members::Agent;
use crate::voters::{Voting, class};

impl Neural {
    /// As [`Neural::new`], for rows whose label is a class.
    pub fn for_classes(pace: u64, bytes: usize, seed: u64) -> Self {
        Self { classifies: true, ..Self::new(pace, bytes, seed) }
    }
}

/// Turns the `outputs` for a row of class `label` into their errors.
#[inline(always)]
pub fn blame(outputs: &mut [f32], label: f32) {
    softmax(outputs);
    outputs[label as usize] -= 1.0;
    // With many classes, most errors are too small to be worth passing back.
    outputs.iter_mut().filter(|error| error.abs() < 1e-3).for_each(|error| *error = 0.0);
}

impl Voting for Neural {
    fn vote(&self, row: &[Lanes], probabilities: &mut [f32]) -> Option<f32> {
        self.answer(row, probabilities);
        softmax(probabilities);
        None
    }

    fn learn(&mut self, row: &mut [Lanes]) {
        self.perceptron.reach(class(row) + 1);
        Agent::learn(self, row);
    }

    fn widen(&mut self, width: usize) {
        Agent::widen(self, width);
    }

    fn forget(&mut self, lane: usize) {
        Agent::forget(self, lane);
    }

    fn footprint(&self) -> usize {
        Agent::footprint(self)
    }
}
