//! Novelty detection by robust z-scores, against the matches that the examples find among themselves.
//!
//! A new kind of event may differ from a known one in a single view, as a truck at a new speed does. So each
//! view is judged by itself, and those in which the match is good cannot make up for it.

use sensemble_core::{kernels::sum_over, stats::quantile};
use serde::{Deserialize, Serialize};

use crate::signal::{features::Distances, views::View};

/// The deviations beyond the usual match from which an event is novel, apart from the node's own chance errors.
const WITHIN_MARGIN: f32 = 0.55;
const BETWEEN_MARGIN: f32 = 0.2;
/// The deviations that are added for those errors on a lone node. They shrink in a mean over several.
const SINGLE_NODE_MARGIN: f32 = 1.5;
/// However far apart the known classes are, a new one may be this near.
const MAX_LIMIT: f32 = 2.5;
/// Fewer matches than this do not show how well examples usually match.
const FEW: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Novelty {
    views: [RobustScale; View::ALL.len()],
    overall: RobustScale,
    /// Whether the matches were few, or with other classes. Doing better than they did then counts in favour.
    lenient: bool,
    /// The deviations from which an event is novel, and the least that the gap between classes allows.
    limit: f32,
    least: f32,
}

/// The middle and spread of some values, unmoved by a few wild ones.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct RobustScale {
    middle: f32,
    spread: f32,
}

impl RobustScale {
    fn of(values: impl Iterator<Item = f32>) -> Self {
        let values: Vec<f32> = values.filter(|value| value.is_finite()).collect();
        let [low, middle, high] =
            [0.16, 0.5, 0.84].map(|share| quantile(values.clone(), share).unwrap_or(0.0));
        // A few values show little spread by chance, and none show nothing.
        Self { middle, spread: (high - low) / 2.0 + 0.03 + 0.7 / values.len() as f32 }
    }

    fn deviations(self, value: f32) -> f32 {
        (value - self.middle) / self.spread
    }
}

impl Novelty {
    /// From the matches that examples find, and those that they would find if their classes were new.
    pub fn within_classes(within: &[Distances], between: &[Distances], trust: &Distances) -> Self {
        let novelty = Self::of(within, trust, within.len() < FEW);
        let gaps = between.iter().map(|found| novelty.deviations(found, trust));
        let least = (quantile(gaps, 0.16).unwrap_or(0.0) / 2.0).min(MAX_LIMIT);
        Self { limit: WITHIN_MARGIN + sampling_error(within), least, ..novelty }
    }

    /// For a class of one example, which has only shown how well it matches other classes.
    pub fn between_classes(between: &[Distances], trust: &Distances) -> Self {
        Self { limit: BETWEEN_MARGIN + sampling_error(between), ..Self::of(between, trust, true) }
    }

    /// A match is the logarithm of the distance, in each view, to the nearest example of the likeliest class.
    fn of(matches: &[Distances], trust: &Distances, lenient: bool) -> Self {
        let views = std::array::from_fn(|view| RobustScale::of(matches.iter().map(|found| found[view])));
        let novelty = Self { views, lenient, ..Self::default() };
        Self { overall: RobustScale::of(matches.iter().map(|found| novelty.score(found, trust))), ..novelty }
    }

    /// From 0 to 1, where above a half is novel. It levels off, so that one wild node cannot sway a mean.
    pub fn novelty(&self, found: &Distances, trust: &Distances, neighbours: usize) -> f32 {
        let limit = (self.limit + SINGLE_NODE_MARGIN / (1.0 + neighbours as f32).sqrt()).max(self.least);
        0.5 + 0.5 * ((self.deviations(found, trust) - limit) / 4.0).tanh()
    }

    fn deviations(&self, found: &Distances, trust: &Distances) -> f32 {
        self.overall.deviations(self.score(found, trust))
    }

    fn score(&self, found: &Distances, trust: &Distances) -> f32 {
        let deviations: Distances = std::array::from_fn(|view| self.views[view].deviations(found[view]));
        let worse =
            sum_over(&deviations, trust, |deviation, trust| trust * deviation.max(0.0).powi(2)).sqrt();
        let better = sum_over(&deviations, trust, |deviation, trust| trust * (-deviation).max(0.0));
        if self.lenient { worse - better } else { worse }
    }
}

/// The deviations by which the usual match may be misjudged from so few.
fn sampling_error(matches: &[Distances]) -> f32 {
    2.0 / matches.len() as f32
}
