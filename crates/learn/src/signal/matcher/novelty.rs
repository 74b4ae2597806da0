//! Tells a poor match from the matches that the examples find among themselves.
//!
//! A new kind of event may differ from a known one in a single view, as a truck at a new speed does. So each
//! view is judged by itself, and those in which the match is good cannot make up for it.

use serde::{Deserialize, Serialize};

use crate::signal::View;
use crate::signal::impression::Distances;
use crate::signal::sums::{quantile, sum_over};

/// The deviations beyond the usual at which an event is novel.
const NOVEL: f32 = 2.5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Novelty {
    views: [Usual; View::ALL.len()],
    overall: Usual,
    /// Whether the matches were few, or with other classes. Doing better than they did then counts in favour.
    lenient: bool,
}

/// The middle and spread of some values, unmoved by a few wild ones.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Usual {
    middle: f32,
    spread: f32,
}

impl Usual {
    fn of(values: impl Iterator<Item = f32>) -> Self {
        let values: Vec<f32> = values.filter(|value| value.is_finite()).collect();
        let [low, middle, high] = [0.16, 0.5, 0.84].map(|share| quantile(values.clone(), share));
        // A few values show little spread by chance, and none show nothing.
        Self { middle, spread: (high - low) / 2.0 + 0.03 + 1.0 / values.len() as f32 }
    }

    fn deviations(self, value: f32) -> f32 {
        (value - self.middle) / self.spread
    }
}

impl Novelty {
    /// A match is the logarithm of the distance, in each view, to the nearest example of the likeliest class.
    pub fn of(matches: &[Distances], trust: &Distances, lenient: bool) -> Self {
        let views = std::array::from_fn(|view| Usual::of(matches.iter().map(|found| found[view])));
        let novelty = Self { views, lenient, ..Self::default() };
        Self { overall: Usual::of(matches.iter().map(|found| novelty.strangeness(found, trust))), ..novelty }
    }

    /// From 0 to 1, where above a half is novel. It levels off, so that one wild node cannot sway a mean.
    pub fn judge(&self, found: &Distances, trust: &Distances) -> f32 {
        let deviations = self.overall.deviations(self.strangeness(found, trust));
        0.5 + 0.5 * ((deviations - NOVEL) / 4.0).tanh()
    }

    fn strangeness(&self, found: &Distances, trust: &Distances) -> f32 {
        let deviations: Distances = std::array::from_fn(|view| self.views[view].deviations(found[view]));
        let worse =
            sum_over(&deviations, trust, |deviation, trust| trust * deviation.max(0.0).powi(2)).sqrt();
        let better = sum_over(&deviations, trust, |deviation, trust| trust * (-deviation).max(0.0));
        if self.lenient { worse - better } else { worse }
    }
}
