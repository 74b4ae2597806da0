//! Estimates every step of a window from the witnesses around it and the channel's own readings on both sides.

use rayon::prelude::*;
use sensemble_core::{
    kernels,
    stats::{self, Sample},
};

use super::{
    detect::Comparison,
    gaps::{Bounds, Sag},
    outage::Outage,
    track::Track,
};
use crate::network::{
    estimate::{
        NINETY_PERCENT, Regression, SMOOTHED_TOGETHER, Series, Sheet, Testimony, Wander, Warp, blend,
        choose_witnesses, gaps, is_gappy, smooth, stretch_for,
    },
    groups::Links,
    identity::Identity,
};

/// Where much is missing, the models are fitted this often, each time to the estimates of the last...
const ROUNDS: usize = 2;
/// ...and after each fit the estimates are revised this often, in so many batches of channels.
const SWEEPS: usize = 4;
const BATCHES: usize = 4;

/// One channel's estimated scores, each made without that step's own reading, and their intervals' reaches.
pub struct Smoothed {
    pub scores: Vec<f32>,
    pub reaches: Vec<f32>,
}

struct Model<'a> {
    channel: usize,
    track: &'a Track,
    regression: Regression,
    /// Only a channel with much to fill is worth one.
    warp: Option<Warp>,
    /// That of the residuals.
    sag: Sag,
    wander: Wander,
}

/// The estimates for every channel that has enough readings to regress. `sheet` holds first estimates for the gaps.
pub fn fill(
    mut sheet: Sheet,
    tracks: &[Track],
    comparisons: &[Comparison],
    links: &Links,
    identities: &[Identity],
) -> Vec<Option<Smoothed>> {
    let counts: Vec<usize> = tracks.par_iter().map(Track::count).collect();
    let doubts: Vec<Vec<f32>> =
        tracks.par_iter().map(|track| Sag::of(&track.trusted).doubts(track)).collect();
    let scores: Vec<_> = tracks.iter().map(Track::comparable).collect();
    let heard = counts.iter().zip(identities).filter(|&(&count, identity)| count > 0 && identity.testifies);
    let (present, all) = heard.fold((0, 0), |sums, (count, _)| (sums.0 + count, sums.1 + sheet.rows()));
    let (rounds, sweeps) = match is_gappy(present, all) {
        false => (1, 1),
        // A fit to little but estimates would only learn them back.
        true if 3 * present < all => (1, SWEEPS / 2),
        true => (ROUNDS, SWEEPS),
    };

    let unknown = Outage { tracks, comparisons }.mend(&mut sheet, links, identities, rounds);
    let bounds =
        |channel: usize| Bounds::around(&sheet.channels[channel], &tracks[channel], &doubts[channel]);
    let bounds: Vec<Bounds> = (0..tracks.len()).into_par_iter().map(bounds).collect();

    let mut models = Vec::new();
    for _ in 0..rounds {
        let testimonies =
            choose_witnesses(&sheet, links, &scores, |_, witness| identities[witness].testifies);
        let fit = |c: usize| Model::fit(c, &tracks[c], &sheet, &testimonies[c], &comparisons[c].weights);
        models = (0..tracks.len()).into_par_iter().filter(|&channel| counts[channel] >= 8).map(fit).collect();

        // Channels that are missing together pass their estimates to each other. Each batch hears the one
        // before, which settles sooner than if all moved at once.
        let mut batches: [Vec<&Model>; BATCHES] = Default::default();
        for model in models.iter().filter(|model| !bounds[model.channel].is_empty()) {
            let batch = model.channel / (2 * SMOOTHED_TOGETHER) % BATCHES;
            batches[if sweeps > 1 { batch } else { 0 }].push(model);
        }
        for batch in batches.iter().cycle().take(sweeps * BATCHES) {
            let completed = smooth_all(batch, &sheet, |model, scores, _| {
                bounds[model.channel].complete(model.track, &scores)
            });
            batch.iter().zip(completed).for_each(|(model, series)| sheet.channels[model.channel] = series);
        }
    }

    let models: Vec<&Model> = models.iter().collect();
    let smoothed = smooth_all(&models, &sheet, |model, scores, variances| {
        model.finish(scores, variances, &doubts, &unknown[model.channel])
    });
    let mut all: Vec<_> = tracks.iter().map(|_| None).collect();
    models.iter().zip(smoothed).for_each(|(model, smoothed)| all[model.channel] = Some(smoothed));
    all
}

/// `finish` of each model's smoothed scores and their variances.
fn smooth_all<T: Send>(
    models: &[&Model],
    sheet: &Sheet,
    finish: impl Fn(&Model, Vec<f32>, Vec<f32>) -> T + Sync,
) -> Vec<T> {
    let finish = &finish;
    models
        .par_chunks(SMOOTHED_TOGETHER)
        .flat_map_iter(|models| {
            let expected: Vec<_> =
                models.iter().map(|model| warped(model.warp, model.regression.predict(sheet))).collect();
            let residuals = |(model, expected): (&&Model, &Vec<f32>)| {
                (
                    model.wander,
                    kernels::zip(&model.track.trusted, expected, |score, expected| score - expected),
                )
            };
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

fn warped(warp: Option<Warp>, expected: Vec<f32>) -> Vec<f32> {
    warp.map(|warp| warp.apply(&expected)).unwrap_or(expected)
}

impl<'a> Model<'a> {
    fn fit(channel: usize, track: &'a Track, sheet: &Sheet, testimony: &Testimony, weights: &[f32]) -> Self {
        let regression = Regression::fit(sheet, channel, testimony, &[-1, 1], weights);
        let expected = regression.predict(sheet);
        let gappy = is_gappy(track.count(), sheet.rows());
        let warp = gappy.then(|| Warp::fit(&expected, sheet.channels[channel].at(0), weights));
        let residuals = kernels::zip(&track.trusted, &warped(warp, expected), |score, e| score - e);
        let sag = Sag::of(&residuals);
        Self { channel, track, regression, warp, wander: Wander::fit(&sag.variogram), sag }
    }

    /// Weighs in a straight line across each gap, and makes intervals as wide as it takes to hold nine in ten of the channel's own readings.
    fn finish(
        &self,
        mut scores: Vec<f32>,
        mut variances: Vec<f32>,
        doubts: &[Vec<f32>],
        unknown: &[f32],
    ) -> Smoothed {
        let Track { trusted, profile, .. } = self.track;
        let error = |row: usize| f64::from((trusted[row] - scores[row]).abs() / variances[row].sqrt());
        let errors = Sample::new(stats::positions(scores.len(), 256).map(error));
        let stretch = if errors.len() >= 20 { errors.quantile(0.9) as f32 } else { NINETY_PERCENT };

        // The fit flatters the readings that it was fitted to.
        let stretch = stretch * (1.0 + 3.0 / (self.track.count() as f32).sqrt());

        // Witnesses that are missing too cannot tell what all of them did meanwhile.
        let line = Series::bridging(trusted);
        let witnesses: Vec<_> =
            self.regression.shares().map(|(witness, share)| (&doubts[witness], share)).collect();
        for (row, unknown) in gaps(trusted).flatten().zip(unknown) {
            let (blind, doubt) = witnesses.iter().fold((0.0, 0.0), |(blind, doubt), (doubts, share)| {
                (blind + share * f32::from(doubts[row] > 0.0), doubt + share * doubts[row])
            });
            let own = doubts[self.channel][row].powi(2);
            let (score, variance) = blend((scores[row], variances[row]), (line.at(0)[row], own));
            let unseen = blind * f32::min(doubt * doubt, unknown * profile.variance);
            (scores[row], variances[row]) = (score, (variance + unseen).min(own.max(variance)));
        }
        let (profile, tried) = (*profile, self.wander.one_step());
        let mut reaches = kernels::map(&variances, move |variance| {
            profile.reach(variance, stretch_for(variance, stretch, tried))
        });
        // A smooth residual strays further across a gap than any mix of drifts does.
        kernels::update(&mut reaches, &self.sag.doubts(self.track), move |reach, doubt| {
            let least = 0.85 * NINETY_PERCENT * doubt;
            if reach < least { least } else { reach }
        });
        Smoothed { scores, reaches }
    }
}
