//! Divides the history into regimes by k-means, and chooses how many.

use sensemble_core::{Random, stats::mean};
use serde::{Deserialize, Serialize};

use crate::rows::{Rows, ZScore};

const MAX_CLUSTERS: usize = 6;
/// A cluster must have this many rows, and this share of them, to be worth a specialist.
const MIN_CLUSTER: usize = 32;
const MIN_SHARE: f64 = 0.04;
/// Centres are found on at most this many rows.
const CLUSTERED_ROWS: usize = 512;
const ROUNDS: usize = 12;
/// No one reading counts as further out than this many deviations.
const MAX_DEVIATIONS: f64 = 5.0;

/// The centres of the regimes, and the measure of distance to them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Clusters {
    /// Each input that counts, with its scale and its weight.
    axes: Vec<(usize, ZScore, f64)>,
    centres: Vec<Vec<f64>>,
}

impl Clusters {
    /// Distances are in deviations, with each input's square counting by its weight. Of 2 to 6 clusters it takes
    /// those with the best silhouette, and one if none of them is large enough throughout.
    pub fn find(rows: &Rows, weights: &[f64], random: &mut Random) -> Self {
        let axis = |input: usize| (input, ZScore::of(rows.column(input)), weights[input].sqrt());
        let axes = (0..weights.len()).filter(|&input| weights[input] > 0.0).map(axis).collect();
        let mut clusters = Self { axes, centres: Vec::new() };
        let points: Vec<_> =
            rows.thinned(CLUSTERED_ROWS).iter().map(|(row, _)| clusters.point(row)).collect();
        let least = points.len() as f64 * MIN_SHARE.max(MIN_CLUSTER as f64 / rows.len() as f64);
        let viable = (2..=MAX_CLUSTERS).map(|count| k_means(&points, count, random)).filter(|centres| {
            let mut sizes = vec![0.0; centres.len()];
            points.iter().for_each(|point| sizes[nearest(centres, point).0] += 1.0);
            sizes.iter().all(|&size| size >= least)
        });
        let best =
            viable.map(|centres| (silhouette(&points, &centres), centres)).max_by(|a, b| a.0.total_cmp(&b.0));
        clusters.centres = best.map_or_else(|| vec![vec![0.0; clusters.axes.len()]], |(_, centres)| centres);
        clusters
    }

    pub fn len(&self) -> usize {
        self.centres.len()
    }

    /// The cluster whose centre is nearest.
    pub fn route(&self, row: &[f64]) -> usize {
        nearest(&self.centres, &self.point(row)).0
    }

    fn point(&self, row: &[f64]) -> Vec<f64> {
        let place = |(input, z_score, weight): &(usize, ZScore, f64)| {
            weight * z_score.score(row.get(*input)).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS)
        };
        self.axes.iter().map(place).collect()
    }
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

/// The nearest centre, and how far it is.
fn nearest(centres: &[Vec<f64>], point: &[f64]) -> (usize, f64) {
    let distances = centres.iter().map(|centre| distance(centre, point)).enumerate();
    distances.fold((0, f64::MAX), |best, next| if next.1 < best.1 { next } else { best })
}

/// Lloyd's rounds, from centres that are each drawn far from those before.
fn k_means(points: &[Vec<f64>], count: usize, random: &mut Random) -> Vec<Vec<f64>> {
    let mut centres = vec![points[random.below(points.len())].clone()];
    while centres.len() < count {
        let chances: Vec<f64> = points.iter().map(|point| nearest(&centres, point).1.powi(2)).collect();
        let mut left = random.uniform() * chances.iter().sum::<f64>();
        let drawn = chances.iter().position(|chance| {
            left -= chance;
            left < 0.0
        });
        centres.push(points[drawn.unwrap_or(0)].clone());
    }
    let mut assignments = Vec::new();
    for _ in 0..ROUNDS {
        let moved: Vec<usize> = points.iter().map(|point| nearest(&centres, point).0).collect();
        if moved == assignments {
            break;
        }
        assignments = moved;
        let mut sizes = vec![0.0; count];
        for (point, &cluster) in points.iter().zip(&assignments) {
            sizes[cluster] += 1.0;
            centres[cluster]
                .iter_mut()
                .zip(point)
                .for_each(|(centre, place)| *centre += (place - *centre) / sizes[cluster]);
        }
    }
    centres
}

/// How much nearer points are to their own centre than to the next, from zero to one.
fn silhouette(points: &[Vec<f64>], centres: &[Vec<f64>]) -> f64 {
    mean(points.iter().map(|point| {
        let distances = centres.iter().map(|centre| distance(centre, point));
        let (own, next) =
            distances.fold((f64::MAX, f64::MAX), |(own, next), far| (own.min(far), next.min(own.max(far))));
        1.0 - own / next.max(f64::MIN_POSITIVE)
    }))
}
