//! One channel's model in hindsight: a regression, its corrections, and a Kalman smoother on what they leave.

use std::ops::Range;

use sensemble_core::{
    kernels,
    stats::{self, Sample},
};

use super::{analogues, gaps::LineError, track::Track};
use crate::{
    Clock, Time,
    network::estimate::{
        Absence, DesignMatrix, NINETY_PERCENT, Regression, Regressors, Series, Skill, Spline, StateSpace,
        Variogram, blend, gaps, is_gappy, multiplier_for,
    },
};

/// Beyond this many times their usual size, residuals that do not persist pull the smoother only half as hard.
const OUTLYING: f32 = 2.0;
/// Where they do not persist, the smoother's error is up to this much less than a straight line's.
const ROUGH: f32 = 0.2;

/// One channel's estimated scores, each made without that step's own reading, and their intervals' half-widths.
pub struct Smoothed {
    pub scores: Vec<f32>,
    pub half_widths: Vec<f32>,
}

pub struct FillModel<'a> {
    pub channel: usize,
    pub track: &'a Track,
    regression: Regression,
    /// Only a channel with much to fill is worth one.
    refinement: Option<Refinement>,
    /// Of the residuals.
    pub line_error: LineError,
    pub kalman: StateSpace,
}

/// What a straight regression misses.
struct Refinement {
    spline: Spline,
    /// Empty without a daily cycle.
    analogues: Vec<f32>,
    /// How large residuals are at each step's level, beside the usual: those of the night say little of noon's.
    scales: Vec<f32>,
}

impl Refinement {
    fn apply(&self, expected: &[f32]) -> Vec<f32> {
        let mut expected = self.spline.apply(expected);
        if !self.analogues.is_empty() {
            kernels::update(&mut expected, &self.analogues, |expected, correction| expected + correction);
        }
        expected
    }
}

impl<'a> FillModel<'a> {
    /// `persistence` is that of an earlier fit's residuals.
    pub fn fit(
        (channel, track): (usize, &'a Track),
        design: &DesignMatrix,
        regressors: &Regressors,
        weights: &[f32],
        persistence: f32,
    ) -> Self {
        let regression = Regression::fit_changes(design, channel, regressors, &[-1, 1], weights, persistence);
        let mut expected = regression.predict(design);
        let refinement = is_gappy(track.count(), design.rows()).then(|| {
            let spline = Spline::fit(&expected, design.channels[channel].at(0), weights);
            let mut refinement = Refinement { spline, analogues: Vec::new(), scales: Vec::new() };
            if design.per_day > 0 {
                let curved = spline.apply(&expected);
                refinement.analogues =
                    analogues::correction(design, &regressors.witnesses, &curved, &track.residuals(&curved));
            }
            expected = refinement.apply(&expected);
            Refinement { scales: Spline::scales(&expected, &track.residuals(&expected)), ..refinement }
        });
        let residuals = track.residuals(&expected);
        let line_error = LineError::of(&residuals);
        let scaled =
            |by: &Refinement| Variogram::of(&kernels::zip(&residuals, &by.scales, |r, scale| r / scale));
        let kalman = StateSpace::fit(&refinement.as_ref().map_or(line_error.variogram, scaled));
        Self { channel, track, regression, refinement, line_error, kalman }
    }

    /// What the witnesses make of every step.
    pub fn expected(&self, design: &DesignMatrix) -> Vec<f32> {
        let expected = self.regression.predict(design);
        self.refinement.as_ref().map(|refinement| refinement.apply(&expected)).unwrap_or(expected)
    }

    /// The residuals as the smoother should see them.
    pub fn to_smooth(&self, expected: &[f32]) -> Vec<f32> {
        let mut residuals = self.track.residuals(expected);
        if let Some(Refinement { scales, .. }) = &self.refinement {
            kernels::update(&mut residuals, scales, |residual, scale| residual / scale);
            let limit = OUTLYING * kernels::mean_size(&residuals, f32::MAX);
            let cut = 0.5 * (1.0 - self.line_error.variogram.persistence().powi(2));
            residuals = kernels::map(&residuals, move |r| r - cut * (r - r.max(-limit).min(limit)));
        }
        residuals
    }

    /// The scores and their variances, from the smoother's.
    pub fn estimates(&self, expected: &[f32], [mut scores, mut variances]: [Vec<f32>; 2]) -> [Vec<f32>; 2] {
        if let Some(Refinement { scales, .. }) = &self.refinement {
            kernels::update(&mut scores, scales, |residual, scale| residual * scale);
            kernels::update(&mut variances, scales, |variance, scale| variance * scale * scale);
        }
        kernels::update(&mut scores, expected, |residual, expected| expected + residual);
        [scores, variances]
    }

    /// Blends in a straight line across each gap, and sizes the intervals by the channel's own errors (conformal).
    ///
    /// `sigmas` has every channel's errors of such lines, and `unknown` an entry for each step of this one's gaps.
    pub fn finish(
        &self,
        (clock, times): (Clock, &[Time]),
        expected: &[f32],
        [mut scores, variances]: [Vec<f32>; 2],
        sigmas: &[Vec<f32>],
        unknown: &[f32],
    ) -> Smoothed {
        let Track { trusted, profile, .. } = self.track;
        let error = |row: usize| f64::from((trusted[row] - scores[row]).abs() / variances[row].sqrt());
        let errors = Sample::new(stats::positions(scores.len(), 256).map(error));
        let multiplier = if errors.len() >= 20 { errors.quantile(0.9) as f32 } else { NINETY_PERCENT };

        // In-sample errors are too small.
        let multiplier = multiplier * (1.0 + 3.0 / (self.track.count() as f32).sqrt());
        let (profile, tried) = (*profile, self.kalman.one_step_variance());
        let mut half_widths = kernels::map(&variances, move |variance| {
            profile.half_width(variance, multiplier_for(variance, multiplier, tried))
        });
        if unknown.is_empty() {
            return Smoothed { scores, half_widths };
        }

        let skill = Skill::of(clock, times, trusted, &self.track.residuals(expected), &profile);
        let (line, strays) = (Series::bridging(trusted), self.line_error.sigmas(self.track));
        let reach = NINETY_PERCENT * (1.0 - ROUGH * (1.0 - self.line_error.variogram.persistence()));
        let witnesses: Vec<_> =
            self.regression.shares().map(|(witness, share)| (&sigmas[witness], share)).collect();
        let rows =
            gaps(trusted).flat_map(|gap| gap.clone().map(move |row| (row, distance(row, &gap, times.len()))));
        for ((row, distance), &unknown) in rows.zip(unknown) {
            // Witnesses that are missing too cannot tell what all of them did meanwhile.
            let (blind, error) = witnesses.iter().fold((0.0, 0.0), |(blind, error), (sigmas, share)| {
                (blind + share * f32::from(sigmas[row] > 0.0), error + share * sigmas[row])
            });
            let own = sigmas[self.channel][row].powi(2);
            let (score, variance) = blend((scores[row], variances[row]), (line.at(0)[row], own));
            let unseen = blind * f32::min(error * error, unknown * profile.variance);
            let variance = (variance + unseen).min(own.max(variance));
            let absence = Absence { time: times[row], distance, blind, unknown };
            (scores[row], half_widths[row]) = if let Some(rest) = skill.rest(absence, score, variance) {
                rest
            } else if skill.allows(absence, score, variance, &profile) {
                // A smooth residual strays further across a gap than any mix of drifts does.
                let least = reach * strays[row];
                (score, least.max(multiplier_for(variance, multiplier, tried) * variance.sqrt()))
            } else {
                (score, f32::NAN)
            };
        }
        Smoothed { scores, half_widths }
    }
}

/// The steps from a `row` of a `gap` to the nearest reading among so many `rows`.
fn distance(row: usize, gap: &Range<usize>, rows: usize) -> usize {
    let (since, until) =
        ((gap.start > 0).then(|| row + 1 - gap.start), (gap.end < rows).then(|| gap.end - row));
    since.into_iter().chain(until).min().unwrap_or(rows)
}
