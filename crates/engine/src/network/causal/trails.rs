//! The evidence against one channel, as it builds up along a trail for each gradual symptom.

use serde::{Deserialize, Serialize};

use super::{case::Case, model::ChannelModel, watch::Observation};
use crate::{
    Time,
    network::faults::{ENOUGH, Symptom, support},
};

/// Without the steps that follow to check against, tolerances must be wider than in hindsight: a little after a
/// sharp edge, as most faults begin, and more for a smooth parting, as the world makes too.
const SHARP_MARGIN: f32 = 1.1;
const SMOOTH_MARGIN: f32 = 1.4;
/// The step in the residual, in tolerances, that is a sharp edge.
const EDGE: f32 = 2.5;
/// How many times a step counts after such an edge, and for roughness, of which each step is a new sample.
const SHARP_WEIGHT: f32 = 1.5;
const ROUGH_WEIGHT: f32 = 2.5;

/// What each smooth departure adds to the margin.
const STRIKE: f32 = 0.75;

/// Steps that speak for a fault.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Trail {
    pub start: Time,
    pub first_step: u64,
    pub evidence: f32,
}

impl Trail {
    #[inline(always)]
    pub fn at(seen: &Observation) -> Self {
        Self { start: seen.time, first_step: seen.step, evidence: 0.0 }
    }
}

/// A reading's distance from what was expected, and from the reading before.
#[derive(Clone, Copy)]
pub struct Errors {
    residual: f32,
    /// The change since the last reading, in the residual or in the score, whichever is less.
    roughness: f32,
    /// Whether that change took it away from its witnesses.
    outwards: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trails {
    each: [Trail; Symptom::GRADUAL.len()],
    /// The sign of a sharp edge that the residual has not come back from; else zero.
    edge: f32,
    /// A channel that keeps parting from its witnesses is unlike them rather than faulty, and gets a wider margin.
    strikes: f32,
    last_score: f32,
    last_residual: f32,
}

impl Errors {
    /// The same, with no more of a residual than the `lead` over the peers themselves bears out.
    ///
    /// A witness of another kind that goes its own way misleads the regression, but not that comparison.
    pub fn within(self, lead: f32) -> Self {
        let most = 2.0 * (lead * self.residual.signum()).max(0.0) + 0.3;
        Self { residual: self.residual.max(-most).min(most), ..self }
    }

    /// Whether they are too small to begin a trail.
    #[inline(always)]
    pub fn are_quiet(self, model: &ChannelModel) -> bool {
        (self.residual.abs() < SMOOTH_MARGIN * model.norms.tolerance(0.5, 0.0, 0.0))
            & (self.roughness < model.norms.step_tolerance(0.75, 0.0, 0.0))
    }
}

impl Trails {
    /// The evidence for a departure from the witnesses.
    #[inline(always)]
    pub fn departure(&self) -> f32 {
        self.each[0].evidence + self.each[1].evidence
    }

    #[inline(always)]
    pub fn are_empty(&self) -> bool {
        self.departure() + self.each[2].evidence == 0.0
    }

    /// The errors of the next reading.
    #[inline(always)]
    pub fn measure(&mut self, seen: &Observation) -> Errors {
        let residual = seen.score - seen.expected;
        let (change, own) = (residual - self.last_residual, seen.score - self.last_score);
        // While the world itself is rough, the witnesses follow it less closely.
        let roughness = change.abs().min(own.abs()) - 0.25 * (own - change).abs();
        let outwards = residual.abs() > 2.0 * self.last_residual.abs();
        (self.last_score, self.last_residual) = (seen.score, residual);
        Errors { residual, roughness, outwards }
    }

    /// The errors behind [`Symptom::GRADUAL`], in tolerances. Notes a sharp edge, if a case `may_open`.
    pub fn ratios(
        &mut self,
        errors: Errors,
        expected: f32,
        unrest: f32,
        model: &ChannelModel,
        may_open: bool,
    ) -> [f32; 3] {
        let (Errors { residual, roughness, outwards }, ChannelModel { norms, youth, .. }) = (errors, model);
        let rough = roughness / norms.step_tolerance(unrest, expected, residual);
        if may_open && outwards && rough > EDGE {
            self.edge = residual.signum();
        }
        let margin = if self.edge * residual > 0.0 {
            SHARP_MARGIN * (1.0 + youth) + 0.5 * self.strikes
        } else {
            // A young regression is worst far from the little that it has seen.
            SMOOTH_MARGIN * (1.0 + youth * expected.abs().max(1.0)) + self.strikes
        };
        let offset = residual / (margin * norms.tolerance(unrest, expected, residual));
        [offset, -offset, rough / (1.0 + youth)]
    }

    /// Adds a step, and gives the symptom that there is now enough evidence for.
    pub fn extend(&mut self, seen: &Observation, ratios: [f32; 3]) -> Option<(Symptom, &mut Trail)> {
        let weight = |sharp: bool| if sharp { SHARP_WEIGHT } else { 1.0 };
        let weights = [weight(self.edge > 0.0), weight(self.edge < 0.0), ROUGH_WEIGHT];
        for ((trail, ratio), weight) in self.each.iter_mut().zip(ratios).zip(weights) {
            let from = if trail.evidence == 0.0 { Trail::at(seen) } else { *trail };
            *trail = Trail { evidence: (from.evidence + weight * support(ratio)).max(0.0), ..from };
        }
        if self.each[usize::from(self.edge < 0.0)].evidence == 0.0 {
            self.edge = 0.0;
        }
        Symptom::GRADUAL.into_iter().zip(&mut self.each).find(|(_, trail)| trail.evidence >= ENOUGH)
    }

    /// Hands the evidence over to a case.
    pub fn clear(&mut self) {
        self.each = Default::default();
    }

    /// Starts afresh after a case. A departure counts against the channel, unless it began as true faults do.
    pub fn restart(&mut self, case: &Case) {
        // Noise shows first as one spike after another.
        let rough = if case.symptom == Symptom::Spike { self.each[2] } else { Trail::default() };
        (self.each, self.edge) = ([Trail::default(), Trail::default(), rough], 0.0);
        self.strikes += if case.symptom.is_departure() && !case.abrupt { STRIKE } else { 0.0 };
    }

    /// Keeps only this share of the strikes.
    pub fn forgive(&mut self, kept: f32) {
        self.strikes *= kept;
    }
}
