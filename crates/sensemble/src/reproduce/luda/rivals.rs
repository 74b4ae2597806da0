//! The paper's three regressions, each from one extero datum to its principal one.

use sensemble_learn::{Random, classes::tree::Staircase};

/// An extero reading and the principal one beside it.
pub type Point = [f64; 2];

const TREES: usize = 30;

/// Least squares.
pub fn linear(points: &[Point]) -> impl Fn(f64) -> f64 + use<> {
    let [x, y] = [0, 1].map(|k| points.iter().map(|point| point[k]).sum::<f64>() / points.len() as f64);
    let [xx, xy] =
        [(0, x), (1, y)].map(|(k, mean)| points.iter().map(|p| (p[0] - x) * (p[k] - mean)).sum::<f64>());
    move |reading| y + xy / xx * (reading - x)
}

/// The mean of deep trees, each grown on a bootstrap sample.
pub fn forest(points: &[Point], random: &mut Random) -> impl Fn(f64) -> f64 + use<> {
    let grow = |_| Staircase::fit(points.iter().map(|_| points[random.below(points.len())]), 6);
    let trees: Vec<_> = (0..TREES).map(grow).collect();
    move |reading| trees.iter().map(|tree| tree.at(reading)).sum::<f64>() / TREES as f64
}

/// The sum of shallow trees, each fitted to what the earlier ones left.
pub fn boosted(points: &[Point]) -> impl Fn(f64) -> f64 + use<> {
    let mut left = points.to_vec();
    let grow = |k: usize| {
        // The first tree is a single leaf, the mean.
        let (tree, rate) = if k == 0 {
            (Staircase::fit(left.clone(), 0), 1.0)
        } else {
            (Staircase::fit(left.clone(), 2), 0.15)
        };
        left.iter_mut().for_each(|point| point[1] -= rate * tree.at(point[0]));
        (tree, rate)
    };
    let trees: Vec<_> = (0..=TREES).map(grow).collect();
    move |reading| trees.iter().map(|(tree, rate)| rate * tree.at(reading)).sum()
}
