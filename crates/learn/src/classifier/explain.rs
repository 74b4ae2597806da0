//! Where a predicted class came from.

use sensemble_core::simd::Lanes;

use super::hearing::{FIRST_FRESH, FIRST_LASTING, hear, probability};
use super::novelty::Distances;
use super::{ClassTicket, Classifier};
use crate::classes::tree::Table;
use crate::committee::{Pool, Row, Seat};
use crate::features::Trace;
use crate::voters::Voter;
use crate::{Explanation, InputEffect, MemberShare, Opinion};

impl Classifier {
    /// Explains the prediction that came with `ticket`, in probabilities of the class that it named. Ask before
    /// the next step: trust and effects are those of the model as it now stands.
    pub fn explain(&self, ticket: &ClassTicket) -> Option<Explanation> {
        let (class, confidence) = Opinion { probabilities: self.conclude(ticket), novel: false }.best()?;
        let mut members =
            shares(&self.lasting.seats, &self.lasting.trust, FIRST_LASTING, &ticket.evidence[class]);
        if let Some(pool) = self.pool(ticket) {
            members.extend(shares(&self.fresh.seats, pool, FIRST_FRESH, &ticket.fresh_evidence()[class]));
        }
        let mut features = ticket.features.clone();
        features.resize(self.inputs.features_len(), 0.0);
        let answer = |features: &[f32]| {
            let (mut evidence, mut answer) = (ticket.lasting_evidence().to_vec(), ticket.lasting.clone());
            hear(
                &self.lasting,
                features,
                &mut Row::default(),
                &mut evidence,
                FIRST_LASTING,
                &mut Distances::default(),
            );
            self.lasting.trust.combine(&evidence, &mut answer);
            f64::from(answer[class])
        };
        let inputs = InputEffect::all(
            &self.inputs,
            self.lasting.seats.iter().flat_map(Seat::view),
            &features,
            |features| answer(features),
        );
        let lasting = f64::from(ticket.lasting[class]);
        Some(Explanation { lasting, correction: confidence - lasting, members, inputs, contexts: Vec::new() })
    }

    /// Each tree that sits in it, by name, in the inputs' own numbers and units.
    pub fn trees(&self) -> Vec<(&str, Table)> {
        let in_own_units = |seat: &Seat<Voter>, mut table: Table| {
            let inputs: Vec<_> =
                seat.view().filter_map(|(_, feature, _)| Some(Trace::at(feature)?.0)).collect();
            for condition in table.0.iter_mut().filter_map(|row| row.condition.as_mut()) {
                condition.input = inputs[condition.input];
                let gauge = self.inputs.gauge(condition.input);
                for value in
                    condition.above.iter_mut().chain(&mut condition.up_to).chain(&mut condition.range)
                {
                    *value = gauge.reading(*value as f32);
                }
            }
            table
        };
        let seats = self.lasting.seats.iter();
        seats.filter_map(|seat| Some((seat.name.as_str(), in_own_units(seat, seat.member.tree()?)))).collect()
    }
}

/// The voters' weights in `pool`, made to sum to one, and what each said.
fn shares(seats: &[Seat<Voter>], pool: &Pool, first: usize, evidence: &Lanes) -> Vec<MemberShare> {
    let total = pool.weights()[first..].iter().take(seats.len()).sum::<f32>().max(f32::MIN_POSITIVE);
    let share = |(lane, seat): (usize, &Seat<Voter>)| MemberShare {
        name: seat.name.clone(),
        lasting: first == FIRST_LASTING,
        trust: (pool.weights()[lane] / total).into(),
        proposal: probability(evidence.0[lane]).min(1.0).into(),
    };
    (first..).zip(seats).map(share).collect()
}
