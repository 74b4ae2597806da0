//! The voters' log probabilities, laid out for a logarithmic opinion pool.

use sensemble_core::simd::{LANES, Lanes};

use super::novelty::Distances;
use crate::agents::classification::ClassAgent;
use crate::committee::{Layer, Pool};
use crate::learner::MOST_CLASSES;
use crate::math;
use crate::models::Scratch;

/// Added to a probability before its logarithm is taken, so that no voter has a veto.
const PROBABILITY_FLOOR: f32 = 0.003;
/// How far a pool believes, at first, that classes will follow each other as they have.
const PRIOR_TRANSITION_WEIGHT: f32 = 0.5;

/// The base evidence for a class is how common it is, how likely it was a step ago, the same again as far as
/// the inputs have just moved, and then each voter's opinion.
pub const FIRST_BASE: usize = 3;
/// The columns of evidence that the latest labels give.
pub const LABEL_EVIDENCE: usize = 10;
/// The column for how much likelier than usual a class is, after the latest.
pub const TRANSITION: usize = 1;
/// The update evidence is the base answer, what the latest labels say, and then each voter's opinion.
pub const FIRST_UPDATE: usize = 1 + LABEL_EVIDENCE;

/// A pool that takes the geometric mean of so many base `voters`.
pub fn base_pool(voters: usize) -> Pool {
    let mut weights = [0.0; LANES];
    weights[FIRST_BASE..][..voters].fill(1.0 / voters as f32);
    weights[0] = f32::from(voters == 0);
    Pool::new(&weights, FIRST_BASE)
}

/// A pool that starts from the base answer.
pub fn update_pool() -> Pool {
    let mut weights = [0.0; LANES];
    (weights[0], weights[TRANSITION]) = (1.0, PRIOR_TRANSITION_WEIGHT);
    Pool::new(&weights, FIRST_UPDATE)
}

/// Writes each voter's opinion into the `evidence`, from column `first` on.
pub fn add_votes<T>(
    layer: &Layer<ClassAgent, T>,
    features: &[f32],
    scratch: &mut Scratch,
    evidence: &mut [Lanes],
    first: usize,
    distances: &mut Distances,
) {
    let probabilities = &mut [0.0; MOST_CLASSES][..evidence.len()];
    for (column, member) in (first..).zip(&layer.members) {
        distances.push(member.agent.vote(member.row(features, 0.0, scratch), probabilities));
        probabilities.iter_mut().for_each(|share| *share = log(*share));
        evidence.iter_mut().zip(&*probabilities).for_each(|(evidence, &vote)| evidence.0[column] = vote);
    }
}

/// The evidence in a probability: its logarithm, measured from that of zero.
pub fn log(probability: f32) -> f32 {
    log_above(PROBABILITY_FLOOR, probability)
}

/// The probability in which there is so much `evidence`.
pub fn probability(evidence: f32) -> f32 {
    PROBABILITY_FLOOR * evidence.exp_m1()
}

pub fn log_above(floor: f32, probability: f32) -> f32 {
    math::ln(probability * (1.0 / floor) + 1.0)
}
