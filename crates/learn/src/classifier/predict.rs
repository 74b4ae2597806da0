//! How one step's evidence becomes probabilities.

use sensemble_core::simd::Lanes;

use super::evidence::{FIRST_BASE, FIRST_UPDATE, add_votes, log, log_above};
use super::novelty::Distances;
use super::{ClassTicket, Classifier};
use crate::committee::Pool;
use crate::features::LabelFeature;
use crate::learner::{MOST_CLASSES, Opinion};
use crate::models::Scratch;

/// Added to the step before's probabilities before their logarithm is taken, as they are weak evidence.
const PREVIOUS_FLOOR: f32 = 0.1;

impl Classifier {
    pub(super) fn evaluate(&self, inputs: &[f64], scratch: &mut Scratch) -> (Opinion, ClassTicket) {
        let (features, classes) = (self.inputs.features(inputs), self.classes());
        let (age, last_class) = self.recent.latest(self.step);
        let mut ticket = ClassTicket {
            step: self.step,
            movement: self.inputs.movement(&features),
            features,
            evidence: vec![Lanes::ZERO; 2 * classes],
            base: vec![0.0; classes],
            pool: age.ilog2() as usize,
            last_class,
            distances: Distances::default(),
        };
        if classes == 0 {
            return (Opinion::default(), ticket);
        }
        let moved = ticket.movement - self.usual_movement.mean;
        let ClassTicket { features, evidence, base, distances, .. } = &mut ticket;
        let (for_base, for_update) = evidence.split_at_mut(classes);

        for (class, evidence) in for_base.iter_mut().enumerate() {
            let persistence = self.previous.get(class).map_or(0.0, |&share| log_above(PREVIOUS_FLOOR, share));
            evidence.0[..FIRST_BASE].copy_from_slice(&[
                self.recent.log_prior(class),
                persistence,
                persistence * moved,
            ]);
        }
        add_votes(&self.base, features, scratch, for_base, FIRST_BASE, distances);
        self.base.trust.combine(for_base, base);

        for_update.iter_mut().zip(&*base).for_each(|(evidence, &share)| evidence.0[0] = log(share));
        if self.has_last_label {
            self.recent.add_evidence(age, moved, for_update);
            features[LabelFeature::LastClass as usize] = last_class as f32;
        }
        features[LabelFeature::FirstProposal as usize] = for_update[0].0[0] - log(1.0 - base[0]);
        add_votes(&self.update, features, scratch, for_update, FIRST_UPDATE, distances);
        let novel = self.novelty.is_novel(distances, features);
        (Opinion { probabilities: self.probabilities(&ticket), novel }, ticket)
    }

    /// The probabilities that the evidence in `ticket` gives.
    pub(super) fn probabilities(&self, ticket: &ClassTicket) -> Vec<f64> {
        let Some(pool) = self.pool(ticket) else { return self.recent.among_seen(&ticket.base) };
        let answer = &mut [0.0; MOST_CLASSES][..ticket.base.len()];
        pool.combine(ticket.update_evidence(), answer);
        self.recent.among_seen(answer)
    }

    /// The pool for the age that the latest label had, if one has been judged at that age.
    pub(super) fn pool(&self, ticket: &ClassTicket) -> Option<&Pool> {
        self.update.trust.get(ticket.pool)?.as_ref()
    }
}
