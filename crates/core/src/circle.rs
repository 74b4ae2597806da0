//! Circular data: the scale that a direction is given on.

use core::f64::consts::TAU;

use serde::{Deserialize, Serialize};

/// How a channel writes directions. They may count from zero up, or to either side of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Circle {
    /// A full turn: 360, 36 for tens of degrees, or 2π.
    pub turn: f64,
    /// Whether zero means a calm, so that north is a full turn.
    pub has_calm: bool,
    /// A number that stands for no direction, as 990 does for "variable".
    pub code: Option<f64>,
}

impl Default for Circle {
    fn default() -> Self {
        Self::DEGREES
    }
}

impl Circle {
    /// Degrees, with no code.
    pub const DEGREES: Self = Self { turn: 360.0, has_calm: false, code: None };
    /// 2π may have been rounded up by this factor.
    pub(crate) const ROUNDING: f64 = 1.003;

    /// Whether `value` points somewhere, as a calm, a code and NaN do not.
    #[inline]
    pub fn is_bearing(self, value: f64) -> bool {
        (-0.5..=1.0).contains(&(value / (self.turn * Self::ROUNDING)))
            && Some(value) != self.code
            && !(self.has_calm && value == 0.0)
    }

    /// The angle of a bearing; NaN for anything else.
    #[inline]
    pub fn radians(self, value: f64) -> f64 {
        if self.is_bearing(value) { value * (TAU / self.turn) } else { f64::NAN }
    }

    /// The same direction within one turn from zero, or within half a turn of it for a channel that `is_signed`.
    #[inline]
    pub fn wrap(self, value: f64, is_signed: bool) -> f64 {
        let origin = if is_signed { -0.5 * self.turn } else { 0.0 };
        let past = (value - origin) % self.turn;
        origin
            + if past < 0.0 || (past == 0.0 && self.has_calm && !is_signed) { past + self.turn } else { past }
    }

    /// The turn from one direction to another, the short way round.
    #[inline]
    pub fn difference(self, from: f64, to: f64) -> f64 {
        self.wrap(to - from, true)
    }
}

/// The same direction from 0° up to 360°, or from -180° up to 180° for a channel that `is_signed`.
#[inline]
pub fn on_circle(degrees: f64, is_signed: bool) -> f64 {
    Circle::DEGREES.wrap(degrees, is_signed)
}
