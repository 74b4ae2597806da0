//! Adaptive conformal intervals (Gibbs and Candès, 2021), as a multiplier of the standard deviation.

use crate::network::findings::CheckedChannel;

/// How many standard deviations a normal variable's 90% interval reaches to each side.
pub const NINETY_PERCENT: f32 = 1.645;

/// The multiplier after a reading: one miss widens the interval by as much as nine hits narrow it.
#[inline(always)]
pub fn adapt_multiplier(multiplier: f32, missed: bool) -> f32 {
    (multiplier * (0.998 + 0.02 * f32::from(missed))).clamp(0.3, 10.0)
}

/// The multiplier for this `variance`, given the `multiplier` that covers 90% at the smaller, `tried` one.
///
/// A channel that mostly stands still and then moves needs a narrow interval for one step, and a normal one for many.
#[inline(always)]
pub fn multiplier_for(variance: f32, multiplier: f32, tried: f32) -> f32 {
    let beyond = (1.0 - tried / variance).max(0.0);
    multiplier + beyond * (NINETY_PERCENT - multiplier).max(0.0)
}

/// An estimate with its 90% interval, in the channel's unit.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    pub below: f32,
    pub above: f32,
}

impl Estimate {
    /// What we say where we have no skill.
    pub const NONE: Self = Self { value: f64::NAN, below: f32::NAN, above: f32::NAN };

    /// `value`, with an interval that reaches at least to `low` and `high`, where those are not NaN.
    pub fn within(value: f64, low: f64, high: f64) -> Self {
        let width = |width: f64| (width as f32).clamp(0.0, f32::MAX);
        Self { value, below: width(value - low.min(value)), above: width(high.max(value) - value) }
    }

    pub fn read(channel: &CheckedChannel, row: usize) -> Self {
        Self { value: channel.estimates[row], below: channel.below[row], above: channel.above[row] }
    }

    pub fn write(self, channel: &mut CheckedChannel, row: usize) {
        (channel.estimates[row], channel.below[row], channel.above[row]) =
            (self.value, self.below, self.above);
    }
}
