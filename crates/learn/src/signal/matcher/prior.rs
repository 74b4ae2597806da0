//! The trust that each view starts with. While every class has one example, it is all there is.
//!
//! Such examples cannot show what varies within a class. They do show which views only repeat each other, and in
//! which a close match stands out from chance.

use sensemble_core::{kernels::dot, stats::quantile};

use super::distances::DistanceMatrix;
use super::scale::{Scale, TINY};
use crate::signal::{features::Distances, views::View};

/// The trust that a view gains when classes are `e` times as far from each other as their own examples are.
const SEPARATION: f32 = 3.0;
/// What is seen in this many pairs of examples is half believed.
const FEW_PAIRS: f32 = 20.0;

/// Where a source is, and what it sends out, stay the same from one of its events to the next. Only the share tells
/// the first. The order in which things happen depends on where the source comes from, and counts least.
fn usual(view: View) -> f32 {
    match view {
        View::Share => 1.4,
        View::Waveform => 0.6,
        View::Spectrum => 0.55,
        View::Envelope => 0.5,
        View::Resonance | View::Texture => 0.4,
        View::Level => 0.35,
        View::Rhythm => 0.25,
        View::Duration => 0.2,
        View::Tone | View::Course => 0.1,
        View::Shape | View::Rest | View::Arrival => 0.05,
    }
}

pub fn prior(table: &DistanceMatrix, scales: &[Scale]) -> Distances {
    let standard = |view: usize| table.column(view).map(|pair| scales[view].standard(pair.0)).collect();
    let columns: [Vec<f32>; View::ALL.len()] = std::array::from_fn(standard);
    let energies = columns.each_ref().map(|column| dot(column, column));
    let pairs = columns[0].len() as f32;
    let varies = |view: &usize| energies[*view] > 1e-3 * pairs;
    let views = || (0..columns.len()).filter(varies);

    // Six views that all follow a truck's speed must not outvote the one that tells its side of the road.
    let redundancy = |view: usize| -> f32 {
        let similarity =
            |other: usize| dot(&columns[view], &columns[other]).max(0.0).powi(2) / energies[other];
        let sum: f32 = views().filter(|&other| other != view).map(similarity).sum();
        sum / energies[view] * pairs / (pairs + FEW_PAIRS / 2.0)
    };
    let usual = View::ALL.map(usual);
    let mut trust = usual;
    views().for_each(|view| trust[view] /= (1.0 + redundancy(view)) * chance_spread(&columns[view]));
    let gain = views().map(|view| usual[view]).sum::<f32>() / views().map(|view| trust[view]).sum::<f32>();
    views().for_each(|view| trust[view] *= gain);
    std::array::from_fn(|view| trust[view] + separation(table, view))
}

/// The spread of the distances between events that have nothing in common, which are the further half. Where it is
/// small, as between the waveforms of earthquakes, a close match is no accident.
fn chance_spread(standard: &[f32]) -> f32 {
    let [middle, high] = [0.5, 0.9].map(|share| quantile(standard.to_vec(), share).unwrap_or(0.0));
    // Those are 1.28 deviations apart in a normal distribution. Ties could make it nothing.
    let (spread, pairs) = (((high - middle) / 1.28).max(0.1), standard.len() as f32);
    (pairs * spread + FEW_PAIRS) / (pairs + FEW_PAIRS)
}

/// A few examples are often matched without fault by many views. The one that keeps classes furthest apart,
/// beside the spread within them, is the likeliest to go on so.
fn separation(table: &DistanceMatrix, view: usize) -> f32 {
    let [within, between] = [true, false].map(|within| table.measured(view, Some(within)));
    if within.is_empty() || between.is_empty() {
        return 0.0;
    }
    let [within, between] = [within, between].map(|all| dot(&all, &all) / all.len() as f32);
    // The share of `between` bounds what examples that are copies of each other can earn.
    let ratio = (between / (within + 1e-3 * between + TINY * TINY)).sqrt();
    SEPARATION * ratio.max(1.0).ln().powi(2)
}
