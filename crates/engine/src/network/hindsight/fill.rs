//! Iterative regression imputation, with a Kalman smoother on the residuals.

use rayon::prelude::*;
use sensemble_core::{
    kernels,
    stats::{self, Sample},
};

use super::{
    detect::Comparison,
    gaps::{Bounds, LineError},
    outage::Outage,
    track::Track,
};
use crate::network::{
    estimate::{
        DesignMatrix, FEWEST_READINGS, NINETY_PERCENT, Regression, Regressors, SMOOTHED_TOGETHER, Series,
        Spline, StateSpace, blend, gaps, is_gappy, multiplier_for, select_regressors, smooth,
    },
    groups::Links,
    identity::Identity,
};

/// Where much is missing, the models are fitted this often, each time to the estimates of the last...
const ROUNDS: usize = 2;
/// ...and after each fit the estimates are revised this often, in so many batches of channels.
const SWEEPS: usize = 4;
const BATCHES: usize = 4;

/// One channel's estimated scores, each made without that step's own reading, and their intervals' half-widths.
pub struct Smoothed {
    pub scores: Vec<f32>,
    pub half_widths: Vec<f32>,
}

struct FillModel<'a> {
    channel: usize,
    track: &'a Track,
    regression: Regression,
    /// Only a channel with much to fill is worth one.
    spline: Option<Spline>,
    /// Of the residuals.
    line_error: LineError,
    kalman: StateSpace,
}

/// The estimates for every channel that has enough readings to regress. `design` holds first estimates for the gaps.
pub fn fill(
    mut design: DesignMatrix,
    tracks: &[Track],
    comparisons: &[Comparison],
    links: &Links,
    identities: &[Identity],
) -> Vec<Option<Smoothed>> {
    let counts: Vec<usize> = tracks.par_iter().map(Track::count).collect();
    let sigmas: Vec<Vec<f32>> =
        tracks.par_iter().map(|track| LineError::of(&track.trusted).sigmas(track)).collect();
    let scores: Vec<_> = tracks.iter().map(Track::comparable).collect();
    let used = counts.iter().zip(identities).filter(|&(&count, identity)| count > 0 && identity.testifies);
    let (present, all) = used.fold((0, 0), |sums, (count, _)| (sums.0 + count, sums.1 + design.rows()));
    let (rounds, sweeps) = match is_gappy(present, all) {
        false => (1, 1),
        // A fit to little but estimates would only learn them back.
        true if 3 * present < all => (1, SWEEPS / 2),
        true => (ROUNDS, SWEEPS),
    };

    let unknown = Outage { tracks, comparisons }.complete(&mut design, links, identities, rounds);
    let bounds = |c: usize| Bounds::around(&design.channels[c], &tracks[c], &sigmas[c]);
    let bounds: Vec<Bounds> = (0..tracks.len()).into_par_iter().map(bounds).collect();

    let mut models = Vec::new();
    for _ in 0..rounds {
        let selected = select_regressors(&design, links, &scores, |_, witness| identities[witness].testifies);
        let fit = |c: usize| FillModel::fit(c, &tracks[c], &design, &selected[c], &comparisons[c].weights);
        models =
            (0..tracks.len()).into_par_iter().filter(|&c| counts[c] >= FEWEST_READINGS).map(fit).collect();

        // Channels that are missing together pass their estimates to each other. Each batch uses the one
        // before, which settles sooner than if all moved at once.
        let mut batches: [Vec<&FillModel>; BATCHES] = Default::default();
        for model in models.iter().filter(|model| !bounds[model.channel].is_empty()) {
            let batch = model.channel / (2 * SMOOTHED_TOGETHER) % BATCHES;
            batches[if sweeps > 1 { batch } else { 0 }].push(model);
        }
        for batch in batches.iter().cycle().take(sweeps * BATCHES) {
            let completed = smooth_all(batch, &design, |model, scores, _| {
                bounds[model.channel].complete(model.track, &scores)
            });
            batch.iter().zip(completed).for_each(|(model, series)| design.channels[model.channel] = series);
        }
    }

    let models: Vec<&FillModel> = models.iter().collect();
    let smoothed = smooth_all(&models, &design, |model, scores, variances| {
        model.finish(scores, variances, &sigmas, &unknown[model.channel])
    });
    let mut all: Vec<_> = tracks.iter().map(|_| None).collect();
    models.iter().zip(smoothed).for_each(|(model, smoothed)| all[model.channel] = Some(smoothed));
    all
}

/// `finish` of each model's smoothed scores and their variances.
fn smooth_all<T: Send>(
    models: &[&FillModel],
    design: &DesignMatrix,
    finish: impl Fn(&FillModel, Vec<f32>, Vec<f32>) -> T + Sync,
) -> Vec<T> {
    let finish = &finish;
    models
        .par_chunks(SMOOTHED_TOGETHER)
        .flat_map_iter(|models| {
            let expect = |model: &&FillModel| corrected(model.spline, model.regression.predict(design));
            let expected: Vec<_> = models.iter().map(expect).collect();
            let residuals =
                |(model, expected): (&&FillModel, &Vec<f32>)| (model.kalman, model.track.residuals(expected));
            let smoothed = smooth(&models.iter().zip(&expected).map(residuals).collect::<Vec<_>>());
            models.iter().zip(expected).zip(smoothed).map(
                move |((model, mut scores), [residuals, variances])| {
                    kernels::update(&mut scores, &residuals, |expected, residual| expected + residual);
                    finish(model, scores, variances)
                },
            )
        })
        .collect()
}

fn corrected(spline: Option<Spline>, expected: Vec<f32>) -> Vec<f32> {
    spline.map(|spline| spline.apply(&expected)).unwrap_or(expected)
}

impl<'a> FillModel<'a> {
    fn fit(
        channel: usize,
        track: &'a Track,
        design: &DesignMatrix,
        regressors: &Regressors,
        weights: &[f32],
    ) -> Self {
        let regression = Regression::fit(design, channel, regressors, &[-1, 1], weights);
        let expected = regression.predict(design);
        let gappy = is_gappy(track.count(), design.rows());
        let spline = gappy.then(|| Spline::fit(&expected, design.channels[channel].at(0), weights));
        let line_error = LineError::of(&track.residuals(&corrected(spline, expected)));
        let kalman = StateSpace::fit(&line_error.variogram);
        Self { channel, track, regression, spline, kalman, line_error }
    }

    /// Blends in a straight line across each gap, and sizes the intervals by the channel's own errors (conformal).
    fn finish(
        &self,
        mut scores: Vec<f32>,
        mut variances: Vec<f32>,
        sigmas: &[Vec<f32>],
        unknown: &[f32],
    ) -> Smoothed {
        let Track { trusted, profile, .. } = self.track;
        let error = |row: usize| f64::from((trusted[row] - scores[row]).abs() / variances[row].sqrt());
        let errors = Sample::new(stats::positions(scores.len(), 256).map(error));
        let multiplier = if errors.len() >= 20 { errors.quantile(0.9) as f32 } else { NINETY_PERCENT };

        // In-sample errors are too small.
        let multiplier = multiplier * (1.0 + 3.0 / (self.track.count() as f32).sqrt());

        // Witnesses that are missing too cannot tell what all of them did meanwhile.
        let line = Series::bridging(trusted);
        let witnesses: Vec<_> =
            self.regression.shares().map(|(witness, share)| (&sigmas[witness], share)).collect();
        for (row, unknown) in gaps(trusted).flatten().zip(unknown) {
            let (blind, error) = witnesses.iter().fold((0.0, 0.0), |(blind, error), (sigmas, share)| {
                (blind + share * f32::from(sigmas[row] > 0.0), error + share * sigmas[row])
            });
            let own = sigmas[self.channel][row].powi(2);
            let (score, variance) = blend((scores[row], variances[row]), (line.at(0)[row], own));
            let unseen = blind * f32::min(error * error, unknown * profile.variance);
            (scores[row], variances[row]) = (score, (variance + unseen).min(own.max(variance)));
        }
        let (profile, tried) = (*profile, self.kalman.one_step_variance());
        let mut half_widths = kernels::map(&variances, move |variance| {
            profile.half_width(variance, multiplier_for(variance, multiplier, tried))
        });
        // A smooth residual strays further across a gap than any mix of drifts does.
        kernels::update(&mut half_widths, &self.line_error.sigmas(self.track), move |half_width, error| {
            let least = 0.85 * NINETY_PERCENT * error;
            if half_width < least { least } else { half_width }
        });
        Smoothed { scores, half_widths }
    }
}
