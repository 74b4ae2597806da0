//! What a channel's values stand for, and how to tell that from its name and its first readings.

use alloc::{string::String, vec::Vec};

use core::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::{
    Circle,
    quantity::{DERIVED, Quantity},
    readings::{FEWEST_READINGS, Readings},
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
    /// Every kind but classes.
    pub const OF_NUMBERS: [Self; 9] = [
        Self::Level,
        Self::Amount,
        Self::Counter,
        Self::Maximum,
        Self::Minimum,
        Self::Direction,
        Self::Switch,
        Self::Code,
        Self::Setpoint,
    ];

    /// Its name in a table of channels.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Level => "level",
            Self::Amount => "amount",
            Self::Counter => "counter",
            Self::Maximum => "maximum",
            Self::Minimum => "minimum",
            Self::Direction => "direction",
            Self::Switch => "switch",
            Self::Code => "code",
            Self::Setpoint => "setpoint",
            Self::Classes(_) => "classes",
        }
    }

    /// Whether its values lie on a line, as angles and classes do not.
    pub fn is_linear(&self) -> bool {
        !matches!(self, Self::Direction | Self::Classes(_))
    }
}

/// Units of energy, which is always summed, and of what may be if its name or readings say so.
const ENERGY: &str = "wh kwh mwh kvah kvarh j kj mj";
const SUMMABLE: &str = "mm cm in inch inches l m3 m³ gal min count counts tips";
/// What else their units may hold, as in `kg/m²` and `0.1 mm`.
const PER_AREA: &str = "m m2 m² cm2 2 0 1";

/// What is known of a channel whose kind is not.
pub(crate) struct Evidence<'a> {
    /// Its name, without source and unit.
    pub name: &'a Words,
    pub quantity: Option<Quantity>,
    pub unit: Option<&'a str>,
    pub readings: Readings<'a>,
}

impl Evidence<'_> {
    pub fn kind(&self) -> Kind {
        let Self { name, readings, quantity, .. } = *self;
        let unit = self.unit.map(|unit| Words::new(&unit.to_lowercase()));
        let is_rain = quantity == Some(Quantity::Precipitation);
        let is_in =
            |list: &str| unit.as_ref().is_some_and(|unit| unit.has(list) && unit.has_only(&[list, PER_AREA]));
        let is_rate = name.has("rate probability")
            || name.contains("intensi")
            || unit.is_none() && name.has("speed power flow");
        let is_level = quantity.is_some_and(|quantity| !quantity.may_add_up());
        let may_sum =
            !is_level && !is_rate && (unit.is_none() || [ENERGY, SUMMABLE, "kg"].into_iter().any(is_in));
        let is_sum = is_rain || is_in(ENERGY) || name.ends_with("tot sum");
        // Total dissolved solids are no running total, and only readings can show that.
        let is_total = is_sum
            || name.has("cumulative cum accumulated counter")
            || name.has("total meter") && readings.0.len() >= FEWEST_READINGS;
        // `min` after a number is minutes.
        let has_min = name.words.iter().enumerate().any(|(at, word)| {
            word == "min" && !name.words[..at].last().is_some_and(|last| last.ends_with(char::is_numeric))
        });
        let is_bare = quantity.is_none_or(|quantity| quantity.may_add_up() && !is_rain) && unit.is_none();
        match () {
            () if name.has(DERIVED) && !name.has("count") => Kind::Level,
            () if name.contains("setpoint sollwert consigne") || name.ends_with("sp") => Kind::Setpoint,
            () if is_bare && name.has("code state status mode") && readings.are_whole() => {
                if readings.are_switched() { Kind::Switch } else { Kind::Code }
            }
            () if self.circle().is_some() => Kind::Direction,
            () if name.has("max maximum tmax gust gusts peak") => Kind::Maximum,
            () if has_min || name.has("minimum tmin") => Kind::Minimum,
            () if !is_level && readings.accumulate(may_sum && is_total) => Kind::Counter,
            () if may_sum && (is_sum || readings.are_showery()) => Kind::Amount,
            () if is_bare && readings.are_switched() => Kind::Switch,
            () if is_bare && !is_rate && readings.are_codes() => Kind::Code,
            () => Kind::Level,
        }
    }

    /// The circle that it turns on, if it is a direction.
    pub fn circle(&self) -> Option<Circle> {
        let Self { name, readings, .. } = *self;
        let unit = self.unit.map(Words::new);
        let said = |list: &str| unit.as_ref().is_some_and(|unit| unit.has(list));
        let in_degrees = self.unit.is_some_and(|unit| unit == "°" || unit == "º")
            || said("deg degree degrees") && !said("c f k celsius fahrenheit s");
        let in_radians = said("rad radians") && !said("s");
        if name.has("speed") || self.quantity.is_some() || unit.is_some() && !in_degrees && !in_radians {
            return None;
        }
        let is_named = name.contains("winddir windricht windbearing direction heading azimuth")
            || name.has_stem("wd wdir dd dir");
        let on = |turn: f64| readings.circle(turn);
        let round = |turn: f64| on(turn).filter(|&circle| readings.go_round(circle));
        // Degrees do not stay within so small a sector for so long, and still move through most of it.
        let fills = |turn: f64| {
            on(turn).filter(|circle| {
                let highest = |most: f64| readings.all(|value| value <= most || Some(value) == circle.code);
                is_named && readings.0.len() >= 4 * FEWEST_READINGS && highest(turn) && !highest(0.5 * turn)
            })
        };
        if in_radians {
            return on(TAU).filter(|_| is_named).or_else(|| round(TAU));
        } else if is_named
            && (said("10s tens") || name.has("10s tens"))
            && readings.mostly(|value| value <= 36.0)
        {
            return on(36.0);
        }
        let small = if readings.are_whole() { 36.0 } else { TAU };
        let passes_south = in_degrees && !readings.all(|value| value <= 180.0);
        let is_tiny =
            readings.0.len() >= FEWEST_READINGS && small == TAU && readings.all(|value| value.abs() < TAU);
        let is_said =
            |circle: &Circle| is_named && !is_tiny || passes_south || readings.are_reported_winds(*circle);
        round(small).or_else(|| fills(small)).or_else(|| on(360.0).filter(is_said)).or_else(|| round(360.0))
    }
}
