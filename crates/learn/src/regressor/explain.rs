//! Where a predicted number came from.

use super::{Regressor, Ticket, extrapolation::Extrapolation};
use crate::committee::{Row, Seat, Tier};
use crate::features::Trace;
use crate::members::Member;
use crate::{Bound, ContextShare, Explanation, InputEffect, MemberShare};

impl Regressor {
    /// Explains the prediction that came with `ticket`, unless it was made before the members had a say.
    /// Ask before the next step: trust, effects and contexts are those of the model as it now stands.
    pub fn explain(&self, ticket: &Ticket) -> Option<Explanation> {
        let (verdict, gauge) = (ticket.verdict.as_ref()?, &self.labels.gauge);
        let mut features = ticket.features.clone();
        features.resize(self.inputs.features_len(), 0.0);

        let share = |lasting: bool, (name, (trust, proposal)): (&str, (f32, f32))| MemberShare {
            name: name.into(),
            lasting,
            trust: trust.into(),
            proposal: gauge.reading(proposal),
        };
        // A refiner that changed nothing was not heard. The answering members share what the others leave.
        let (answering, blend) = (&self.lasting.answering, verdict.lasting.refinements[0]);
        let refiners = heard(&self.lasting.refining, Some(""), &verdict.lasting.refinements);
        let refiners: Vec<_> = refiners.filter(|(_, (_, proposal))| *proposal != blend).collect();
        let left = 1.0 - refiners.iter().map(|(_, (trust, _))| trust).sum::<f32>();
        let answerers = heard(answering, None, &verdict.lasting.answers)
            .map(|(name, (trust, proposal))| (name, (left * trust, proposal)));
        let correctors = verdict
            .correction
            .iter()
            .flat_map(|issued| heard(&self.fresh.tier, Some("latest labels"), &issued.proposals));
        let members = answerers
            .chain(refiners)
            .map(|one| share(true, one))
            .chain(correctors.map(|one| share(false, one)))
            .collect();
        let lasting = gauge.reading(verdict.lasting.value + verdict.extrapolation);
        Some(Explanation {
            lasting,
            correction: self.prediction(ticket).value - lasting,
            members,
            contexts: answering.seats.iter().flat_map(|seat| self.contexts(seat, &features)).collect(),
            inputs: self.effects(&features),
        })
    }

    fn effects(&self, features: &[f32]) -> Vec<InputEffect<usize>> {
        let (gauge, space) = (&self.labels.gauge, &mut Row::default());
        let answer = |features: &mut [f32]| {
            let near = self.lasting.propose(features, &self.labels, space).value;
            let far = |lines: &Extrapolation| {
                lines.say() * (self.labels.bounded(lines.answer(features, gauge.zero(), space)) - near)
            };
            gauge.reading(near + self.lasting.extrapolation.as_ref().map_or(0.0, far))
        };
        let views =
            self.lasting.answering.seats.iter().chain(&self.lasting.refining.seats).flat_map(Seat::view);
        InputEffect::all(&self.inputs, views, features, answer)
    }

    fn contexts(&self, seat: &Seat, features: &[f32]) -> Vec<ContextShare<usize>> {
        let Member::Contexts(contexts) = &seat.member else { return Vec::new() };
        let row = seat.row(features, 0.0, &mut Row::default())[0];
        let shares = contexts.holders(&row).map(|holder| {
            let bounded = seat
                .view()
                .filter(|&(lane, ..)| holder.ranges[lane].0.is_finite() || holder.ranges[lane].1.is_finite());
            let bounds = bounded.map(|(lane, feature, zero)| {
                let (input, trace) = Trace::at(feature).unzip();
                let gauge = input.map_or(&self.labels.gauge, |input| self.inputs.gauge(input));
                let (low, high) = holder.ranges[lane];
                let smoothed = trace.is_some_and(|trace| trace != Trace::Now);
                Bound { input, smoothed, low: gauge.reading(low + zero), high: gauge.reading(high + zero) }
            });
            let proposal = self.labels.gauge.reading(holder.proposal);
            ContextShare {
                member: seat.name.clone(),
                bounds: bounds.collect(),
                rows: holder.rows as u32,
                proposal,
            }
        });
        shares.collect()
    }
}

/// Each member's name, trust and proposal, after those of the `base` that a tier of correctors starts from.
fn heard<'a>(
    tier: &'a Tier,
    base: Option<&'a str>,
    proposals: &'a [f32],
) -> impl Iterator<Item = (&'a str, (f32, f32))> {
    let names = base.into_iter().chain(tier.seats.iter().map(|seat| &*seat.name));
    names.zip(tier.trust.weights().iter().copied().zip(proposals.iter().copied()))
}
