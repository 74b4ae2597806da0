//! Standardised log distances, which put views that have nothing in common on one scale.

use sensemble_core::kernels::dot;
use serde::{Deserialize, Serialize};

use crate::signal::series::{deviation, mean};

/// Less than any distance that matters, even in units as small as a strain.
pub const TINY: f32 = 1e-15;

/// The distances that one view finds among the examples.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Scale {
    pub mean_square: f32,
    offset: f32,
    centre: f32,
    spread: f32,
}

impl Scale {
    pub fn of(distances: &[f32]) -> Self {
        let offset = 0.5 * mean(distances) + TINY;
        let logarithms: Vec<f32> = distances.iter().map(|distance| (distance + offset).ln()).collect();
        Self {
            mean_square: dot(distances, distances) / distances.len().max(1) as f32 + TINY * TINY,
            offset,
            centre: mean(&logarithms),
            // Two or three examples show little spread, or none, by chance.
            spread: deviation(&logarithms) + 0.3 / distances.len().max(1) as f32,
        }
    }

    /// A distance in deviations from the usual one. The logarithm keeps one wild view from overruling the rest.
    pub fn standard(&self, distance: f32) -> f32 {
        if distance.is_nan() { 0.0 } else { ((distance + self.offset).ln() - self.centre) / self.spread }
    }

    /// A logarithm that still tells a good match from a very good one.
    pub fn fine(&self, distance: f32) -> f32 {
        (distance + self.offset / 25.0).ln()
    }
}
