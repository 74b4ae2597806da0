//! Where a predicted number came from.

use super::{Regressor, extrapolation::Extrapolation, ticket::Ticket};
use crate::agents::regression::NumberAgent;
use crate::committee::{Layer, Member};
use crate::explanation::{Bound, ContextShare, Explanation, InputEffect, MemberShare};
use crate::features::Lag;
use crate::models::Scratch;

impl Regressor {
    /// Explains the prediction that came with `ticket`, unless it was made before the members had a say.
    /// Ask before the next step: trust, effects and contexts are those of the model as it now stands.
    pub fn explain(&self, ticket: &Ticket) -> Option<Explanation> {
        let (breakdown, scaler) = (ticket.breakdown.as_ref()?, &self.labels.scaler);
        let mut features = ticket.features.clone();
        features.resize(self.inputs.features_len(), 0.0);

        let share = |lasting: bool, (name, (trust, proposal)): (&str, (f32, f32))| MemberShare {
            name: name.into(),
            lasting,
            trust: trust.into(),
            proposal: scaler.unscale(proposal),
        };
        // A refiner that changed nothing was not heard. The answering members share what the others leave.
        let (answering, blend) = (&self.base.answering, breakdown.base.refinements[0]);
        let refiners = named_proposals(&self.base.refining, Some(""), &breakdown.base.refinements);
        let refiners: Vec<_> = refiners.filter(|(_, (_, proposal))| *proposal != blend).collect();
        let left = 1.0 - refiners.iter().map(|(_, (trust, _))| trust).sum::<f32>();
        let answerers = named_proposals(answering, None, &breakdown.base.answers)
            .map(|(name, (trust, proposal))| (name, (left * trust, proposal)));
        let correctors = breakdown
            .correction
            .iter()
            .flat_map(|issued| named_proposals(&self.update.layer, Some("latest labels"), &issued.proposals));
        let members = answerers
            .chain(refiners)
            .map(|one| share(true, one))
            .chain(correctors.map(|one| share(false, one)))
            .collect();
        let lasting = scaler.unscale(breakdown.base.value + breakdown.extrapolation);
        Some(Explanation {
            lasting,
            correction: self.prediction(ticket).value - lasting,
            members,
            contexts: answering.members.iter().flat_map(|member| self.contexts(member, &features)).collect(),
            inputs: self.effects(&features),
        })
    }

    fn effects(&self, features: &[f32]) -> Vec<InputEffect<usize>> {
        let (scaler, scratch) = (&self.labels.scaler, &mut Scratch::default());
        let answer = |features: &mut [f32]| {
            let near = self.base.propose(features, &self.labels, scratch).value;
            let far = |lines: &Extrapolation| {
                lines.weight() * (self.labels.bounded(lines.answer(features, scaler.zero(), scratch)) - near)
            };
            scaler.unscale(near + self.base.extrapolation.as_ref().map_or(0.0, far))
        };
        let views =
            self.base.answering.members.iter().chain(&self.base.refining.members).flat_map(Member::view);
        InputEffect::all(&self.inputs, views, features, answer)
    }

    fn contexts(&self, member: &Member, features: &[f32]) -> Vec<ContextShare<usize>> {
        let NumberAgent::Contexts(contexts) = &member.agent else { return Vec::new() };
        let row = member.row(features, 0.0, &mut Scratch::default())[0];
        let shares = contexts.active_contexts(&row).map(|active| {
            let bounded = member.view().filter(|&(column, ..)| {
                active.ranges[column].0.is_finite() || active.ranges[column].1.is_finite()
            });
            let bounds = bounded.map(|(column, feature, zero)| {
                let (input, lag) = Lag::at(feature).unzip();
                let scaler = input.map_or(&self.labels.scaler, |input| self.inputs.scaler(input));
                let (low, high) = active.ranges[column];
                let smoothed = lag.is_some_and(|lag| lag != Lag::Now);
                Bound { input, smoothed, low: scaler.unscale(low + zero), high: scaler.unscale(high + zero) }
            });
            let proposal = self.labels.scaler.unscale(active.proposal);
            ContextShare {
                member: member.name.clone(),
                bounds: bounds.collect(),
                rows: active.rows as u32,
                proposal,
            }
        });
        shares.collect()
    }
}

/// Each member's name, trust and proposal, after those of the `base` that a layer of correctors starts from.
fn named_proposals<'a>(
    layer: &'a Layer,
    base: Option<&'a str>,
    proposals: &'a [f32],
) -> impl Iterator<Item = (&'a str, (f32, f32))> {
    let names = base.into_iter().chain(layer.members.iter().map(|member| &*member.name));
    names.zip(layer.trust.weights().iter().copied().zip(proposals.iter().copied()))
}
