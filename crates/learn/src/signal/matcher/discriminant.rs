//! Kernel ridge regression onto the classes, over a group of views.
//!
//! A distance counts every band alike. A discriminant finds the few that tell the classes apart, so it carries
//! over to a new microphone or vehicle where the nearest example does not.

use sensemble_core::kernels::dot;
use sensemble_core::linalg::cholesky::{PANEL, Triangle};
use sensemble_core::packed;
use serde::{Deserialize, Serialize};

use super::{distances::DistanceMatrix, scale::Scale};
use crate::signal::features::Distances;
use crate::signal::views::View::{self, *};

/// The views of each discriminant.
pub const GROUPS: [&[View]; 7] = [
    &[Duration, Spectrum, Resonance, Texture, Tone, Rhythm, Course, Shape],
    &[Level, Duration],
    &[Spectrum],
    &[Texture],
    &[Tone],
    &[Rhythm],
    &[Course],
];

/// The kernel is wide, at this many mean squared distances, so that the regression is nearly linear.
const WIDTH: f32 = 4.0;
/// A tenth of the variance that such a kernel leaves the examples.
const RIDGE: f64 = 0.1 / WIDTH as f64;
/// Puts scores from 0 to 1 on about the scale of the views' deviations.
const GAIN: f32 = 3.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Discriminant {
    /// In rising order.
    classes: Vec<usize>,
    /// For each class, one for each example.
    #[serde(with = "packed")]
    coefficients: Vec<f32>,
}

fn kernel(group: &[View], scales: &[Scale], distances: &Distances) -> f32 {
    let relative = |&view: &View| distances[view as usize].powi(2) / scales[view as usize].mean_square;
    let sum: f32 = group.iter().map(relative).map(|square| if square.is_nan() { 1.0 } else { square }).sum();
    (-sum / (WIDTH * group.len() as f32)).exp()
}

impl Discriminant {
    /// Also gives, for each example, the score that each example's class would get if the first were left out.
    pub fn fit(group: &[View], scales: &[Scale], table: &DistanceMatrix) -> Option<(Self, Vec<Vec<f32>>)> {
        let (labels, count) = (&table.classes, table.classes.len());
        let entry = |row: usize, column: usize| match table.distances.get(row).and_then(|row| row.get(column))
        {
            _ if row == column => 1.0 + RIDGE,
            Some(distances) => kernel(group, scales, distances).into(),
            None => 0.0,
        };
        let mut inverse = Triangle::default();
        let strip = |panel, row| std::array::from_fn(|column| entry(row, PANEL * panel + column));
        inverse.fill(count.next_multiple_of(PANEL), strip);
        inverse.factorise();
        inverse.invert();

        let mut classes = labels.to_vec();
        classes.sort_unstable();
        classes.dedup();
        let solve = |&class: &usize| {
            let target: Vec<f64> =
                (0..inverse.size()).map(|at| f64::from(labels.get(at) == Some(&class))).collect();
            inverse.times(&target).into_iter().take(count).map(|coefficient| coefficient as f32)
        };
        let coefficients: Vec<f32> = classes.iter().flat_map(solve).collect();
        // Distances over differing channels need not make a kernel, and then there is no solution.
        if !coefficients.iter().all(|coefficient| coefficient.is_finite()) {
            return None;
        }
        let rows: Vec<usize> =
            labels.iter().map(|label| classes.partition_point(|class| class < label)).collect();
        let left_out = |(example, diagonal): (usize, f64)| {
            let score = |&row: &usize| {
                f32::from(row == rows[example]) - coefficients[row * count + example] / diagonal as f32
            };
            rows.iter().map(|row| GAIN * score(row)).collect()
        };
        let left_out = inverse.diagonal().take(count).enumerate().map(left_out).collect();
        Some((Self { classes, coefficients }, left_out))
    }

    /// The score of each of `labels`, for an event at these distances from the examples.
    pub fn scores(
        &self,
        group: &[View],
        scales: &[Scale],
        distances: &[Distances],
        labels: impl Iterator<Item = usize>,
    ) -> Vec<f32> {
        let similarity: Vec<f32> =
            distances.iter().map(|distances| kernel(group, scales, distances)).collect();
        let rows = self.coefficients.chunks(self.coefficients.len() / self.classes.len());
        let scores: Vec<f32> = rows.map(|row| GAIN * dot(row, &similarity)).collect();
        labels.map(|label| self.classes.binary_search(&label).map_or(0.0, |row| scores[row])).collect()
    }
}
