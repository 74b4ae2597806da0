//! How a channel strays from what its witnesses expect: white noise, plus a quick and a slow drift.

use serde::{Deserialize, Serialize};

use crate::network::kernels;

/// The variances of the three parts, and how much of each drift is left after one step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Wander {
    white: f32,
    variance: [f32; 2],
    keep: [f32; 2],
}

/// A Kalman filter's knowledge of the two drifts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Belief {
    mean: [f32; 2],
    variance: [f32; 2],
    covariance: f32,
}

const LAGS: [i32; 8] = [1, 2, 3, 5, 8, 14, 32, 64];
const MEMORIES: [[f32; 2]; 6] =
    [[0.3, 0.99], [0.55, 0.99], [0.7, 0.99], [0.82, 0.99], [0.9, 0.99], [0.95, 0.999]];

impl Wander {
    pub const UNKNOWN: Self = Self { white: 0.5, variance: [0.25; 2], keep: MEMORIES[2] };

    /// Matches how far apart residuals are at several lags. Absolute differences keep outliers harmless.
    pub fn fit(residuals: &[f32]) -> Self {
        let half_square = |size: f32| size * size * std::f32::consts::FRAC_PI_4 + 1e-10;
        let overall = 2.0 * half_square(kernels::mean(residuals, residuals, |r, _| r.abs()));
        let observed = LAGS.map(|lag| {
            let later = residuals.get(lag as usize..).unwrap_or_default();
            let ([total], count) = kernels::sums(residuals, later, |a, b| [(a - b).abs()]);
            if count >= 6.0 { half_square(total / count) } else { overall }
        });
        if overall.is_nan() {
            return Self::UNKNOWN;
        }
        let fits = MEMORIES.map(|keep| {
            let terms = std::array::from_fn(|k| {
                [1.0, 1.0 - keep[0].powi(LAGS[k]), 1.0 - keep[1].powi(LAGS[k])]
                    .map(|term| f64::from(term / observed[k]))
            });
            let ([white, quick, slow], misfit) = positive_mix(&terms);
            // Relations always shift a little more than their own past shows.
            let slow = slow.max(0.1 * (white + quick));
            (Self { white: white.max(0.02 * observed[0]), variance: [quick, slow], keep }, misfit)
        });
        fits.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Self::UNKNOWN, |fit| fit.0)
    }

    /// The belief before any reading.
    pub fn prior(&self) -> Belief {
        Belief { variance: self.variance, ..Belief::default() }
    }

    /// Lets one step pass.
    #[inline(always)]
    pub fn advance(&self, belief: &mut Belief) {
        for k in 0..2 {
            let kept = self.keep[k] * self.keep[k];
            belief.mean[k] *= self.keep[k];
            belief.variance[k] = kept * belief.variance[k] + (1.0 - kept) * self.variance[k];
        }
        belief.covariance *= self.keep[0] * self.keep[1];
    }

    /// The mean and variance of the present residual.
    #[inline(always)]
    pub fn expect(&self, belief: &Belief) -> (f32, f32) {
        let [quick, slow] = belief.shared();
        (belief.mean[0] + belief.mean[1], (quick + slow).max(0.0) + self.white)
    }

    /// Takes in the present residual.
    #[inline(always)]
    pub fn observe(&self, belief: &mut Belief, residual: f32) {
        let ((mean, variance), shared) = (self.expect(belief), belief.shared());
        let gain = shared.map(|shared| shared / variance);
        for k in 0..2 {
            belief.mean[k] += gain[k] * (residual - mean);
            belief.variance[k] -= gain[k] * shared[k];
        }
        belief.covariance -= gain[0] * shared[1];
    }

    /// The mean and variance of every residual given all the others, before and after. NaN is missing.
    pub fn smooth(&self, residuals: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let mut belief = self.prior();
        let forward = residuals.iter().map(|&residual| {
            let before = (self.expect(&belief), belief.shared());
            if !residual.is_nan() {
                self.observe(&mut belief, residual);
            }
            self.advance(&mut belief);
            before
        });
        let forward: Vec<_> = forward.collect();

        // Backwards, `pull` and `firmness` are the slope and curvature of the later steps' log likelihood.
        let (mut means, mut variances) = (vec![0.0; residuals.len()], vec![0.0; residuals.len()]);
        let (mut pull, mut firmness, mut cross) = ([0.0f32; 2], [0.0f32; 2], 0.0f32);
        for (row, &((mean, variance), shared)) in forward.iter().enumerate().rev() {
            let pulled = shared[0] * pull[0] + shared[1] * pull[1];
            let held =
                [firmness[0] * shared[0] + cross * shared[1], cross * shared[0] + firmness[1] * shared[1]];
            let settled = shared[0] * held[0] + shared[1] * held[1];
            let residual = residuals[row];
            if residual.is_nan() {
                (means[row], variances[row]) = (mean + pulled, (variance - settled).max(self.white));
            } else {
                let precision = variance.recip();
                let surprise = (residual - mean - pulled) * precision;
                let certainty = precision + settled.max(0.0) * precision * precision;
                variances[row] = certainty.recip();
                means[row] = residual - surprise * variances[row];
                for k in 0..2 {
                    pull[k] += surprise;
                    firmness[k] += certainty - 2.0 * held[k] * precision;
                }
                cross += certainty - (held[0] + held[1]) * precision;
            }
            for k in 0..2 {
                pull[k] *= self.keep[k];
                firmness[k] *= self.keep[k] * self.keep[k];
            }
            cross *= self.keep[0] * self.keep[1];
        }
        (means, variances)
    }
}

impl Belief {
    /// The covariance of each drift with their sum.
    #[inline(always)]
    fn shared(&self) -> [f32; 2] {
        self.variance.map(|variance| variance + self.covariance)
    }
}

/// The non-negative mix of three terms that comes closest to one at every lag, and its squared error.
fn positive_mix(terms: &[[f64; 3]; LAGS.len()]) -> ([f32; 3], f64) {
    let mut used = [true; 3];
    loop {
        let product = |i: usize, j: usize| terms.iter().map(|t| t[i] * t[j]).sum::<f64>();
        let entry = |i: usize, j: usize| if used[i] && used[j] { product(i, j) } else { 0.0 };
        let mut matrix: [f64; 9] = std::array::from_fn(|k| entry(k / 3, k % 3));
        let mix = kernels::solve(&mut matrix, 3, (0..3).map(|k| terms.iter().map(|t| t[k]).sum()).collect());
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
