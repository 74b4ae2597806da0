//! One value for a step, from the readings within it, by the statistic that suits the channel's kind.

use std::f64::consts::TAU;

use sensemble_core::{Channel, Circle, Kind};
use serde::{Deserialize, Serialize};

/// How the readings of a step are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Statistic {
    /// The mean.
    Arithmetic,
    /// The mean of unit vectors, without calms.
    Circular,
    /// The total.
    Sum,
    /// The last.
    Last,
    /// The greatest.
    Maximum,
    /// The least.
    Minimum,
    /// The commonest, or the one held longest. Of equals, the one that came later.
    Mode,
}

impl Statistic {
    /// The one for values of this kind.
    pub fn of(kind: &Kind) -> Self {
        match kind {
            Kind::Level => Self::Arithmetic,
            Kind::Direction => Self::Circular,
            Kind::Amount => Self::Sum,
            Kind::Counter => Self::Last,
            Kind::Maximum => Self::Maximum,
            Kind::Minimum => Self::Minimum,
            Kind::Switch | Kind::Code | Kind::Setpoint | Kind::Classes(_) => Self::Mode,
        }
    }

    /// Its name in a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::Arithmetic => "mean",
            Self::Circular => "mean direction",
            Self::Sum => "sum",
            Self::Last => "last value",
            Self::Maximum => "maximum",
            Self::Minimum => "minimum",
            Self::Mode => "commonest value",
        }
    }
}

/// The mode is exact for this many distinct values. After that, a new one displaces the latest.
const MOST_TALLIES: usize = 64;

/// A running statistic. A mean gives back equal values exactly.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Aggregate {
    average: Statistic,
    weight: f64,
    /// Whether any value was negative, so that a direction runs from -180 to 180.
    #[serde(default)]
    is_signed: bool,
    /// The first value, or the one that stands if the statistic picks one.
    first: f64,
    /// Of the differences from the first value: their sum, or the sums of their sines and cosines.
    sums: (f64, f64),
    /// For the mode: each value, and its weight.
    #[serde(default)]
    tallies: Vec<(f64, f64)>,
    #[serde(default)]
    circle: Circle,
    /// Whether a negative amount stands for a trace, which adds nothing.
    #[serde(default)]
    has_traces: bool,
}

impl Aggregate {
    /// An empty one for a channel's values.
    pub fn new(average: Statistic, channel: &Channel) -> Self {
        let (first, sums, tallies, circle) = (f64::NAN, (0.0, 0.0), Vec::new(), channel.circle);
        let has_traces = channel.limits.min.is_some_and(|least| least >= 0.0);
        Self { average, weight: 0.0, is_signed: false, first, sums, tallies, circle, has_traces }
    }

    /// The same, with the statistic of the channel's kind.
    pub fn of(channel: &Channel) -> Self {
        Self::new(Statistic::of(&channel.kind), channel)
    }

    /// Forgets its values.
    pub fn clear(&mut self) {
        self.tallies.clear();
        (self.weight, self.is_signed, self.first, self.sums) = (0.0, false, f64::NAN, (0.0, 0.0));
    }

    /// Takes a value, unless it is NaN.
    #[inline]
    pub fn add(&mut self, value: f64, weight: f64) {
        if value.is_nan() || weight <= 0.0 {
            return;
        }
        if self.weight == 0.0 {
            self.first = value;
        }
        if self.average == Statistic::Circular && !self.circle.is_bearing(value) {
            return;
        }
        self.weight += weight;
        self.is_signed |= value < 0.0;
        match self.average {
            Statistic::Arithmetic => self.sums.0 += weight * (value - self.first),
            Statistic::Circular => {
                let (along, across) = ((value - self.first) * (TAU / self.circle.turn)).sin_cos();
                self.sums = (self.sums.0 + weight * along, self.sums.1 + weight * across);
            }
            Statistic::Sum if self.has_traces && value < 0.0 => {}
            Statistic::Sum => self.sums.0 += weight * value,
            Statistic::Last => self.first = value,
            Statistic::Maximum => self.first = self.first.max(value),
            Statistic::Minimum => self.first = self.first.min(value),
            Statistic::Mode => match self.tallies.iter_mut().find(|tally| tally.0 == value) {
                Some(tally) => tally.1 += weight,
                None => {
                    self.tallies.truncate(MOST_TALLIES - 1);
                    self.tallies.push((value, weight));
                }
            },
        }
    }

    /// The statistic so far, or NaN.
    pub fn value(&self) -> f64 {
        match self.average {
            Statistic::Arithmetic => self.first + self.sums.0 / self.weight,
            Statistic::Circular if self.sums.0 != 0.0 => {
                let turned = self.sums.0.atan2(self.sums.1) * (self.circle.turn / TAU);
                self.circle.wrap(self.first + turned, self.is_signed)
            }
            // Tenths do not add up exactly in binary, and a total is to read 13.3 as the gauge's own would.
            Statistic::Sum if self.sums.0 != self.first && self.weight > 0.0 => {
                crate::round_within(self.sums.0, f64::NAN)
            }
            Statistic::Mode => {
                self.tallies.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(self.first, |tally| tally.0)
            }
            _ => self.first,
        }
    }
}

#[cfg(test)]
mod tests {
    use sensemble_core::Random;

    use super::*;

    fn combined(kind: &Kind, values: &[f64]) -> f64 {
        let mut aggregate = Aggregate::of(&Channel { kind: kind.clone(), ..Channel::named("x", None) });
        values.iter().for_each(|&value| aggregate.add(value, 1.0));
        aggregate.value()
    }

    #[test]
    fn each_kind_has_its_own_statistic() {
        let values = [0.1, 0.2, f64::NAN, 0.2, 0.7, 0.3];
        assert_eq!(combined(&Kind::Amount, &values), 1.5);
        assert_eq!(combined(&Kind::Counter, &values), 0.3);
        assert_eq!(combined(&Kind::Maximum, &values), 0.7);
        assert_eq!(combined(&Kind::Minimum, &values), 0.1);
        assert_eq!(combined(&Kind::Setpoint, &values), 0.2);
        assert!((combined(&Kind::Level, &values) - 0.3).abs() < 1e-12);
        assert!((combined(&Kind::Direction, &[350.0, 20.0]) - 5.0).abs() < 1e-9);
        assert!((combined(&Kind::Direction, &[170.0, -160.0]) + 175.0).abs() < 1e-9);
    }

    #[test]
    fn calms_and_codes_point_nowhere() {
        let circle = Circle { turn: 36.0, has_calm: true, code: Some(99.0) };
        let vane = Channel { kind: Kind::Direction, circle, ..Channel::named("x", None) };
        for (values, mean) in
            [(&[0.0, 17.0, 99.0, 0.0, 19.0][..], 18.0), (&[35.0, 3.0], 1.0), (&[0.0, 0.0], 0.0)]
        {
            let mut aggregate = Aggregate::of(&vane);
            values.iter().for_each(|&value| aggregate.add(value, 1.0));
            assert!((aggregate.value() - mean).abs() < 1e-9, "{values:?}");
        }
    }

    #[test]
    fn a_lone_value_comes_back_as_it_is_and_none_is_missing() {
        let mut random = Random::new(1);
        for kind in [Kind::Level, Kind::Amount, Kind::Counter, Kind::Maximum, Kind::Direction, Kind::Code] {
            let value = 360.0 * random.uniform();
            assert_eq!(combined(&kind, &[f64::NAN, value]), value, "{kind:?}");
            assert!(combined(&kind, &[f64::NAN]).is_nan(), "{kind:?}");
        }
    }
}
