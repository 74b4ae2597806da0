//! What a channel's values stand for, and how to tell that from its name and its first readings.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{
    quantity::{DERIVED, Quantity},
    words::Words,
};

/// What a channel's values stand for, which decides how they are combined, judged and filled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A quantity at a moment, such as a temperature.
    #[default]
    #[serde(alias = "number")]
    Level,
    /// What came together within the interval, such as rain.
    Amount,
    /// A running total, which may restart.
    Counter,
    /// The greatest value within the interval, such as a gust.
    Maximum,
    /// The least.
    Minimum,
    /// An angle on a circle, where 359° is next to 0°.
    Direction,
    /// Off or on, as 0 or 1.
    Switch,
    /// Whole numbers that name states, such as a weather code.
    Code,
    /// What a controller aims at.
    Setpoint,
    /// Text. A value is an index into these names, which are in order of first appearance.
    Classes(Vec<String>),
}

impl Kind {
    /// Whether its values lie on a line, as angles and classes do not.
    pub fn is_linear(&self) -> bool {
        !matches!(self, Self::Direction | Self::Classes(_))
    }
}

/// The same direction from 0° up to 360°, or from -180° up to 180° for a channel that `is_signed`.
#[inline]
pub fn on_circle(degrees: f64, is_signed: bool) -> f64 {
    let origin = if is_signed { -180.0 } else { 0.0 };
    let past = (degrees - origin) % 360.0;
    origin + if past < 0.0 { past + 360.0 } else { past }
}

/// Values alone decide nothing until there are this many.
const FEWEST_READINGS: usize = 48;
/// A total has restarted if it falls to this share of what it was, or less.
const RESTART: f64 = 0.25;
/// A total rises at least this many times for each restart.
const RISES_PER_RESTART: usize = 4;
/// Without a name for it, it takes this many rises to tell a total from a level that is on its way up.
const FEWEST_RISES: usize = 200;
/// A name is believed while no more than this share of the readings, such as error codes, speak against it.
const STRAYS: f64 = 0.25;

/// What is known of a channel whose kind is not.
pub(crate) struct Evidence<'a> {
    /// Its name, without source and unit.
    pub name: &'a Words,
    pub quantity: Option<Quantity>,
    pub unit: Option<&'a str>,
    /// Its first readings, none of them missing.
    pub readings: &'a [f64],
}

impl Evidence<'_> {
    pub fn kind(&self) -> Kind {
        let name = self.name;
        let is_sum = self.quantity == Some(Quantity::Precipitation) || name.has("tot sum");
        let is_rate =
            name.has("rate intensity probability") || self.unit.is_some_and(|unit| unit.contains("/h"));
        // `min` after a number is minutes.
        let has_min = name.words.iter().enumerate().any(|(at, word)| {
            word == "min" && !name.words[..at].last().is_some_and(|last| last.ends_with(char::is_numeric))
        });
        match () {
            () if name.has(DERIVED) && !name.has("count") => Kind::Level,
            () if self.is_direction() => Kind::Direction,
            () if name.contains("setpoint sollwert consigne") || name.ends_with("sp") => Kind::Setpoint,
            () if self.is_counter(is_sum || name.has("total cumulative cum accumulated counter meter")) => {
                Kind::Counter
            }
            () if is_sum && !is_rate => Kind::Amount,
            () if name.has("max maximum tmax gust gusts peak") => Kind::Maximum,
            () if has_min || name.has("minimum tmin") => Kind::Minimum,
            () if self.quantity.is_some() || self.unit.is_some() => Kind::Level,
            () if self.is_switch() => Kind::Switch,
            () if name.has("code state status mode") && self.all(|value| value % 1.0 == 0.0) => Kind::Code,
            () => Kind::Level,
        }
    }

    fn all(&self, holds: impl Fn(f64) -> bool) -> bool {
        self.readings.iter().all(|&value| holds(value))
    }

    fn share(&self, holds: impl Fn(f64) -> bool) -> f64 {
        self.readings.iter().filter(|&&value| holds(value)).count() as f64 / self.readings.len().max(1) as f64
    }

    /// Whether so few readings fail the test that they may be faults.
    pub fn mostly(&self, holds: impl Fn(f64) -> bool) -> bool {
        self.share(|value| !holds(value)) <= STRAYS
    }

    fn steps(&self, holds: impl Fn(f64, f64) -> bool) -> usize {
        self.readings.windows(2).filter(|pair| holds(pair[0], pair[1])).count()
    }

    fn is_switch(&self) -> bool {
        self.readings.len() >= FEWEST_READINGS
            && self.all(|value| value == 0.0 || value == 1.0)
            && self.steps(|before, value| before != value) > 0
    }

    /// It never falls, unless it restarts. An amount falls as often as it rises.
    fn is_counter(&self, is_named: bool) -> bool {
        let (rises, falls) = (self.steps(|a, b| b > a), self.steps(|a, b| b < a));
        let is_level = self.quantity.is_some_and(|quantity| quantity != Quantity::Precipitation);
        !is_level
            && self.all(|value| value >= 0.0)
            && falls == self.steps(|before, value| value < before && value <= RESTART * before)
            && rises >= if is_named { RISES_PER_RESTART * falls.max(1) } else { FEWEST_RISES }
            && rises >= RISES_PER_RESTART * falls
    }

    fn is_direction(&self) -> bool {
        let name = self.name;
        let is_named = name.contains("winddir windricht windbearing direction heading azimuth")
            || name.has_stem("wd wdir dd dir");
        let in_degrees =
            |unit: &str| unit == "°" || Words::new(unit).has_only(&["deg degree degrees true n 10s"]);
        if name.has("rad speed") || self.quantity.is_some() || !self.unit.is_none_or(in_degrees) {
            return false;
        }
        let in_radians = self.readings.len() > 1
            && self.all(|value| value.abs() < 7.0)
            && !self.all(|value| value % 1.0 == 0.0);
        let passes_south = self.unit.is_some() && !self.all(|value| value <= 180.0);
        let is_said = (is_named || passes_south) && self.mostly(|value| (-180.0..=360.0).contains(&value));
        is_said && !in_radians || self.wraps(0.0) || self.wraps(-180.0)
    }

    /// Whether it goes round a circle that begins at `origin`: it leaps across the seam more often than it turns
    /// half way, and dwells on both sides of it, which a load that switches between 0 and 350 does not.
    fn wraps(&self, origin: f64) -> bool {
        const LEAST_DWELL: f64 = 0.03;
        let dwells =
            |from: f64, to: f64| self.share(|value| (from..to).contains(&(value - origin))) > LEAST_DWELL;
        let leaps =
            |from: f64, to: f64| self.steps(|before, value| (from..=to).contains(&(value - before).abs()));
        self.readings.len() >= FEWEST_READINGS
            && self.all(|value| (origin..=origin + 360.0).contains(&value))
            && [(5.0, 20.0), (20.0, 90.0), (270.0, 340.0), (340.0, 355.0)]
                .iter()
                .all(|&(from, to)| dwells(from, to))
            && leaps(300.0, 360.0) > 2 * leaps(150.0, 210.0).max(1)
    }
}
