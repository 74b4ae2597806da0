//! The method of analogues, as in marginal distribution sampling (Reichstein and others, 2005): a regression errs
//! as it did at about the same time on nearby days when its witnesses read alike.

use fearless_simd::{Level, dispatch};
use sensemble_core::kernels;

use crate::network::estimate::{DesignMatrix, PERSISTENCE_LAG};

/// Analogues are sought this many days to each side, and each day counts as this much squared distance.
const DAYS: usize = 14;
const AGEING: f32 = 0.05;
/// Two steps are compared by what the regression expects, which counts double, and by so many witnesses.
const WITNESSES: usize = 2;
/// An analogue's residual counts for no more than this many times the usual one.
const LARGEST: f32 = 2.0;
/// The correction is scaled to fit, up to this factor.
const MOST_GAIN: f32 = 1.5;

/// What to add to the `expected` scores, which leave these `residuals`. A step's own day has no say in it.
pub fn correction(design: &DesignMatrix, witnesses: &[u32], expected: &[f32], residuals: &[f32]) -> Vec<f32> {
    let doubled = kernels::map(expected, |expected| 2.0 * expected);
    let witnesses = witnesses.iter().take(WITNESSES).map(|&witness| design.channels[witness as usize].at(0));
    let features: Vec<&[f32]> = witnesses.chain([&doubled[..]]).collect();
    let limit = LARGEST * kernels::mean_size(residuals, f32::MAX);
    let tamed = kernels::map(residuals, move |r| if r.is_nan() { r } else { r.max(-limit).min(limit) });
    let means = kernel_means(&tamed, &features, design.per_day);

    // The smoother follows the residuals' level anyway, so it is their changes that must be explained.
    let lag = PERSISTENCE_LAG.min(means.len());
    let changes = |values: &[f32]| kernels::zip(values, &values[lag..], |before, now| now - before);
    let (wanted, offered) = (changes(residuals), changes(&means));
    let total = |term: fn(f32, f32) -> f32| kernels::total(&kernels::zip(&wanted, &offered, term)).0;
    let gain = total(|wanted, offered| wanted * offered)
        / (total(|wanted, offered| if wanted.is_nan() { wanted } else { offered * offered }) + 1e-9);
    let gain = gain.clamp(0.0, MOST_GAIN);
    kernels::map(&means, move |mean| gain * mean)
}

/// For each step, the mean of its analogues' `values`, shrunk towards zero by one perfect analogue's weight.
fn kernel_means(values: &[f32], features: &[&[f32]], per_day: usize) -> Vec<f32> {
    let (rows, hour) = (values.len(), (per_day / 24).max(1));
    let (mut sums, mut totals, mut weights) = (vec![0.0; rows], vec![1.0; rows], vec![0.0; rows]);
    let known = kernels::map(values, |value| f32::from(!value.is_nan()));
    let values = kernels::map(values, |value| if value.is_nan() { 0.0 } else { value });
    let lags =
        (1..=DAYS).flat_map(|day| [0, hour, 2 * hour].map(|shift| (day, day * per_day + shift - hour)));
    for (day, lag) in lags.take_while(|&(_, lag)| lag < rows) {
        let weights = &mut weights[..rows - lag];
        weights.fill(1.0 + AGEING * day as f32);
        for feature in features {
            add_pairs(weights, feature, &feature[lag..], |a, b| (a - b) * (a - b));
        }
        kernels::update(weights, &known, |distance, _| (distance * distance).recip());
        for (to, from) in [(0, lag), (lag, 0)] {
            add_pairs(&mut totals[to..], weights, &known[from..], |weight, known| weight * known);
            add_pairs(&mut sums[to..], weights, &values[from..], |weight, value| weight * value);
        }
    }
    kernels::zip(&sums, &totals, |sum, total| sum / total)
}

fn add_pairs(sums: &mut [f32], a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) {
    dispatch!(Level::new(), _ => {
        for ((sum, &a), &b) in sums.iter_mut().zip(a).zip(b) {
            *sum += term(a, b);
        }
    });
}
