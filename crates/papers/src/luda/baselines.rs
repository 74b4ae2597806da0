//! The paper's baselines, from one extero datum to its principal one: least squares, random forest, boosting.

use sensemble_core::Random;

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
    let grow = |_| RegressionTree::fit(points.iter().map(|_| points[random.below(points.len())]), 6);
    let trees: Vec<_> = (0..TREES).map(grow).collect();
    move |reading| trees.iter().map(|tree| tree.at(reading)).sum::<f64>() / TREES as f64
}

/// The sum of shallow trees, each fitted to what the earlier ones left.
pub fn boosted(points: &[Point]) -> impl Fn(f64) -> f64 + use<> {
    let mut left = points.to_vec();
    let grow = |k: usize| {
        // The first tree is a single leaf, the mean.
        let (depth, rate) = if k == 0 { (0, 1.0) } else { (2, 0.15) };
        let tree = RegressionTree::fit(left.clone(), depth);
        left.iter_mut().for_each(|point| point[1] -= rate * tree.at(point[0]));
        (tree, rate)
    };
    let trees: Vec<_> = (0..=TREES).map(grow).collect();
    move |reading| trees.iter().map(|(tree, rate)| rate * tree.at(reading)).sum()
}

/// A regression tree on one input, as each leaf's upper end and value.
struct RegressionTree(Vec<[f64; 2]>);

impl RegressionTree {
    /// Least squares, with at most `depth` cuts on the way to a leaf.
    fn fit(points: impl IntoIterator<Item = Point>, depth: u32) -> Self {
        let (mut points, mut tree) = (Vec::from_iter(points), Self(Vec::new()));
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        tree.split(&points, f64::INFINITY, depth);
        tree
    }

    fn split(&mut self, points: &[Point], end: f64, depth: u32) {
        let (total, mut below) = (points.iter().map(|point| point[1]).sum::<f64>(), 0.0);
        let cuts = (1..points.len()).filter_map(|at| {
            below += points[at - 1][1];
            let explained = below * below / at as f64 + (total - below).powi(2) / (points.len() - at) as f64;
            (depth > 0 && points[at - 1][0] < points[at][0]).then_some((at, explained))
        });
        match cuts.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((at, _)) => {
                self.split(&points[..at], points[at - 1][0].midpoint(points[at][0]), depth - 1);
                self.split(&points[at..], end, depth - 1);
            }
            None => self.0.push([end, total / points.len() as f64]),
        }
    }

    fn at(&self, input: f64) -> f64 {
        self.0[self.0.partition_point(|leaf| leaf[0] < input)][1]
    }
}
