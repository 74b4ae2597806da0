//! Any [`Judge`] as a voter.

use sensemble_core::{
    linalg::ridge::MAX_BLOCKS,
    simd::{LANES, Lanes, flat},
};

use super::{Voting, class};
use crate::{Judge, MOST_CLASSES};

/// A judge, and how many inputs it is given.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Seated<J> {
    pub judge: J,
    inputs: usize,
}

impl<J> Seated<J> {
    pub fn new(judge: J) -> Self {
        Self { judge, inputs: 0 }
    }
}

fn inputs(row: &[Lanes]) -> [f64; MAX_BLOCKS * LANES] {
    std::array::from_fn(|input| flat(row).get(input + 1).map_or(0.0, |&value| value.into()))
}

impl<J: Judge> Voting for Seated<J> {
    fn vote(&self, row: &[Lanes], probabilities: &mut [f32]) -> Option<f32> {
        let shares = &mut [0.0; MOST_CLASSES][..self.judge.classes()];
        let novel = self.judge.weigh(&inputs(row)[..self.inputs], shares);
        probabilities.iter_mut().zip(shares).for_each(|(probability, share)| *probability = *share as f32);
        Some(if novel { f32::MAX } else { 0.0 })
    }

    fn learn(&mut self, row: &mut [Lanes]) {
        self.judge.teach(&inputs(row)[..self.inputs], class(row));
    }

    fn widen(&mut self, width: usize) {
        self.inputs = width - 1;
    }

    fn footprint(&self) -> usize {
        self.judge.footprint()
    }
}
