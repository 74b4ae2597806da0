//! Iterative regression imputation, with a Kalman smoother on the residuals.

pub use super::model::Smoothed;
use super::{
    detect::Comparison,
    gaps::{Bounds, LineError},
    model::FillModel,
    outage::Outage,
    track::Track,
};
use crate::{
    Clock, Time,
    network::{
        estimate::{
            DesignMatrix, FEWEST_READINGS, SMOOTHED_TOGETHER, Variogram, is_gappy, select_regressors, smooth,
        },
        groups::Links,
        identity::Identity,
    },
};
use rayon::prelude::*;

/// Where much is missing, the models are fitted this often, each time to the estimates of the last...
const ROUNDS: usize = 2;
/// ...and after each fit the estimates are revised this often, in so many batches of channels.
const SWEEPS: usize = 4;
const BATCHES: usize = 4;

/// The estimates for every channel that has enough readings to regress. `design` holds first estimates for the gaps.
pub fn fill(
    steps: (Clock, &[Time]),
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

    let first = |(track, comparison): (&Track, &Comparison)| {
        Variogram::of(&track.residuals(&comparison.expected)).persistence()
    };
    let mut persistence: Vec<f32> = tracks.par_iter().zip(comparisons).map(first).collect();
    let mut models: Vec<FillModel> = Vec::new();
    for _ in 0..rounds {
        let selected = select_regressors(&design, links, &scores, |_, witness| identities[witness].testifies);
        let fit = |c: usize| {
            FillModel::fit((c, &tracks[c]), &design, &selected[c], &comparisons[c].weights, persistence[c])
        };
        models =
            (0..tracks.len()).into_par_iter().filter(|&c| counts[c] >= FEWEST_READINGS).map(fit).collect();
        models.iter().for_each(|model| persistence[model.channel] = model.line_error.variogram.persistence());

        // Channels that are missing together pass their estimates to each other. Each batch uses the one
        // before, which settles sooner than if all moved at once.
        let mut batches: [Vec<&FillModel>; BATCHES] = Default::default();
        for model in models.iter().filter(|model| !bounds[model.channel].is_empty()) {
            let batch = model.channel / (2 * SMOOTHED_TOGETHER) % BATCHES;
            batches[if sweeps > 1 { batch } else { 0 }].push(model);
        }
        for batch in batches.iter().cycle().take(sweeps * BATCHES) {
            let completed = smooth_all(batch, &design, |model, _, [scores, _]| {
                bounds[model.channel].complete(model.track, &scores)
            });
            batch.iter().zip(completed).for_each(|(model, series)| design.channels[model.channel] = series);
        }
    }

    let models: Vec<&FillModel> = models.iter().collect();
    let smoothed = smooth_all(&models, &design, |model, expected, estimates| {
        model.finish(steps, expected, estimates, &sigmas, &unknown[model.channel])
    });
    let mut all: Vec<_> = tracks.iter().map(|_| None).collect();
    models.iter().zip(smoothed).for_each(|(model, smoothed)| all[model.channel] = Some(smoothed));
    all
}

/// `finish` of each model's expected scores, and of its smoothed ones with their variances.
fn smooth_all<T: Send>(
    models: &[&FillModel],
    design: &DesignMatrix,
    finish: impl Fn(&FillModel, &[f32], [Vec<f32>; 2]) -> T + Sync,
) -> Vec<T> {
    let finish = &finish;
    models
        .par_chunks(SMOOTHED_TOGETHER)
        .flat_map_iter(|models| {
            let expected: Vec<_> = models.iter().map(|model| model.expected(design)).collect();
            let residuals =
                |(model, expected): (&&FillModel, &Vec<f32>)| (model.kalman, model.to_smooth(expected));
            let smoothed = smooth(&models.iter().zip(&expected).map(residuals).collect::<Vec<_>>());
            models.iter().zip(expected).zip(smoothed).map(move |((model, expected), smoothed)| {
                finish(model, &expected, model.estimates(&expected, smoothed))
            })
        })
        .collect()
}
