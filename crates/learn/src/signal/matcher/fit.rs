//! What a node works out from its examples: each view's scale, the discriminants, and the trust in all of them.
//!
//! Every view and discriminant is an agent that says how unlike the event each example is. An example's weight
//! falls exponentially with the trusted sum of what they say, and a class has the mean weight of its examples.

use std::collections::BTreeMap;

use sensemble_core::kernels::dot;
use serde::{Deserialize, Serialize};

use super::discriminant::{Discriminant, GROUPS};
use super::distances::{DistanceMatrix, Example};
use super::novelty::Novelty;
use super::prior::prior;
use super::scale::Scale;
use super::trust::{self, AGENTS, LeftOut};
use crate::signal::{features::Distances, series::highest, views::View};

const VIEWS: usize = View::ALL.len();

/// The trust that a discriminant starts with, when every example has another of its class.
const DISCRIMINANT: f32 = 0.4;

/// What a [`Matcher`](super::Matcher) makes of an event.
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    /// Each class that it has an example of, in order, with its probability.
    pub probabilities: Vec<(usize, f32)>,
    /// From 0 to 1. Above a half, even the best example matches worse than examples match each other.
    pub novelty: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fit {
    scales: [Scale; VIEWS],
    /// For each of the groups of views, unless the examples cannot support one.
    discriminants: Vec<Option<Discriminant>>,
    trust: [f32; AGENTS],
    /// For each example, the classes that it may be of, with their chances.
    soft_labels: Vec<Vec<(usize, f32)>>,
    /// How well examples match their own classes, and other classes. A class of one example has only the second.
    within: Option<Novelty>,
    between: Novelty,
    pub record: [usize; 2],
}

impl Fit {
    pub fn of(examples: &[Example]) -> Self {
        let (table, all) = (DistanceMatrix::of(examples), 0..examples.len());
        let scales: [Scale; VIEWS] = std::array::from_fn(|view| Scale::of(&table.measured(view, None)));
        let tested: Vec<usize> = all.clone().filter(|&example| table.peers(example) > 0).collect();
        let fit = |group| if tested.is_empty() { None } else { Discriminant::fit(group, &scales, &table) };
        let (discriminants, left_out): (Vec<_>, Vec<_>) =
            GROUPS.into_iter().map(fit).map(Option::unzip).unzip();
        let mut trust = [DISCRIMINANT * tested.len() as f32 / examples.len() as f32; AGENTS];
        trust[..VIEWS].copy_from_slice(&prior(&table, &scales));

        let case = |a: usize| {
            let scores: Vec<_> = left_out.iter().map(|scores| Some(&scores.as_ref()?[a][..])).collect();
            let costs =
                table.others(a).map(|b| agent_costs(&scales, &table.distances[a][b], &scores, b)).collect();
            let classes = table.others(a).map(|b| table.classes[b]).collect();
            LeftOut { class: table.classes[a], costs, classes }
        };
        let some = tested.iter().copied().step_by(tested.len().div_ceil(trust::MAX_LEFT_OUT).max(1));
        let cases: Vec<LeftOut> = some.map(case).collect();
        let trust = trust::optimise(trust, &cases);
        let record = [cases.iter().filter(|case| case.is_right(&trust)).count(), cases.len()];
        // Of two examples that disagree, either could be the wrong one.
        let soft_label = |a: usize| match table.peers(a) {
            ..2 => vec![(table.classes[a], 1.0)],
            _ => case(a).soft_label(&trust, record),
        };
        let soft_labels = all.clone().map(soft_label).collect();
        let mut fit = Self {
            scales,
            discriminants,
            trust,
            soft_labels,
            within: None,
            between: Novelty::default(),
            record,
        };

        let matched = |a: usize, between: bool| {
            let others = table.others(a).filter(|&b| !(between && table.same_class(a, b)));
            fit.nearest(others.map(|b| (&table.distances[a][b], table.classes[b]))).0
        };
        let within: Vec<Distances> = tested.iter().map(|&a| matched(a, false)).collect();
        let between: Vec<Distances> = all.map(|a| matched(a, true)).collect();
        fit.within = (!within.is_empty()).then(|| Novelty::within_classes(&within, &between, &fit.shares()));
        fit.between = Novelty::between_classes(&between, &fit.shares());
        fit
    }

    pub fn examples(&self) -> usize {
        self.soft_labels.len()
    }

    /// `distances` are to each of `examples`, which begin with those that it was fitted to. So many `neighbours`
    /// have seen the event too.
    pub fn classify(&self, distances: &[Distances], examples: &[Example], neighbours: usize) -> Match {
        let classes = || examples.iter().map(|example| example.class);
        let score = |(discriminant, group): (&Option<Discriminant>, _)| {
            Some(discriminant.as_ref()?.scores(group, &self.scales, distances, classes()))
        };
        let scores: Vec<_> = self.discriminants.iter().zip(GROUPS).map(score).collect();
        let scores: Vec<_> = scores.iter().map(Option::as_deref).collect();
        let similarity =
            |(at, distances)| -dot(&agent_costs(&self.scales, distances, &scores, at), &self.trust);
        let similarity: Vec<f32> = distances.iter().enumerate().map(similarity).collect();

        // Each class's sum of weights, and its count of examples.
        let (best, mut sums) = (highest(&similarity), BTreeMap::<usize, (f32, f32)>::new());
        for (at, (class, similarity)) in classes().zip(similarity).enumerate() {
            let (weight, labelled) = ((similarity - best).exp(), [(class, 1.0)]);
            for &(label, chance) in self.soft_labels.get(at).map_or(&labelled[..], Vec::as_slice) {
                sums.entry(label).or_default().0 += chance * weight;
            }
            sums.entry(class).or_default().1 += 1.0;
        }
        let means = || sums.iter().map(|(&class, (sum, count))| (class, sum / count));
        let total: f32 = means().map(|mean| mean.1).sum();
        let (nearest, same) = self.nearest(distances.iter().zip(classes()));
        let novelty = self.within.as_ref().filter(|_| same > 1).unwrap_or(&self.between);
        Match {
            probabilities: means().map(|(class, mean)| (class, mean / total)).collect(),
            novelty: novelty.novelty(&nearest, &self.shares(), neighbours),
        }
    }

    /// A discriminant's trust is shared among its views.
    pub fn shares(&self) -> [f32; VIEWS] {
        let mut shares: [f32; VIEWS] = std::array::from_fn(|view| self.trust[view]);
        for (group, trust) in GROUPS.iter().zip(&self.trust[VIEWS..]) {
            group.iter().for_each(|&view| shares[view as usize] += trust / group.len() as f32);
        }
        let total = shares.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        shares.map(|share| share / total)
    }

    /// The logarithm of the least distance, in each view, to the class of the example that is nearest over all,
    /// and that class's count of examples.
    fn nearest<'a>(
        &self,
        examples: impl Iterator<Item = (&'a Distances, usize)> + Clone,
    ) -> (Distances, usize) {
        let shares = self.shares();
        let overall = |(distances, class): (&Distances, usize)| {
            let standard: Distances = std::array::from_fn(|view| self.scales[view].standard(distances[view]));
            (dot(&standard, &shares), class)
        };
        let best = examples.clone().map(overall).min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1);
        let same: Vec<_> = examples.filter(|example| Some(example.1) == best).collect();
        let least = |view: usize| same.iter().map(|example| example.0[view]).fold(f32::NAN, f32::min);
        (std::array::from_fn(|view| self.scales[view].fine(least(view))), same.len())
    }
}

/// How unlike the event each agent finds one example. `scores` are the discriminants', for each example.
fn agent_costs(
    scales: &[Scale],
    distances: &Distances,
    scores: &[Option<&[f32]>],
    example: usize,
) -> [f32; AGENTS] {
    std::array::from_fn(|agent| match agent.checked_sub(VIEWS) {
        None => scales[agent].standard(distances[agent]),
        Some(group) => scores[group].map_or(0.0, |scores| -scores[example]),
    })
}
