//! Where a prediction came from.

use serde::Serialize;

use super::features::Trace;
use super::{Regressor, Ticket, extrapolation::Extrapolation, tier::Tier};
use crate::committee::{Row, Seat};
use crate::members::Member;

/// The parts of one prediction, in the target's unit. `I` names an input.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation<I = usize> {
    /// The answer from the inputs alone.
    pub lasting: f64,
    /// What the latest labels added to it.
    pub correction: f64,
    /// Every member that was heard.
    pub members: Vec<MemberShare>,
    /// The inputs that moved the lasting answer, strongest first.
    pub inputs: Vec<InputEffect<I>>,
    /// The narrowest context that held the row, in each lasting population.
    pub contexts: Vec<ContextShare<I>>,
}

/// A member's part in a prediction.
#[derive(Clone, Debug, Serialize)]
pub struct MemberShare {
    /// What it is.
    pub name: String,
    /// Whether it answers from the inputs alone. The others start from those members' answer and correct it.
    pub lasting: bool,
    /// Its weight. The lasting members' sum to one, and so do the others'.
    pub trust: f64,
    /// Its own answer.
    pub proposal: f64,
}

/// An input's part in a prediction.
#[derive(Clone, Debug, Serialize)]
pub struct InputEffect<I> {
    /// The input.
    pub input: I,
    /// How much higher the lasting answer is than if this input had stayed at its mean.
    pub effect: f64,
}

/// A context agent that held the row.
#[derive(Clone, Debug, Serialize)]
pub struct ContextShare<I> {
    /// The member that it belongs to.
    pub member: String,
    /// Where it is valid. It holds any value of the inputs that are not here.
    pub bounds: Vec<Bound<I>>,
    /// The rows that it has learned from.
    pub rows: u32,
    /// Its answer, blended with those of the wider contexts around it.
    pub proposal: f64,
}

/// One validity range of a context.
#[derive(Clone, Debug, Serialize)]
pub struct Bound<I> {
    /// The input, or none for the first member's estimate of the target.
    pub input: Option<I>,
    /// Whether the range is of the input's recent past rather than its present reading.
    pub smoothed: bool,
    /// The lower end, which may be infinite.
    pub low: f64,
    /// The upper end, which may be infinite.
    pub high: f64,
}

impl<I> Explanation<I> {
    /// The same with other names for the inputs.
    pub fn named<J>(self, name: impl Fn(I) -> J) -> Explanation<J> {
        let bound = |Bound { input, smoothed, low, high }: Bound<I>| Bound {
            input: input.map(&name),
            smoothed,
            low,
            high,
        };
        let context = |ContextShare { member, bounds, rows, proposal }| ContextShare {
            member,
            bounds: bounds.into_iter().map(bound).collect(),
            rows,
            proposal,
        };
        Explanation {
            lasting: self.lasting,
            correction: self.correction,
            members: self.members,
            inputs: self
                .inputs
                .into_iter()
                .map(|InputEffect { input, effect }| InputEffect { input: name(input), effect })
                .collect(),
            contexts: self.contexts.into_iter().map(context).collect(),
        }
    }
}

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
            inputs: self.effects(&mut features),
        })
    }

    fn effects(&self, features: &mut [f32]) -> Vec<InputEffect<usize>> {
        let (gauge, space) = (&self.labels.gauge, &mut Row::default());
        let mut answer = |features: &mut [f32]| {
            let near = self.lasting.propose(features, &self.labels, space).value;
            let far = |lines: &Extrapolation| {
                lines.say() * (self.labels.bounded(lines.answer(features, gauge.zero(), space)) - near)
            };
            gauge.reading(near + self.lasting.extrapolation.as_ref().map_or(0.0, far))
        };
        let views =
            self.lasting.answering.seats.iter().chain(&self.lasting.refining.seats).flat_map(Seat::view);
        let seen: std::collections::BTreeSet<usize> =
            views.filter_map(|(_, feature, _)| Some(Trace::at(feature)?.0)).collect();
        let whole = answer(features);
        let mut effects = Vec::new();
        for input in seen {
            let mut without = features.to_vec();
            self.inputs.hide(input, &mut without);
            effects.push(InputEffect { input, effect: whole - answer(&mut without) });
        }
        effects.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
        effects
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
