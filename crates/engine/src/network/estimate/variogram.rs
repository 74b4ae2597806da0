//! The variogram: how far a series moves in a given time, and so how good a held reading is as an estimate.

use sensemble_core::kernels;
use serde::{Deserialize, Serialize};

/// About the distance from a fill to the nearest reading, and a multiple of most slower channels' steps.
pub const PERSISTENCE_LAG: usize = 6;

pub const LAGS: [usize; 8] = [1, 2, 3, 5, 8, 14, 32, 64];

/// Half the variance of the change over each of [`LAGS`]. It comes from absolute changes, so outliers count for little.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Variogram {
    pub(super) halves: [f32; LAGS.len()],
    /// The variance of the series, which no estimate from it can be much worse than.
    sill: f32,
}

impl Variogram {
    pub const UNKNOWN: Self = Self { halves: [1.0; _], sill: 1.0 };

    /// The variogram of a series around zero. NaN is missing.
    pub fn of(values: &[f32]) -> Self {
        let half_square = |size: f32| size * size * std::f32::consts::FRAC_PI_4 + 1e-10;
        let sill = 2.0 * half_square(kernels::mean_size(values, f32::MAX));
        let mut most = 0.0;
        let halves = LAGS.map(|lag| {
            let (change, count) = kernels::mean_change(values, lag, f32::MAX);
            // A cycle comes back to itself at some lag, which is no sign that the series stands still.
            let half = f32::max(if count >= 6 { half_square(change) } else { sill }, 0.5 * most);
            most = half.max(most);
            half
        });
        if sill.is_nan() { Self::UNKNOWN } else { Self { halves, sill } }
    }

    /// The autocorrelation after [`PERSISTENCE_LAG`] steps.
    pub fn persistence(&self) -> f32 {
        (1.0 - 0.5 * self.held(PERSISTENCE_LAG) / self.sill).max(0.0)
    }

    /// The variance of the change over `steps`, which is the error of holding a reading for that long.
    pub fn held(&self, steps: usize) -> f32 {
        let above = LAGS.partition_point(|&lag| lag < steps).clamp(1, LAGS.len());
        let (lag, half) = (LAGS[above - 1], self.halves[above - 1]);
        2.0 * match LAGS.get(above) {
            Some(&next) => half + (self.halves[above] - half) * (steps - lag) as f32 / (next - lag) as f32,
            None => (half * steps as f32 / lag as f32).min(half.max(self.sill)),
        }
    }
}

/// Two estimates with their error variances as one. Their errors overlap, so the better one gets most of the say.
///
/// A regression hands on its witnesses' noise, which a smooth channel's own readings may beat across a short gap.
pub fn blend((first, first_variance): (f32, f32), (second, second_variance): (f32, f32)) -> (f32, f32) {
    let share = (1.0 + (second_variance / first_variance).powi(3)).recip();
    (first + share * (second - first), first_variance + share * (second_variance - first_variance))
}
