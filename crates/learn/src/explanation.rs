//! Where a prediction came from.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::features::{Inputs, Lag};

/// The parts of one prediction, in the target's unit or as probabilities of the class named. `I` names an input.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation<I = usize> {
    /// The answer from the inputs alone.
    pub lasting: f64,
    /// What the latest labels added to it.
    pub correction: f64,
    /// Every member that was heard.
    pub members: Vec<MemberShare>,
    /// The inputs that moved the base answer, strongest first.
    pub inputs: Vec<InputEffect<I>>,
    /// The narrowest context that held the row, in each base population.
    pub contexts: Vec<ContextShare<I>>,
}

/// A member's part in a prediction.
#[derive(Clone, Debug, Serialize)]
pub struct MemberShare {
    /// What it is.
    pub name: String,
    /// Whether it answers from the inputs alone. The others start from those members' answer and correct it.
    pub lasting: bool,
    /// Its weight. The base members' sum to one, and so do the others'.
    pub trust: f64,
    /// Its own answer.
    pub proposal: f64,
}

/// An input's part in a prediction.
#[derive(Clone, Debug, Serialize)]
pub struct InputEffect<I> {
    /// The input.
    pub input: I,
    /// How much higher the base answer is than if this input had stayed at its mean.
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

impl InputEffect<usize> {
    /// The effect on `answer` of each input that is in these `views` of the members, strongest first.
    pub(crate) fn all(
        inputs: &Inputs,
        views: impl Iterator<Item = (usize, usize, f32)>,
        features: &[f32],
        mut answer: impl FnMut(&mut [f32]) -> f64,
    ) -> Vec<Self> {
        let seen: BTreeSet<usize> = views.filter_map(|(_, feature, _)| Some(Lag::at(feature)?.0)).collect();
        let whole = answer(&mut features.to_vec());
        let mut effects = Vec::new();
        for input in seen {
            let mut without = features.to_vec();
            inputs.hide(input, &mut without);
            effects.push(Self { input, effect: whole - answer(&mut without) });
        }
        effects.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
        effects
    }
}
