//! A random walk with drift, for channels that no regression suits: counters, reserves, directions, the new or constant.

use sensemble_core::Circle;
use serde::{Deserialize, Serialize};

use super::{Estimate, Shape};

/// A channel's last reading and its usual step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RandomWalk {
    /// The scale of a direction, and whether it has been seen below zero.
    circle: Circle,
    is_signed: bool,
    last: Option<f64>,
    /// Steps since the last reading.
    silence: u32,
    seen: u32,
    mean_step: f64,
    /// The mean distance of a step from the expected one.
    scatter: f64,
}

/// Beyond this many steps, a channel we know nothing else about could be anywhere.
const FARTHEST: f64 = 12.0;
/// The steps that the mean step and its scatter are averaged over.
const MEMORY: u32 = 64;
/// The 90% interval's half-width in mean absolute deviations, and the most turns that say anything of a direction.
const WIDTH: f64 = 2.3;
const WIDEST_ANGLE: f64 = 0.375;

impl RandomWalk {
    /// A walk that is on this `circle` if it is a direction's.
    pub fn on(circle: Circle) -> Self {
        Self { circle, ..Self::default() }
    }

    /// Takes in one step; NaN is no reading.
    pub fn observe(&mut self, shape: Shape, reading: f64) {
        self.silence = self.silence.saturating_add(1);
        if !self.is_position(shape, reading) {
            return;
        }
        self.is_signed |= reading < 0.0;
        let (step, steps) =
            (self.last.map(|last| self.difference(shape, last, reading)), f64::from(self.silence));
        if let Some(step) = step.filter(|&step| step.is_finite() && step * shape.trend_sign() >= 0.0) {
            self.seen = (self.seen + 1).min(MEMORY);
            let rate = f64::from(self.seen).recip();
            self.scatter += rate * ((step - self.trend(shape) * steps).abs() / steps.sqrt() - self.scatter);
            self.mean_step += rate * (step / steps - self.mean_step);
        }
        (self.last, self.silence) = (Some(reading), 0);
    }

    /// The estimate for the next step.
    pub fn ahead(&self, shape: Shape) -> Estimate {
        let steps = f64::from(self.silence) + 1.0;
        let Some(last) = self.last else { return Estimate::NONE };
        let estimate = self.estimate(shape, last + self.trend(shape) * steps, steps);
        if shape != Shape::Counter || estimate.value.is_nan() {
            return estimate;
        }
        // Anything higher might be more than the next reading, and the counter would seem to fall.
        Estimate::within(last, last, estimate.value + f64::from(estimate.above))
    }

    /// The estimate for the next step, knowing that `next` is read `wait` steps after it.
    pub fn between(&self, shape: Shape, next: f64, wait: usize) -> Estimate {
        let Some(last) = self.last else { return Estimate::NONE };
        if !self.is_position(shape, next) {
            return self.ahead(shape);
        }
        let (since, wait) = (f64::from(self.silence) + 1.0, wait as f64);
        let (change, share) = (self.difference(shape, last, next), since / (since + wait));
        if change * shape.trend_sign() < 0.0 {
            return Estimate::NONE;
        }
        let walk = Self { is_signed: self.is_signed || next < 0.0, ..*self };
        let mut estimate = walk.estimate(shape, last + change * share, wait * share);
        if shape.trend_sign() != 0.0 {
            let ends = [-change * share, change * (1.0 - share)].map(|end| end as f32);
            estimate.below = estimate.below.min(ends[0].min(ends[1]).abs());
            estimate.above = estimate.above.min(ends[0].max(ends[1]).abs());
        }
        estimate
    }

    fn trend(&self, shape: Shape) -> f64 {
        if shape.trend_sign() != 0.0 { self.mean_step } else { 0.0 }
    }

    fn estimate(&self, shape: Shape, value: f64, steps: f64) -> Estimate {
        // A counter's rate stays high or low for a while, so its error grows faster than a random walk's.
        let half_width = WIDTH * self.scatter * if shape.trend_sign() != 0.0 { steps } else { steps.sqrt() };
        let (value, skilled) = match shape {
            Shape::Direction => {
                (self.circle.wrap(value, self.is_signed), half_width < WIDEST_ANGLE * self.circle.turn)
            }
            Shape::Counter => (value, true),
            _ => (value, steps <= FARTHEST),
        };
        let estimate = Estimate { value, below: half_width as f32, above: half_width as f32 };
        if skilled && self.seen > 0 && value.is_finite() && estimate.above.is_finite() {
            estimate
        } else {
            Estimate::NONE
        }
    }

    /// Whether a reading says where the channel is, as a calm and "variable" do not.
    fn is_position(&self, shape: Shape, reading: f64) -> bool {
        if shape == Shape::Direction { self.circle.is_bearing(reading) } else { !reading.is_nan() }
    }

    /// The change from one reading to another; for a direction, the short way round.
    fn difference(&self, shape: Shape, from: f64, to: f64) -> f64 {
        if shape == Shape::Direction { self.circle.difference(from, to) } else { to - from }
    }
}
