//! Estimates every step of a window from the witnesses around it and the channel's own readings on both sides.

use rayon::prelude::*;

use super::{detect::Comparison, track::Track};
use crate::network::{
    estimate::{
        NINETY_PERCENT, Regression, SMOOTHED_TOGETHER, Series, Sheet, Variogram, Wander, blend,
        choose_witnesses, gaps, smooth,
    },
    groups::Links,
    identity::Identity,
    kernels,
    sample::{self, Sample},
};

/// One channel's estimated scores, each made without that step's own reading, and their intervals' reaches.
pub struct Smoothed {
    pub scores: Vec<f32>,
    pub reaches: Vec<f32>,
}

struct Model<'a> {
    channel: usize,
    track: &'a Track,
    regression: Regression,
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
    let testimonies = choose_witnesses(
        &sheet,
        links,
        &tracks.iter().map(Track::comparable).collect::<Vec<_>>(),
        |_, witness| identities[witness].testifies,
    );
    let fit = |channel: usize| {
        let regression =
            Regression::fit(&sheet, channel, &testimonies[channel], &[-1, 1], &comparisons[channel].weights);
        let residuals = kernels::zip(&tracks[channel].trusted, &regression.predict(&sheet), |s, e| s - e);
        Model { channel, track: &tracks[channel], regression, wander: Wander::fit(&residuals) }
    };
    let models: Vec<Model> = (0..tracks.len()).into_par_iter().filter(|&c| counts[c] >= 8).map(fit).collect();

    // Channels that are missing together first pass their estimates to each other.
    let heard = counts.iter().zip(identities).filter(|&(&count, identity)| count > 0 && identity.testifies);
    let (present, all) = heard.fold((0, 0), |sums, (count, _)| (sums.0 + count, sums.1 + sheet.rows()));
    for _ in 0..if 20 * present < 19 * all { 5 } else { 1 } {
        let completed =
            smooth_all(&models, &sheet, |model, mut scores, _| {
                kernels::update(&mut scores, &model.track.trusted, |estimate, score| {
                    if score.is_nan() { estimate } else { score }
                });
                Series::bridging(&scores)
            });
        models.iter().zip(completed).for_each(|(model, series)| sheet.channels[model.channel] = series);
    }

    let doubts: Vec<Vec<f32>> = tracks.par_iter().map(doubts).collect();
    let smoothed =
        smooth_all(&models, &sheet, |model, scores, variances| model.finish(scores, variances, &doubts));
    let mut all: Vec<_> = tracks.iter().map(|_| None).collect();
    models.iter().zip(smoothed).for_each(|(model, smoothed)| all[model.channel] = Some(smoothed));
    all
}

/// `finish` of each model's smoothed scores and their variances.
fn smooth_all<T: Send>(
    models: &[Model],
    sheet: &Sheet,
    finish: impl Fn(&Model, Vec<f32>, Vec<f32>) -> T + Sync,
) -> Vec<T> {
    let finish = &finish;
    models
        .par_chunks(SMOOTHED_TOGETHER)
        .flat_map_iter(|models| {
            let expected: Vec<_> = models.iter().map(|model| model.regression.predict(sheet)).collect();
            let residuals = |(model, expected): (&Model, &Vec<f32>)| {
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

impl Model<'_> {
    /// Weighs in a straight line across each gap, and makes intervals as wide as it takes to hold nine in ten of the channel's own readings.
    fn finish(&self, mut scores: Vec<f32>, mut variances: Vec<f32>, doubts: &[Vec<f32>]) -> Smoothed {
        let Track { trusted, profile, .. } = self.track;
        let error = |row: usize| f64::from((trusted[row] - scores[row]).abs() / variances[row].sqrt());
        let errors = Sample::new(sample::positions(scores.len(), 256).map(error));
        let stretch = if errors.len() >= 20 { errors.quantile(0.9) as f32 } else { NINETY_PERCENT };

        // The fit flatters the readings that it was fitted to.
        let stretch = stretch * (1.0 + 3.0 / (self.track.count() as f32).sqrt());

        // Witnesses that are missing too cannot tell what all of them did meanwhile.
        let line = Series::bridging(trusted);
        let shares: Vec<_> = self.regression.shares().collect();
        for row in gaps(trusted).flatten() {
            let absent =
                shares.iter().map(|&(witness, share)| (share, doubts[witness][row])).filter(|a| a.1 > 0.0);
            let (blind, doubt) = absent.fold((0.0, 0.0), |sums, a| (sums.0 + a.0, sums.1 + a.0 * a.1.sqrt()));
            let own = doubts[self.channel][row];
            let (score, variance) = blend((scores[row], variances[row]), (line.at(0)[row], own));
            let unseen = blind * f32::min(doubt * doubt, profile.variance);
            (scores[row], variances[row]) = (score, (variance + unseen).min(own.max(variance)));
        }
        let profile = *profile;
        Smoothed {
            scores,
            reaches: kernels::map(&variances, move |variance| profile.reach(variance, stretch)),
        }
    }
}

/// The error variance of a straight line across each gap; zero at a trusted reading.
fn doubts(track: &Track) -> Vec<f32> {
    let (rows, variogram) = (track.trusted.len(), Variogram::of(&track.trusted));
    let mut doubts = vec![0.0; rows];
    for gap in gaps(&track.trusted) {
        for row in gap.clone() {
            let (since, until) = (row + 1 - gap.start, gap.end - row);
            doubts[row] = match (gap.start == 0, gap.end == rows) {
                (true, _) => variogram.held(until),
                (_, true) => variogram.held(since),
                _ => variogram.bridged(since, until),
            };
        }
    }
    doubts
}
