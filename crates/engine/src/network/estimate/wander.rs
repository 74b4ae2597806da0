//! How a channel strays from what its witnesses expect: white noise, plus a quick and a slow drift.

use std::ops::{Add, Div, Mul, Sub};

use sensemble_core::linalg;
use serde::{Deserialize, Serialize};

use super::variogram::{LAGS, Variogram};

/// One number, or several channels' numbers side by side.
pub trait Number:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>> Number for T {}

/// The variances of the three parts, and how much of each drift is left after one step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Wander<T = f32> {
    pub(super) white: T,
    pub(super) variance: [T; 2],
    pub(super) keep: [T; 2],
}

/// A Kalman filter's knowledge of the two drifts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Belief<T = f32> {
    mean: [T; 2],
    variance: [T; 2],
    covariance: T,
}

/// The pairs of quick and slow memories to choose from. The last suits a series that never returns.
const MEMORIES: [[f32; 2]; 6] =
    [[0.3, 0.99], [0.55, 0.99], [0.7, 0.99], [0.82, 0.99], [0.9, 0.99], [0.95, 0.999]];

impl Wander {
    pub const UNKNOWN: Self = Self { white: 0.5, variance: [0.25; 2], keep: MEMORIES[2] };

    /// The mix that best matches the residuals' variogram.
    pub fn fit(residuals: &Variogram) -> Self {
        let observed = residuals.halves;
        let fits = MEMORIES.map(|keep| {
            let terms = std::array::from_fn(|k| {
                [1.0, 1.0 - keep[0].powi(LAGS[k] as i32), 1.0 - keep[1].powi(LAGS[k] as i32)]
                    .map(|term| f64::from(term / observed[k]))
            });
            let ([white, quick, slow], misfit) = positive_mix(&terms);
            // Relations always shift a little more than their own past shows.
            let slow = slow.max(0.15 * (white + quick));
            (
                Self {
                    white: white.max(0.02 * observed[0]).max(1e-5 * (quick + slow)),
                    variance: [quick, slow],
                    keep,
                },
                misfit,
            )
        });
        fits.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Self::UNKNOWN, |fit| fit.0)
    }

    /// About the variance of a residual, given the one before.
    #[inline(always)]
    pub fn one_step(&self) -> f32 {
        (0..2).fold(self.white, |sum, k| sum + self.variance[k] * (1.0 - self.keep[k] * self.keep[k]))
    }
}

impl<T: Number> Wander<T> {
    /// The belief before any reading.
    #[inline(always)]
    pub fn prior(&self, zero: T) -> Belief<T> {
        Belief { mean: [zero; 2], variance: self.variance, covariance: zero }
    }

    /// Lets one step pass.
    #[inline(always)]
    pub fn advance(&self, belief: &mut Belief<T>) {
        for k in 0..2 {
            let (keep, variance) = (self.keep[k], self.variance[k]);
            belief.mean[k] = keep * belief.mean[k];
            belief.variance[k] = keep * keep * belief.variance[k] + (variance - keep * keep * variance);
        }
        belief.covariance = self.keep[0] * self.keep[1] * belief.covariance;
    }

    /// The mean and variance of the present residual.
    #[inline(always)]
    pub fn expect(&self, belief: &Belief<T>) -> (T, T) {
        let [quick, slow] = belief.shared();
        (belief.mean[0] + belief.mean[1], quick + slow + self.white)
    }

    /// Takes in the present residual with a `weight` of one, or ignores it with zero.
    #[inline(always)]
    pub fn observe(&self, belief: &mut Belief<T>, residual: T, weight: T) {
        let ((mean, variance), shared) = (self.expect(belief), belief.shared());
        let precision = weight / variance;
        for (k, shared) in shared.into_iter().enumerate() {
            belief.mean[k] = belief.mean[k] + shared * (residual - mean) * precision;
            belief.variance[k] = belief.variance[k] - shared * shared * precision;
        }
        belief.covariance = belief.covariance - shared[0] * shared[1] * precision;
    }
}

impl<T: Number> Belief<T> {
    /// The covariance of each drift with their sum.
    #[inline(always)]
    pub(super) fn shared(&self) -> [T; 2] {
        [self.variance[0] + self.covariance, self.variance[1] + self.covariance]
    }
}

/// The non-negative mix of three terms that comes closest to one at every lag, and its squared error.
fn positive_mix(terms: &[[f64; 3]; LAGS.len()]) -> ([f32; 3], f64) {
    let mut used = [true; 3];
    loop {
        let product = |i: usize, j: usize| terms.iter().map(|t| t[i] * t[j]).sum::<f64>();
        let entry = |i: usize, j: usize| if used[i] && used[j] { product(i, j) } else { 0.0 };
        let mut matrix: [f64; 9] = std::array::from_fn(|k| entry(k / 3, k % 3));
        let mix = linalg::solve(&mut matrix, 3, (0..3).map(|k| terms.iter().map(|t| t[k]).sum()).collect());
        match (0..3).find(|&k| used[k] && mix[k] < 0.0) {
            Some(negative) => used[negative] = false,
            None => {
                let misfit =
                    terms.iter().map(|t| (t[0] * mix[0] + t[1] * mix[1] + t[2] * mix[2] - 1.0).powi(2));
                return (std::array::from_fn(|k| mix[k] as f32), misfit.sum());
            }
        }
    }
}
