//! Where a predicted class came from.

use sensemble_core::simd::Lanes;

use super::evidence::{FIRST_BASE, FIRST_UPDATE, add_votes, probability};
use super::novelty::Distances;
use super::{ClassTicket, Classifier};
use crate::agents::classification::ClassAgent;
use crate::classes::tree::Table;
use crate::committee::{Member, Pool};
use crate::explanation::{Explanation, InputEffect, MemberShare};
use crate::features::Lag;
use crate::learner::Opinion;
use crate::models::Scratch;

impl Classifier {
    /// Explains the prediction that came with `ticket`, in probabilities of the class that it named. Ask before
    /// the next step: trust and effects are those of the model as it now stands.
    pub fn explain(&self, ticket: &ClassTicket) -> Option<Explanation> {
        let (class, confidence) =
            Opinion { probabilities: self.probabilities(ticket), novel: false }.best()?;
        let mut members = shares(&self.base.members, &self.base.trust, FIRST_BASE, &ticket.evidence[class]);
        if let Some(pool) = self.pool(ticket) {
            members.extend(shares(
                &self.update.members,
                pool,
                FIRST_UPDATE,
                &ticket.update_evidence()[class],
            ));
        }
        let mut features = ticket.features.clone();
        features.resize(self.inputs.features_len(), 0.0);
        let answer = |features: &[f32]| {
            let (mut evidence, mut answer) = (ticket.base_evidence().to_vec(), ticket.base.clone());
            add_votes(
                &self.base,
                features,
                &mut Scratch::default(),
                &mut evidence,
                FIRST_BASE,
                &mut Distances::default(),
            );
            self.base.trust.combine(&evidence, &mut answer);
            f64::from(answer[class])
        };
        let inputs = InputEffect::all(
            &self.inputs,
            self.base.members.iter().flat_map(Member::view),
            &features,
            |features| answer(features),
        );
        let lasting = f64::from(ticket.base[class]);
        Some(Explanation { lasting, correction: confidence - lasting, members, inputs, contexts: Vec::new() })
    }

    /// Each tree that sits in it, by name, in the inputs' own numbers and units.
    pub fn trees(&self) -> Vec<(&str, Table)> {
        let in_own_units = |member: &Member<ClassAgent>, mut table: Table| {
            let inputs: Vec<_> =
                member.view().filter_map(|(_, feature, _)| Some(Lag::at(feature)?.0)).collect();
            for condition in table.0.iter_mut().filter_map(|row| row.condition.as_mut()) {
                condition.input = inputs[condition.input];
                let scaler = self.inputs.scaler(condition.input);
                for value in
                    condition.above.iter_mut().chain(&mut condition.up_to).chain(&mut condition.range)
                {
                    *value = scaler.unscale(*value as f32);
                }
            }
            table
        };
        let members = self.base.members.iter();
        members
            .filter_map(|member| Some((member.name.as_str(), in_own_units(member, member.agent.tree()?))))
            .collect()
    }
}

/// The voters' weights in `pool`, made to sum to one, and what each said.
fn shares(members: &[Member<ClassAgent>], pool: &Pool, first: usize, evidence: &Lanes) -> Vec<MemberShare> {
    let total = pool.weights()[first..].iter().take(members.len()).sum::<f32>().max(f32::MIN_POSITIVE);
    let share = |(column, member): (usize, &Member<ClassAgent>)| MemberShare {
        name: member.name.clone(),
        lasting: first == FIRST_BASE,
        trust: (pool.weights()[column] / total).into(),
        proposal: probability(evidence.0[column]).min(1.0).into(),
    };
    (first..).zip(members).map(share).collect()
}
