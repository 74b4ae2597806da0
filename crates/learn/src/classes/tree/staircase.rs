//! A regression tree on one input.

use super::search::{Point, best_cut};

/// With one input, a regression tree is a staircase: each step's upper end and height.
#[derive(Clone, Debug)]
pub struct Staircase(Vec<[f64; 2]>);

impl Staircase {
    /// Fits pairs of an input and a label by least squares, with at most `depth` cuts on the way to a step.
    pub fn fit(pairs: impl IntoIterator<Item = [f64; 2]>, depth: u32) -> Self {
        let mut points: Vec<_> =
            pairs.into_iter().map(|[value, label]| Point { value, label, weight: 1.0 }).collect();
        points.sort_by(|a, b| a.value.total_cmp(&b.value));
        let mut steps = Self(Vec::new());
        steps.split(&points, f64::INFINITY, depth);
        steps
    }

    fn split(&mut self, points: &[Point<f64>], end: f64, depth: u32) {
        let (total, rows) = (points.iter().map(|point| point.label).sum::<f64>(), points.len() as f64);
        let (mut sum, mut count) = (0.0, 0.0);
        let cut = best_cut(points, |point| {
            (sum, count) = (sum + point.label, count + point.weight);
            (depth > 0).then(|| sum * sum / count + (total - sum).powi(2) / (rows - count))
        });
        match cut {
            Some((at, _)) => {
                self.split(&points[..at], points[at - 1].value.midpoint(points[at].value), depth - 1);
                self.split(&points[at..], end, depth - 1);
            }
            None => self.0.push([end, total / rows]),
        }
    }

    /// The height at `input`.
    pub fn at(&self, input: f64) -> f64 {
        self.0[self.0.partition_point(|step| step[0] < input)][1]
    }
}
