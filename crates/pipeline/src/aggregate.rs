//! One value for a step, from the readings within it.

use sensemble_core::{Kind, on_circle};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Average {
    Arithmetic,
    Circular,
    /// Classes have no mean, so the last one stands.
    Last,
}

impl Average {
    fn of(kind: &Kind) -> Self {
        match kind {
            Kind::Direction => Self::Circular,
            Kind::Classes(_) => Self::Last,
            _ => Self::Arithmetic,
        }
    }
}

/// A running mean that gives back equal values exactly.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Aggregate {
    average: Average,
    weight: f64,
    /// Whether any value was negative, so that a direction runs from -180 to 180.
    is_signed: bool,
    first: f64,
    /// Of the differences from the first value: their sum, or the sums of their sines and cosines.
    sums: (f64, f64),
}

impl Aggregate {
    /// An empty mean for values of this kind.
    pub fn of(kind: &Kind) -> Self {
        Self { average: Average::of(kind), is_signed: false, weight: 0.0, first: f64::NAN, sums: (0.0, 0.0) }
    }

    /// Takes a value, unless it is NaN.
    pub fn add(&mut self, value: f64, weight: f64) {
        if value.is_nan() || weight <= 0.0 {
            return;
        }
        if self.weight == 0.0 || self.average == Average::Last {
            self.first = value;
        }
        let difference = value - self.first;
        let (along, across) = if self.average == Average::Circular {
            difference.to_radians().sin_cos()
        } else {
            (difference, 0.0)
        };
        self.sums = (self.sums.0 + weight * along, self.sums.1 + weight * across);
        self.weight += weight;
        self.is_signed |= value < 0.0;
    }

    /// The weights of its values together.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The mean so far, or NaN.
    pub fn value(&self) -> f64 {
        match self.average {
            Average::Circular if self.sums.0 != 0.0 => {
                on_circle(self.first + self.sums.0.atan2(self.sums.1).to_degrees(), self.is_signed)
            }
            _ => self.first + self.sums.0 / self.weight,
        }
    }
}
