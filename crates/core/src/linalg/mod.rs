//! Dense linear algebra: least squares by the normal equations, and Cholesky's method.
//!
//! | System | Use |
//! |---|---|
//! | Up to a few dozen unknowns, perhaps redundant | [`solve`] |
//! | Hundreds of unknowns, or a factor to keep or invert | [`cholesky`] |
//! | Co-moments in `f32` that follow a stream, solved with no allocation | [`ridge`] |
//!
//! Every sum runs in a fixed order with no fused multiply, so the results are equal to the bit on every
//! processor, which no general library of dense algebra promises.

pub mod cholesky;
mod gram;
pub mod ridge;

use alloc::vec::Vec;

pub use gram::gram;

use crate::{float::sqrt, kernels::dot, vectorised};

/// A pivot below this is rounding: its column repeats those before it.
const MIN_PIVOT: f64 = 1e-12;

/// Solves `matrix * x = right` for a positive definite matrix, given by rows `stride` apart, by LDLᵀ elimination.
/// An unknown whose column repeats those before it is zero.
pub fn solve(matrix: &mut [f64], stride: usize, mut right: Vec<f64>) -> Vec<f64> {
    let size = right.len();
    vectorised!(_ => for k in 0..size {
        let (above, below) = matrix.split_at_mut((k + 1) * stride);
        let pivot = &mut above[k * stride..][..size];
        pivot[k] = if pivot[k] > MIN_PIVOT { pivot[k].recip() } else { 0.0 };
        for (row, i) in below.chunks_exact_mut(stride).zip(k + 1..size) {
            let factor = pivot[i] * pivot[k];
            right[i] -= factor * right[k];
            for (value, &pivot) in row[i..size].iter_mut().zip(&pivot[i..]) {
                *value -= factor * pivot;
            }
        }
    });
    for k in (0..size).rev() {
        let row = &matrix[k * stride..][..size];
        let known: f64 = row[k + 1..].iter().zip(&right[k + 1..]).map(|(a, x)| a * x).sum();
        right[k] = (right[k] - known) * row[k];
    }
    right
}

/// The factors of `columns` that best give `target`, whatever their units. A redundant column gets zero.
pub fn least_squares(columns: &[Vec<f64>], target: &[f64]) -> Vec<f64> {
    let norms: Vec<f64> =
        columns.iter().map(|column| sqrt(dot(column, column)).max(f64::MIN_POSITIVE)).collect();
    let scaled = || columns.iter().zip(&norms);
    let products = |other, size: f64| scaled().map(move |(column, norm)| dot(column, other) / norm / size);
    let mut matrix: Vec<f64> = scaled().flat_map(|(column, &norm)| products(&column[..], norm)).collect();
    let factors = solve(&mut matrix, columns.len(), products(target, 1.0).collect());
    factors.iter().zip(&norms).map(|(factor, norm)| factor / norm).collect()
}
