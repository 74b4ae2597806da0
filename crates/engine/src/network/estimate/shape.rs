//! The sorts of series, and how to tell a direction, a counter or a reserve from its readings.

use sensemble_core::Kind;
use serde::{Deserialize, Serialize};

/// The sorts of series that need different treatment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// A quantity that rises and falls.
    Level,
    /// At rest most of the time, as rain or a switch is. Neither bursts nor flat runs are faults.
    Intermittent,
    /// Only ever rises.
    Counter,
    /// Only ever falls, until it is refilled, as a battery does.
    Reserve,
    /// Degrees on a circle.
    Direction,
    /// Constant so far, or hardly seen.
    Unknown,
}

impl Shape {
    /// The shape that a kind of channel has, whatever its readings.
    pub(super) fn of_kind(kind: &Kind) -> Option<Self> {
        match kind {
            Kind::Direction => Some(Self::Direction),
            Kind::Counter => Some(Self::Counter),
            _ => None,
        }
    }

    /// Whether sums of such values mean anything, so that the channel can have and be a witness.
    pub fn is_linear(self) -> bool {
        matches!(self, Self::Level | Self::Intermittent)
    }

    /// The sign of its steps, if they have but one; else zero.
    pub fn trend_sign(self) -> f64 {
        f64::from(self == Self::Counter) - f64::from(self == Self::Reserve)
    }
}

/// The shape of a direction, counter or reserve that its first readings did not show: a broker's channel is typed by one.
///
/// `low`, `high` and `centre` are from a sample of the readings.
pub(super) fn special(readings: &[f64], [low, high]: [f64; 2], centre: f64) -> Option<Shape> {
    let steps = || {
        let mut present = readings.iter().filter(|reading| reading.is_finite());
        let first = present.next().copied().unwrap_or(0.0);
        present.scan(first, |last, &reading| Some(reading - std::mem::replace(last, reading)))
    };
    let origin = if low < 0.0 { -180.0 } else { 0.0 };
    let (low, high, centre) = (low - origin, high - origin, centre - origin);
    if low >= 0.0 && high <= 360.0 {
        // A direction leaps across north more often than it turns half way round.
        let count = |sizes: std::ops::Range<f64>| steps().filter(|step| sizes.contains(&step.abs())).count();
        let often = || low < 25.0 && high > 335.0 && count(270.0..361.0) > count(150.0..210.0).max(1);
        // Under a prevailing wind such leaps are few, but they still make up much of all its movement.
        let seldom = || {
            let movement = |size: fn(f64) -> f64| steps().map(|step| size(step.abs()).powi(2)).sum::<f64>();
            centre > 90.0
                && high > 300.0
                && count(300.0..361.0) > 0
                && movement(|step| step.min(360.0 - step)) < 0.8 * movement(|step| step)
                && readings
                    .iter()
                    .all(|reading| reading.is_nan() || (0.0..=360.0).contains(&(reading - origin)))
        };
        if often() || seldom() {
            return Some(Shape::Direction);
        }
    }
    // A counter may be reset now and then, and a reserve refilled.
    let resets = readings.len() / 200;
    let keeps_to = |&(shape, least): &(Shape, usize)| {
        let against = steps().filter(|step| step * shape.trend_sign() < 0.0).take(resets + 1).count();
        against <= resets
            && steps().filter(|step| step * shape.trend_sign() > 0.0).nth(least + 10 * against).is_some()
    };
    // A counter is filled across gaps of any length, so it takes more steps to be sure of one.
    [(Shape::Counter, 6), (Shape::Reserve, 1)].into_iter().find(keeps_to).map(|(shape, _)| shape)
}
