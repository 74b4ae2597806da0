//! A linear spline on a regression's output, for a channel that follows its witnesses along a curve.

use sensemble_core::{kernels, linalg};

/// A correction made of straight pieces, which is level beyond the usual scores.
#[derive(Clone, Copy)]
pub struct Spline([f32; KNOTS.len()]);

const KNOTS: [f32; 5] = [-2.0, -1.0, 0.0, 1.0, 2.0];
/// The ridge penalty on each knot, in readings.
const RIDGE: f64 = 10.0;
/// No level's residuals are taken to be smaller than this share of the usual.
const LEAST_SIZE: f32 = 0.2;

/// The hat function of a knot: one at it, and zero at the next.
#[inline(always)]
fn hat(expected: f32, knot: f32) -> f32 {
    (1.0 - (expected.clamp(-2.0, 2.0) - knot).abs()).max(0.0)
}

impl Spline {
    /// The spline that takes `expected` closest to `scores`.
    pub fn fit(expected: &[f32], scores: &[f32], weights: &[f32]) -> Self {
        let basis = KNOTS.map(|knot| kernels::map(expected, move |expected| hat(expected, knot)));
        let residuals = kernels::zip(scores, expected, |score, expected| score - expected);
        let columns: Vec<&[f32]> = basis.iter().chain([&residuals]).map(Vec::as_slice).collect();
        let (mut matrix, stride) = (linalg::gram(&columns, weights), columns.len());
        (0..KNOTS.len()).for_each(|k| matrix[k * stride + k] += RIDGE);
        let right = matrix[KNOTS.len() * stride..][..KNOTS.len()].to_vec();
        let solution = linalg::solve(&mut matrix, stride, right);
        Self(std::array::from_fn(|k| solution[k] as f32))
    }

    /// The size of the `residuals` at each `expected` score beside their size overall, shrunk by a square root.
    pub fn scales(expected: &[f32], residuals: &[f32]) -> Vec<f32> {
        let overall = kernels::mean_size(residuals, f32::MAX) + 1e-9;
        let sizes = KNOTS.map(|knot| {
            let weights =
                kernels::zip(expected, residuals, move |e, r| if r.is_nan() { r } else { hat(e, knot) });
            let size =
                kernels::total(&kernels::zip(&weights, residuals, |weight, r| weight * r.abs())).0 / overall;
            ((size + RIDGE as f32) / (kernels::total(&weights).0 + RIDGE as f32)).max(LEAST_SIZE).sqrt()
        });
        kernels::map(expected, move |expected| {
            (0..KNOTS.len()).map(|k| sizes[k] * hat(expected, KNOTS[k])).sum()
        })
    }

    pub fn apply(self, expected: &[f32]) -> Vec<f32> {
        kernels::map(expected, move |expected| {
            (0..KNOTS.len()).fold(expected, |sum, k| sum + self.0[k] * hat(expected, KNOTS[k]))
        })
    }
}
