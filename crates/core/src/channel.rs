//! A channel, typed once where it is first seen.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{Kind, Limits, Quantity, Words, kind::Evidence, unit::unit_in};

/// One quantity from one source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Channel {
    /// Unique among its network's. It is `source.column` where there are several sources.
    pub name: String,
    /// As its source gave it.
    pub unit: Option<String>,
    /// What its values stand for.
    pub kind: Kind,
    /// The station or device that its name begins with; empty if it names none.
    #[serde(default)]
    pub source: String,
    /// What it measures, if that is known.
    #[serde(default)]
    pub quantity: Option<Quantity>,
    /// What it can be.
    #[serde(default)]
    pub limits: Limits,
}

/// What a file, a message or a program shows of a new channel.
#[derive(Clone, Debug, Default)]
pub struct Description<'a> {
    /// Its full name.
    pub name: &'a str,
    /// Its station or device, if that is known to begin the name.
    pub source: Option<&'a str>,
    /// Its unit, if that is given apart from the name.
    pub unit: Option<&'a str>,
    /// Its kind, if that is beyond doubt, as for text or compass points.
    pub kind: Option<Kind>,
    /// Its first readings. NaN is missing.
    pub readings: &'a [f64],
}

impl Channel {
    /// How many of its first readings a channel is typed by, so that a stream need keep no more.
    pub const TYPED_BY: usize = 512;

    /// Settles what a channel is: by what is declared, then by its unit and name as far as its readings agree,
    /// then by its readings alone.
    pub fn infer(Description { name, source, unit, kind, readings }: Description) -> Self {
        // The dot in `PM2.5` separates nothing.
        let named = name.split_once('.').filter(|(_, rest)| rest.starts_with(char::is_alphabetic));
        let mut channel = Self {
            name: name.into(),
            source: source.or(named.map(|(source, _)| source)).unwrap_or_default().into(),
            unit: unit.or_else(|| unit_in(name)).map(Into::into),
            kind: Kind::Level,
            quantity: None,
            limits: Limits::NONE,
        };
        let readings =
            Vec::from_iter(readings.iter().copied().filter(|value| value.is_finite()).take(Self::TYPED_BY));
        let (words, quantity) = (Words::new(channel.bare_column()), Quantity::named(channel.column()));
        let evidence =
            Evidence { name: &words, quantity, unit: channel.unit.as_deref(), readings: &readings };
        let kind = kind.unwrap_or_else(|| evidence.kind());
        let limits = match kind {
            Kind::Direction => Limits::between(-180.0, 360.0),
            Kind::Classes(_) => Limits::NONE,
            _ => quantity.map_or(Limits::NONE, Quantity::limits),
        };
        // `ph_a` at 230 is a phase's voltage, and no pH.
        let is_borne_out = evidence.mostly(|value| limits.contains(value));
        if kind == Kind::Direction {
            channel.unit.get_or_insert("°".into());
        }
        (channel.kind, channel.quantity) = (kind, quantity);
        channel.limits = if is_borne_out { limits } else { Limits::NONE };
        channel
    }

    /// A channel of which only the name and the unit are known.
    pub fn named(name: &str, unit: Option<&str>) -> Self {
        Self::infer(Description { name, unit, ..Description::default() })
    }

    /// Its name without its source.
    pub fn column(&self) -> &str {
        let rest = self.name.strip_prefix(&self.source).and_then(|rest| rest.strip_prefix('.'));
        rest.unwrap_or(&self.name)
    }

    /// The same without its unit: `ozone` for `roof.ozone (ppb)`.
    pub fn bare_column(&self) -> &str {
        let column = self.column();
        let name = column.trim_end_matches([')', ']']).strip_suffix(self.unit.as_deref().unwrap_or_default());
        name.and_then(|name| name.strip_suffix(['(', '['])).map_or(column, str::trim_end)
    }

    /// If its values are the numbers of classes, their names so far.
    pub fn classes(&self) -> Option<&[String]> {
        if let Kind::Classes(names) = &self.kind { Some(names) } else { None }
    }

    /// The name of the class that has this `value`.
    pub fn class(&self, value: f64) -> Option<&str> {
        self.classes().filter(|_| value >= 0.0)?.get(value as usize).map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed(name: &str, reading: impl Fn(f64) -> f64) -> Channel {
        let readings = Vec::from_iter((0..600).map(|step| reading(f64::from(step))));
        Channel::infer(Description { name, readings: &readings, ..Description::default() })
    }

    fn swing(step: f64) -> f64 {
        (step / 9.0).sin() + 0.3 * (step * step).sin()
    }

    #[test]
    fn a_direction_is_told_from_what_only_sounds_like_one() {
        let northerly = |step| (50.0 * swing(step)).rem_euclid(360.0);
        let southerly_heading = |step| northerly(step) - 180.0;
        let modest = |step| 20.0 + 5.0 * swing(step);
        let switched = |step| if swing(step) > 0.0 { 350.0 + swing(step) } else { 0.0 };
        assert_eq!(typed("vane", northerly).kind, Kind::Direction);
        assert_eq!(typed("x", southerly_heading).kind, Kind::Direction);
        assert_eq!(typed("mast.Dir78mS", modest).kind, Kind::Direction);
        for name in ["WindDirection_SD", "DD.level", "dir (W/m2)", "temp (degrees)"] {
            assert_eq!(typed(name, modest).kind, Kind::Level, "{name}");
        }
        assert_eq!(typed("heading", swing).kind, Kind::Level, "radians");
        assert_eq!(typed("load", switched).kind, Kind::Level);
    }

    #[test]
    fn readings_tell_a_total_from_an_amount() {
        let shower = |step: f64| (swing(step) - 0.8).max(0.0);
        assert_eq!(typed("rain (mm)", shower).kind, Kind::Amount);
        assert_eq!(typed("rain (mm)", |step| (step % 144.0 / 10.0).floor()).kind, Kind::Counter);
        assert_eq!(typed("rain (mm/h)", shower).kind, Kind::Level);
        assert_eq!(typed("x", |step| 900.0 + step).kind, Kind::Counter);
        assert_eq!(typed("temp", |step| 20.0 + step / 100.0).kind, Kind::Level);
    }

    #[test]
    fn other_kinds_are_named_or_seen() {
        let kinds = [
            ("wind gust", Kind::Maximum),
            ("AirT_Min", Kind::Minimum),
            ("flow (l/min)", Kind::Level),
            ("flow 10 min", Kind::Level),
            ("TIC101_SP", Kind::Setpoint),
            ("weather code", Kind::Code),
        ];
        for (name, kind) in kinds {
            assert_eq!(typed(name, |step| (9.0 + 4.0 * swing(step)).round()).kind, kind, "{name}");
        }
        assert_eq!(typed("pump", |step| f64::from(swing(step) > 0.0)).kind, Kind::Switch);
    }

    #[test]
    fn limits_hold_only_where_the_readings_bear_the_name_out() {
        assert_eq!(typed("river.pH", |step| 8.0 + swing(step)).limits, Limits::between(0.0, 14.0));
        assert_eq!(typed("ph_a", |step| 230.0 + swing(step)).limits, Limits::NONE);
    }

    #[test]
    fn a_name_is_split_into_source_column_and_unit() {
        let channel = Channel::named("roof.ozone (ppb)", None);
        assert_eq!(
            (&*channel.source, channel.bare_column(), channel.unit.as_deref()),
            ("roof", "ozone", Some("ppb"))
        );
        assert_eq!(Channel::named("PM2.5", None).column(), "PM2.5");
    }
}
