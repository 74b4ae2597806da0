//! A kernel classifier on a node's examples, which trusts each view by how well it has matched them.

mod discriminant;
mod distances;
mod fit;
mod novelty;
mod prior;
mod saved;
mod scale;
mod trust;

use sensemble_core::stats::quantile;
use serde::Deserialize;

use super::features::{Digest, EventFeatures, Observation};
use super::views::View;
use distances::Example;
use fit::Fit;
pub use fit::Match;

/// The examples that a node keeps.
pub const MOST_EXAMPLES: usize = 500;
/// A node whose examples often rise this many times above their background is one that hears transients.
const TRANSIENT: f32 = 6.0;

/// Finds the class of an event from the examples that it resembles.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "saved::SavedMatcher")]
pub struct Matcher {
    examples: Vec<Example>,
    fit: Option<Fit>,
}

impl Matcher {
    /// Keeps an example. It counts at once, and shapes trust from the next [`refit`](Self::refit).
    pub fn learn(&mut self, own: EventFeatures, around: &[(u32, Digest)], class: usize) {
        self.examples.push(Example { observation: Observation::new(own, around), class });
        if self.examples.len() >= 2 * MOST_EXAMPLES {
            self.forget();
        }
    }

    /// Drops the example that `own` is, so that its class can be corrected. It then needs a refit.
    pub fn unlearn(&mut self, own: &EventFeatures, class: usize) {
        let is_it =
            |example: &Example| example.class == class && example.observation.own.digest() == own.digest();
        if let Some(at) = self.examples.iter().position(is_it) {
            self.examples.remove(at);
            self.fit = None;
        }
    }

    /// The examples that it has been given since the last refit, as a share of all.
    pub fn unfitted_share(&self) -> f32 {
        (self.examples.len() - self.fit.as_ref().map_or(0, Fit::examples)) as f32
            / self.examples.len().max(1) as f32
    }

    /// Works out afresh what each view is worth, by matching every example against the others.
    pub fn refit(&mut self) {
        self.forget();
        self.fit = (!self.examples.is_empty()).then(|| Fit::of(&self.examples));
    }

    /// Its opinion. It has none before the first refit.
    pub fn classify(&self, own: &EventFeatures, around: &[(u32, Digest)]) -> Option<Match> {
        let (fit, observation) = (self.fit.as_ref()?, Observation::new(own.clone(), around));
        let distances: Vec<_> =
            self.examples.iter().map(|example| observation.distances(&example.observation)).collect();
        distances
            .iter()
            .any(|views| !views[0].is_nan())
            .then(|| fit.classify(&distances, &self.examples, around.len()))
    }

    /// How many times an event doubles the background's amplitude. Once wakes the node. The scale is that of a
    /// logarithm so that the nearest node does not drown the others where votes are weighed by it.
    ///
    /// Steady events, such as a running engine, have no quiet part to rise from. So a node that knows only those
    /// always wakes, and measures them against the quietest background that it has heard.
    pub fn stimulus(&self, own: &EventFeatures) -> f32 {
        if self.hears_transients() {
            return own.rise().log2();
        }
        let backgrounds = self.examples.iter().map(|example| example.observation.own.background());
        let quietest = backgrounds.fold(own.background(), f32::min);
        1.0 + (own.digest().level - quietest).max(0.0) / std::f32::consts::LN_2
    }

    /// The class of each example that it keeps.
    pub fn classes(&self) -> impl Iterator<Item = usize> {
        self.examples.iter().map(|example| example.class)
    }

    /// Whether the events that it knows rise out of a quiet background.
    pub fn hears_transients(&self) -> bool {
        quantile(self.examples.iter().map(|example| example.observation.own.rise()), 0.9).unwrap_or(0.0)
            >= TRANSIENT
    }

    /// How many of its examples the others gave the right class, and how many had another of their class.
    pub fn record(&self) -> [usize; 2] {
        self.fit.as_ref().map_or([0; 2], |fit| fit.record)
    }

    /// The share of its trust that each of [`View::ALL`] has.
    pub fn trust(&self) -> Option<[f32; View::ALL.len()]> {
        self.fit.as_ref().map(Fit::shares)
    }

    /// Drops the oldest examples of the commonest classes, until few enough are left.
    fn forget(&mut self) {
        while self.examples.len() > MOST_EXAMPLES {
            let mut counts = std::collections::BTreeMap::<usize, usize>::new();
            self.examples.iter().for_each(|example| *counts.entry(example.class).or_default() += 1);
            let most = counts.values().max();
            let oldest = self.examples.iter().position(|example| counts.get(&example.class) == most);
            self.examples.remove(oldest.unwrap_or(0));
            self.fit = None;
        }
    }
}
