//! One prediction: hearing the voters, and weighing what they say.

use sensemble_core::simd::{LANES, Lanes};

use super::novelty::Distances;
use super::recent::{CLUES, SUCCESSION};
use super::{ClassTicket, Classifier};
use crate::committee::{Pool, Row, Tier};
use crate::features::Clue;
use crate::math::quick;
use crate::voters::Voter;
use crate::{MOST_CLASSES, Opinion};

/// Added to a probability before its logarithm is taken, so that no voter has a veto.
const DOUBT_FLOOR: f32 = 0.003;
/// The same for the step before's answer, which is weaker evidence.
const BELIEF_FLOOR: f32 = 0.1;
/// How far a pool believes, at first, that classes will follow each other as they have.
const FIRST_SUCCESSION: f32 = 0.5;

/// The lasting evidence for a class is how common it is, how likely it was a step ago, the same again as far as
/// the inputs have just moved, and then each voter's opinion.
pub const FIRST_LASTING: usize = 3;
/// The fresh evidence is the lasting answer, the clues of the latest labels, and then each voter's opinion.
pub const FIRST_FRESH: usize = 1 + CLUES;

/// A pool that takes the geometric mean of so many lasting `voters`.
pub fn lasting_pool(voters: usize) -> Pool {
    let mut weights = [0.0; LANES];
    weights[FIRST_LASTING..][..voters].fill(1.0 / voters as f32);
    weights[0] = f32::from(voters == 0);
    Pool::new(&weights, FIRST_LASTING)
}

/// A pool that starts from the lasting answer.
pub fn fresh_pool() -> Pool {
    let mut weights = [0.0; LANES];
    (weights[0], weights[SUCCESSION]) = (1.0, FIRST_SUCCESSION);
    Pool::new(&weights, FIRST_FRESH)
}

impl Classifier {
    pub(super) fn draft(&self, inputs: &[f64], space: &mut Row) -> (Opinion, ClassTicket) {
        let (features, classes) = (self.inputs.features(inputs), self.classes());
        let (age, last_class) = self.recent.latest(self.step);
        let mut ticket = ClassTicket {
            step: self.step,
            movement: self.inputs.movement(&features),
            features,
            evidence: vec![Lanes::ZERO; 2 * classes],
            lasting: vec![0.0; classes],
            pool: age.ilog2() as usize,
            last_class,
            distances: Distances::default(),
        };
        if classes == 0 {
            return (Opinion::default(), ticket);
        }
        let moved = ticket.movement - self.pace.mean;
        let ClassTicket { features, evidence, lasting, distances, .. } = &mut ticket;
        let (for_lasting, for_fresh) = evidence.split_at_mut(classes);

        for (class, evidence) in for_lasting.iter_mut().enumerate() {
            let believed = self.belief.get(class).map_or(0.0, |&share| log_above(BELIEF_FLOOR, share));
            evidence.0[..FIRST_LASTING].copy_from_slice(&[
                self.recent.commonness(class),
                believed,
                believed * moved,
            ]);
        }
        hear(&self.lasting, features, space, for_lasting, FIRST_LASTING, distances);
        self.lasting.trust.combine(for_lasting, lasting);

        for_fresh.iter_mut().zip(&*lasting).for_each(|(evidence, &share)| evidence.0[0] = log(share));
        if self.hears_labels {
            self.recent.testify(age, moved, for_fresh);
            features[Clue::LastClass as usize] = last_class as f32;
        }
        features[Clue::FirstOpinion as usize] = for_fresh[0].0[0] - log(1.0 - lasting[0]);
        hear(&self.fresh, features, space, for_fresh, FIRST_FRESH, distances);
        let novel = self.novelty.is_novel(distances, features);
        (Opinion { probabilities: self.conclude(&ticket), novel }, ticket)
    }

    /// The probabilities that the evidence in `ticket` gives.
    pub(super) fn conclude(&self, ticket: &ClassTicket) -> Vec<f64> {
        let Some(pool) = self.pool(ticket) else { return self.recent.among_seen(&ticket.lasting) };
        let answer = &mut [0.0; MOST_CLASSES][..ticket.lasting.len()];
        pool.combine(ticket.fresh_evidence(), answer);
        self.recent.among_seen(answer)
    }

    /// The pool for the age that the latest label had, if one has been judged at that age.
    pub(super) fn pool(&self, ticket: &ClassTicket) -> Option<&Pool> {
        self.fresh.trust.get(ticket.pool)?.as_ref()
    }
}

/// Writes each voter's opinion into the `evidence`, from lane `first` on.
pub fn hear<T>(
    tier: &Tier<Voter, T>,
    features: &[f32],
    space: &mut Row,
    evidence: &mut [Lanes],
    first: usize,
    distances: &mut Distances,
) {
    let probabilities = &mut [0.0; MOST_CLASSES][..evidence.len()];
    for (lane, seat) in (first..).zip(&tier.seats) {
        distances.push(seat.member.vote(seat.row(features, 0.0, space), probabilities));
        probabilities.iter_mut().for_each(|share| *share = log(*share));
        evidence.iter_mut().zip(&*probabilities).for_each(|(evidence, &said)| evidence.0[lane] = said);
    }
}

/// The evidence in a probability: its logarithm, measured from that of zero.
pub fn log(probability: f32) -> f32 {
    log_above(DOUBT_FLOOR, probability)
}

/// The probability in which there is so much `evidence`.
pub fn probability(evidence: f32) -> f32 {
    DOUBT_FLOOR * evidence.exp_m1()
}

fn log_above(floor: f32, probability: f32) -> f32 {
    quick::ln(probability * (1.0 / floor) + 1.0)
}
