//! A state-space model of the residuals, and its Kalman filter: white noise plus two AR(1) drifts, quick and slow.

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
pub struct StateSpace<T = f32> {
    pub(super) white: T,
    pub(super) variance: [T; 2],
    pub(super) decay: [T; 2],
}

/// The filter's mean and covariance of the two drifts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct KalmanState<T = f32> {
    mean: [T; 2],
    variance: [T; 2],
    covariance: T,
}

/// The pairs of quick and slow AR coefficients to choose from. The last suits a series that never returns.
const DECAYS: [[f32; 2]; 6] =
    [[0.3, 0.99], [0.55, 0.99], [0.7, 0.99], [0.82, 0.99], [0.9, 0.99], [0.95, 0.999]];

/// The least variance of the slow drift, beside the rest: relations shift more than their past shows.
const LEAST_SLOW: f32 = 0.15;
/// The least white noise, as a share of the variogram at one step.
const LEAST_WHITE: f32 = 0.02;

impl StateSpace {
    pub const UNKNOWN: Self = Self { white: 0.5, variance: [0.25; 2], decay: DECAYS[2] };

    /// The mix that best matches the residuals' variogram.
    pub fn fit(residuals: &Variogram) -> Self {
        let observed = residuals.halves;
        let fits = DECAYS.map(|decay| {
            let terms = std::array::from_fn(|k| {
                [1.0, 1.0 - decay[0].powi(LAGS[k] as i32), 1.0 - decay[1].powi(LAGS[k] as i32)]
                    .map(|term| f64::from(term / observed[k]))
            });
            let ([white, quick, slow], misfit) = non_negative_least_squares(&terms);
            let slow = slow.max(LEAST_SLOW * (white + quick));
            (
                Self {
                    white: white.max(LEAST_WHITE * observed[0]).max(1e-5 * (quick + slow)),
                    variance: [quick, slow],
                    decay,
                },
                misfit,
            )
        });
        fits.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Self::UNKNOWN, |fit| fit.0)
    }

    /// The mean and variance of the residual so many `steps` after this `state`.
    pub fn forecast_after(&self, state: &KalmanState, steps: u32) -> (f32, f32) {
        let (mut state, decay) = (*state, self.decay.map(|decay| decay.powi(steps as i32)));
        Self { decay, ..*self }.predict(&mut state);
        self.forecast(&state)
    }

    /// About the variance of a residual, given the one before.
    #[inline(always)]
    pub fn one_step_variance(&self) -> f32 {
        (0..2).fold(self.white, |sum, k| sum + self.variance[k] * (1.0 - self.decay[k] * self.decay[k]))
    }
}

impl<T: Number> StateSpace<T> {
    /// The stationary distribution.
    #[inline(always)]
    pub fn prior(&self, zero: T) -> KalmanState<T> {
        KalmanState { mean: [zero; 2], variance: self.variance, covariance: zero }
    }

    /// The time update.
    #[inline(always)]
    pub fn predict(&self, state: &mut KalmanState<T>) {
        for k in 0..2 {
            let (decay, variance) = (self.decay[k], self.variance[k]);
            state.mean[k] = decay * state.mean[k];
            state.variance[k] = decay * decay * state.variance[k] + (variance - decay * decay * variance);
        }
        state.covariance = self.decay[0] * self.decay[1] * state.covariance;
    }

    /// The mean and variance of the present residual.
    #[inline(always)]
    pub fn forecast(&self, state: &KalmanState<T>) -> (T, T) {
        let [quick, slow] = state.cross_covariance();
        (state.mean[0] + state.mean[1], quick + slow + self.white)
    }

    /// The measurement update, which a `weight` of zero in place of one skips.
    #[inline(always)]
    pub fn update(&self, state: &mut KalmanState<T>, residual: T, weight: T) {
        let ((mean, variance), cross_covariance) = (self.forecast(state), state.cross_covariance());
        let precision = weight / variance;
        for (k, cross_covariance) in cross_covariance.into_iter().enumerate() {
            state.mean[k] = state.mean[k] + cross_covariance * (residual - mean) * precision;
            state.variance[k] = state.variance[k] - cross_covariance * cross_covariance * precision;
        }
        state.covariance = state.covariance - cross_covariance[0] * cross_covariance[1] * precision;
    }
}

impl<T: Number> KalmanState<T> {
    /// The covariance of each drift with their sum.
    #[inline(always)]
    pub(super) fn cross_covariance(&self) -> [T; 2] {
        [self.variance[0] + self.covariance, self.variance[1] + self.covariance]
    }
}

/// The non-negative mix of three terms that comes closest to one at every lag, and its squared error.
fn non_negative_least_squares(terms: &[[f64; 3]; LAGS.len()]) -> ([f32; 3], f64) {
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
