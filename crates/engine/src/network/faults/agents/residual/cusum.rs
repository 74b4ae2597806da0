//! The residual test as the readings come: one CUSUM statistic each for too high, too low and too rough.

use serde::{Deserialize, Serialize};

use super::{Norms, increment};
use crate::network::faults::{Moment, POLICY, Test};

/// Without the steps that follow to check against, tolerances must be wider than in hindsight: a little after a
/// sharp edge, as most faults begin, and more for a smooth parting, as the world makes too.
const SHARP_MARGIN: f32 = 1.1;
const SMOOTH_MARGIN: f32 = 1.4;
/// How many times a step counts after such an edge, and for roughness, of which each step is a new sample.
const SHARP_WEIGHT: f32 = 1.5;
const ROUGH_WEIGHT: f32 = 2.5;
/// What each smooth departure adds to the margin: a channel that keeps parting from its peers is unlike them.
const WIDENING: f32 = 0.75;
/// While the world itself is rough the witnesses follow it less closely, by this share of their step.
const LAG: f32 = 0.25;
/// A residual counts up to twice the channel's lead over its peers, and this many scores more.
const LEAD_SLACK: f32 = 0.3;
/// The peers' unrest when they are at their calmest, in their residuals and in their steps.
const CALMEST: [f32; 2] = [0.5, 0.75];

/// A one-sided CUSUM statistic, and when it last left zero.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Statistic {
    pub since: Moment,
    pub sum: f32,
}

/// A reading's distance from what was expected, and from the reading before.
#[derive(Clone, Copy)]
pub struct Errors {
    expected: f32,
    residual: f32,
    /// The change since the last reading, in the residual or in the score, whichever is less.
    roughness: f32,
    /// Whether that change took it away from its witnesses.
    outwards: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cusum {
    high_low_rough: [Statistic; 3],
    /// The sign of a sharp edge that the residual has not come back from; else zero.
    edge: f32,
    /// What earlier smooth departures have added to the margin.
    widening: f32,
    last_score: f32,
    last_residual: f32,
}

impl Errors {
    /// The same, with no more of a residual than the `lead` over the peers themselves bears out.
    ///
    /// A witness of another kind that goes its own way misleads the regression, but not that comparison.
    pub fn within(self, lead: f32) -> Self {
        let most = 2.0 * (lead * self.residual.signum()).max(0.0) + LEAD_SLACK;
        Self { residual: self.residual.max(-most).min(most), ..self }
    }

    /// Whether they are too small to raise any statistic.
    #[inline(always)]
    pub fn are_quiet(self, norms: &Norms) -> bool {
        (self.residual.abs() < SMOOTH_MARGIN * norms.tolerance(CALMEST[0], 0.0, 0.0))
            & (self.roughness < norms.step_tolerance(CALMEST[1], 0.0, 0.0))
    }
}

impl Cusum {
    /// The statistic for a departure either way.
    #[inline(always)]
    pub fn departure(&self) -> f32 {
        self.high_low_rough[0].sum + self.high_low_rough[1].sum
    }

    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        self.departure() + self.high_low_rough[2].sum == 0.0
    }

    /// The errors of the next reading.
    #[inline(always)]
    pub fn measure(&mut self, score: f32, expected: f32) -> Errors {
        let residual = score - expected;
        let (change, own) = (residual - self.last_residual, score - self.last_score);
        let roughness = change.abs().min(own.abs()) - LAG * (own - change).abs();
        let outwards = residual.abs() > 2.0 * self.last_residual.abs();
        (self.last_score, self.last_residual) = (score, residual);
        Errors { expected, residual, roughness, outwards }
    }

    /// The residual and the roughness, in tolerances that `youth` widens. Notes a sharp edge, if it `may_begin` a fault.
    pub fn ratios(
        &mut self,
        errors: Errors,
        unrest: f32,
        norms: &Norms,
        youth: f32,
        may_begin: bool,
    ) -> [f32; 2] {
        let Errors { expected, residual, roughness, outwards } = errors;
        let rough = roughness / norms.step_tolerance(unrest, expected, residual);
        if may_begin && outwards && rough > POLICY.severe {
            self.edge = residual.signum();
        }
        let margin = if self.edge * residual > 0.0 {
            SHARP_MARGIN * (1.0 + youth) + 0.5 * self.widening
        } else {
            // A young regression is worst far from the little that it has seen.
            SMOOTH_MARGIN * (1.0 + youth * expected.abs().max(1.0)) + self.widening
        };
        [residual / (margin * norms.tolerance(unrest, expected, residual)), rough / (1.0 + youth)]
    }

    /// Adds a step, and gives the statistic that has reached the decision threshold, with its test.
    pub fn add(&mut self, now: Moment, [offset, rough]: [f32; 2]) -> Option<(Test, &mut Statistic)> {
        let weight = |is_sharp: bool| if is_sharp { SHARP_WEIGHT } else { 1.0 };
        let steps =
            [(offset, weight(self.edge > 0.0)), (-offset, weight(self.edge < 0.0)), (rough, ROUGH_WEIGHT)];
        for (statistic, (ratio, weight)) in self.high_low_rough.iter_mut().zip(steps) {
            statistic.since = if statistic.sum == 0.0 { now } else { statistic.since };
            statistic.sum = (statistic.sum + weight * increment(ratio)).max(0.0);
        }
        if self.high_low_rough[usize::from(self.edge < 0.0)].sum == 0.0 {
            self.edge = 0.0;
        }
        let mut each =
            [Test::Residual, Test::Residual, Test::Noise].into_iter().zip(&mut self.high_low_rough);
        each.find(|(_, statistic)| statistic.sum >= POLICY.decision_threshold)
    }

    /// Sets the statistics to zero, once a fault is declared.
    pub fn clear(&mut self) {
        self.high_low_rough = Default::default();
    }

    /// Starts afresh after a fault that `test` called. One that was not `abrupt` widens the margin.
    pub fn restart(&mut self, test: Test, abrupt: bool) {
        // Noise shows first as one spike after another.
        let rough = if test == Test::Spike { self.high_low_rough[2] } else { Statistic::default() };
        (self.high_low_rough, self.edge) = ([Statistic::default(), Statistic::default(), rough], 0.0);
        self.widening += if test == Test::Residual && !abrupt { WIDENING } else { 0.0 };
    }

    /// Keeps only this share of the widening.
    pub fn forget(&mut self, kept: f32) {
        self.widening *= kept;
    }
}
