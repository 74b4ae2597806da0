//! What a node works out from its examples: each view's scale, the discriminants, and the trust in all of them.
//!
//! Every view and discriminant is an agent that says how unlike the event each example is. An example's weight
//! falls exponentially with the trusted sum of what they say, and a class has the weights of its examples.

use serde::{Deserialize, Serialize};

use super::discriminant::{Discriminant, GROUPS};
use super::novelty::Novelty;
use super::trust::{self, Trial};
use super::{Example, Match};
use crate::signal::View;
use crate::signal::impression::Distances;
use crate::signal::sums::{deviation, dot, highest, mean};

const VIEWS: usize = View::ALL.len();
pub const AGENTS: usize = VIEWS + GROUPS.len();

/// The trust that a discriminant starts with, when every example has another of its class.
const DISCRIMINANT: f32 = 0.4;
/// The trust that a view gains when classes are `e` times as far from each other as their own examples are.
const SEPARATION: f32 = 3.0;
/// Fewer examples than this do not show how well examples usually match.
const FEW: usize = 8;
/// As classes get several examples, the views that were favoured for want of evidence fall towards this.
const EVEN: f32 = 0.3;
/// Less than any distance that matters, even in units as small as a strain.
const TINY: f32 = 1e-15;

/// The trust in a view before any evidence, which is all there is while each class has one example. Then the
/// question can only be which source an event is from, and a source repeats its waveform at any strength.
fn prior(view: View) -> f32 {
    match view {
        View::Level | View::Rest => 0.0,
        View::Waveform => 1.4,
        View::Envelope => 0.7,
        View::Share | View::Duration | View::Spectrum | View::Resonance => 0.35,
        _ => 0.15,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fit {
    examples: usize,
    scales: [Scale; VIEWS],
    /// For each of the groups of views, unless the examples cannot support one.
    discriminants: Vec<Option<Discriminant>>,
    trust: [f32; AGENTS],
    /// How well examples match their own classes, and other classes. A class of one example has only the second.
    twins: Option<Novelty>,
    strangers: Novelty,
    pub record: [usize; 2],
}

/// The distances that one view finds among the examples.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Scale {
    pub mean_square: f32,
    offset: f32,
    centre: f32,
    spread: f32,
}

impl Scale {
    fn of(distances: &[f32]) -> Self {
        let offset = 0.5 * mean(distances) + TINY;
        let logarithms: Vec<f32> = distances.iter().map(|distance| (distance + offset).ln()).collect();
        Self {
            mean_square: dot(distances, distances) / distances.len().max(1) as f32 + TINY * TINY,
            offset,
            centre: mean(&logarithms),
            // Two or three examples show little spread, or none, by chance.
            spread: deviation(&logarithms) + 0.3 / distances.len().max(1) as f32,
        }
    }

    /// A distance in deviations from the usual one. The logarithm keeps one wild view from overruling the rest.
    fn standard(&self, distance: f32) -> f32 {
        if distance.is_nan() { 0.0 } else { ((distance + self.offset).ln() - self.centre) / self.spread }
    }
}

impl Fit {
    pub fn of(examples: &[Example]) -> Self {
        let count = examples.len();
        let classes: Vec<usize> = examples.iter().map(|example| example.class).collect();
        let pairs = || (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
        let mut table = vec![vec![[0.0; VIEWS]; count]; count];
        for (a, b) in pairs() {
            table[a][b] = examples[a].scene.distances(&examples[b].scene);
            table[b][a] = table[a][b];
        }
        let among = |view: usize, same: Option<bool>| -> Vec<f32> {
            let chosen = pairs().filter(|&(a, b)| same.is_none_or(|same| same == (classes[a] == classes[b])));
            chosen.map(|(a, b)| table[a][b][view]).filter(|distance| !distance.is_nan()).collect()
        };
        let scales: [Scale; VIEWS] = std::array::from_fn(|view| Scale::of(&among(view, None)));
        let has_twin = |&a: &usize| (0..count).any(|b| a != b && classes[a] == classes[b]);
        let tested: Vec<usize> = (0..count).filter(has_twin).collect();
        let fit = |group| {
            if tested.is_empty() { None } else { Discriminant::fit(group, &scales, &table, &classes) }
        };
        let (discriminants, left_out): (Vec<_>, Vec<_>) =
            GROUPS.into_iter().map(fit).map(Option::unzip).unzip();

        let evidence = tested.len() as f32 / count as f32;
        let start = std::array::from_fn(|agent| match View::ALL.get(agent) {
            Some(&view) => {
                let apart = separation(&among(agent, Some(true)), &among(agent, Some(false)));
                prior(view) + 0.75 * evidence * (EVEN - prior(view)).min(0.0) + apart
            }
            None => DISCRIMINANT * evidence,
        });
        let mut fit = Self {
            examples: count,
            scales,
            discriminants,
            trust: start,
            twins: None,
            strangers: Novelty::default(),
            record: [0; 2],
        };
        let trial = |&a: &usize| {
            let scores: Vec<_> =
                left_out.iter().map(|scores| scores.as_ref().map(|scores| scores[a].clone())).collect();
            let others = (0..count).filter(|&b| b != a);
            let said = others.clone().map(|b| fit.hear(&table[a][b], &scores, b)).collect();
            Trial { said, right: others.map(|b| classes[a] == classes[b]).collect() }
        };
        let trials: Vec<Trial> =
            tested.iter().step_by(tested.len().div_ceil(trust::MOST_TRIALS).max(1)).map(trial).collect();
        fit.trust = trust::earned(start, &trials);
        fit.record = [trials.iter().filter(|trial| trial.is_won(&fit.trust)).count(), trials.len()];

        let matched = |a: usize, strangers: bool| {
            let others = (0..count).filter(|&b| b != a && !(strangers && classes[a] == classes[b]));
            fit.nearest(others.map(|b| (&table[a][b], classes[b]))).0
        };
        let twins: Vec<Distances> = tested.iter().map(|&a| matched(a, false)).collect();
        let strangers: Vec<Distances> = (0..count).map(|a| matched(a, true)).collect();
        fit.twins = (!twins.is_empty()).then(|| Novelty::of(&twins, &fit.shares(), twins.len() < FEW));
        fit.strangers = Novelty::of(&strangers, &fit.shares(), true);
        fit
    }

    pub fn examples(&self) -> usize {
        self.examples
    }

    /// `distances` are to each of `examples`, which begin with those that it was fitted to.
    pub fn judge(&self, distances: &[Distances], examples: &[Example]) -> Match {
        let score = |(discriminant, group): (&Option<Discriminant>, _)| {
            Some(discriminant.as_ref()?.scores(
                group,
                &self.scales,
                distances,
                examples.iter().map(|e| e.class),
            ))
        };
        let scores: Vec<_> = self.discriminants.iter().zip(GROUPS).map(score).collect();
        let likeness = |(at, distances)| -dot(&self.hear(distances, &scores, at), &self.trust);
        let likeness: Vec<f32> = distances.iter().enumerate().map(likeness).collect();
        let (best, mut weights) = (highest(&likeness), std::collections::BTreeMap::<usize, f32>::new());
        for (example, likeness) in examples.iter().zip(likeness) {
            *weights.entry(example.class).or_default() += (likeness - best).exp();
        }
        let total: f32 = weights.values().sum();
        let (nearest, kin) = self.nearest(distances.iter().zip(examples.iter().map(|example| example.class)));
        Match {
            probabilities: weights.into_iter().map(|(class, weight)| (class, weight / total)).collect(),
            novelty: self
                .twins
                .as_ref()
                .filter(|_| kin > 1)
                .unwrap_or(&self.strangers)
                .judge(&nearest, &self.shares()),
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

    /// How unlike the event each agent finds one example.
    fn hear(&self, distances: &Distances, scores: &[Option<Vec<f32>>], example: usize) -> [f32; AGENTS] {
        std::array::from_fn(|agent| match agent.checked_sub(VIEWS) {
            None => self.scales[agent].standard(distances[agent]),
            Some(group) => scores[group].as_ref().map_or(0.0, |scores| -scores[example]),
        })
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
        let kin: Vec<_> = examples.filter(|example| Some(example.1) == best).collect();
        let nearest = std::array::from_fn(|view| {
            let least = kin.iter().map(|example| example.0[view]).fold(f32::NAN, f32::min);
            (least + self.scales[view].offset / 25.0).ln()
        });
        (nearest, kin.len())
    }
}

/// A few examples are often matched without fault by many views. The one that keeps classes furthest apart,
/// beside the spread within them, is the likeliest to go on so.
fn separation(within: &[f32], between: &[f32]) -> f32 {
    if within.is_empty() || between.is_empty() {
        return 0.0;
    }
    let [within, between] =
        [within, between].map(|distances| dot(distances, distances) / distances.len() as f32);
    // The share of `between` bounds what examples that are copies of each other can earn.
    let ratio = (between / (within + 1e-3 * between + TINY * TINY)).sqrt();
    SEPARATION * ratio.max(1.0).ln().powi(2)
}
