//! The range of what is possible.

use serde::{Deserialize, Serialize};

/// What a channel's true value can be, in its own unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// The least, if there is one.
    pub min: Option<f64>,
    /// The greatest.
    pub max: Option<f64>,
}

impl Limits {
    /// Anything.
    pub const NONE: Self = Self { min: None, max: None };
    /// Zero or more.
    pub const NOT_NEGATIVE: Self = Self { min: Some(0.0), max: None };

    /// From `min` to `max`, both included.
    pub const fn between(min: f64, max: f64) -> Self {
        Self { min: Some(min), max: Some(max) }
    }

    /// The nearest possible value. NaN stays NaN.
    #[inline]
    pub fn clamp(self, value: f64) -> f64 {
        self.min.filter(|&min| value < min).or(self.max.filter(|&max| value > max)).unwrap_or(value)
    }

    /// Whether `value` is possible.
    #[inline]
    pub fn contains(self, value: f64) -> bool {
        self.clamp(value) == value
    }
}
