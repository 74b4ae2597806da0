//! A channel, typed once where it is first seen.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{
    Circle, Kind, Limits, Place, Quantity, Words,
    kind::Evidence,
    readings::{FEWEST_READINGS, Readings},
    unit::unit_in,
};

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
    /// How it writes directions, if it is one.
    #[serde(default)]
    pub circle: Circle,
    /// Where it is.
    #[serde(default)]
    pub place: Option<Place>,
    /// The group that the user has put it in.
    #[serde(default)]
    pub group: Option<String>,
    /// The name of a status channel that is 0 while this one is idle.
    #[serde(default)]
    pub runs_with: Option<String>,
    /// The name of the channel that a controller makes it follow.
    #[serde(default)]
    pub setpoint: Option<String>,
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
    /// How many readings a channel is typed by.
    const TYPED_BY: usize = 512;

    /// The first readings, which a channel is typed by, so that a stream need keep no others.
    ///
    /// A long run of one value is cut short: a dry month says no more of a rain gauge than two dry days do.
    pub fn telling(readings: &[f64]) -> Vec<f64> {
        let mut run = (f64::NAN, 0);
        let is_news = |value: &f64| {
            run = (*value, if *value == run.0 { run.1 + 1 } else { 0 });
            run.1 < FEWEST_READINGS
        };
        readings
            .iter()
            .copied()
            .filter(|value| value.is_finite())
            .filter(is_news)
            .take(Self::TYPED_BY)
            .collect()
    }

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
            circle: Circle::DEGREES,
            place: None,
            group: None,
            runs_with: None,
            setpoint: None,
        };
        let (words, readings) = (Words::new(channel.bare_column()), Self::telling(readings));
        let readings = Readings(&readings);
        // No air is perfectly dry most of the time, whatever `RH` usually stands for.
        let quantity = Quantity::named(channel.column())
            .filter(|&quantity| quantity != Quantity::Humidity || !readings.are_showery());
        let evidence = Evidence { name: &words, quantity, unit: channel.unit.as_deref(), readings };
        let kind = kind.unwrap_or_else(|| evidence.kind());
        if kind == Kind::Direction {
            channel.circle = evidence.circle().unwrap_or_default();
        }
        let turn = channel.circle.turn;
        let limits = match kind {
            Kind::Direction => Limits::between(-0.5 * turn, turn),
            Kind::Classes(_) => Limits::NONE,
            _ => quantity.map_or(Limits::NONE, Quantity::limits),
        };
        // `ph_a` at 230 is a phase's voltage, and no pH.
        let is_borne_out = readings.mostly(|value| limits.contains(value));
        channel.limits = match () {
            // A gauge may write a trace as a negative number, however often.
            () if kind == Kind::Amount && readings.are_showery() => Limits::NOT_NEGATIVE,
            () if is_borne_out => limits,
            () => Limits::NONE,
        };
        if kind == Kind::Direction && turn == Circle::DEGREES.turn {
            channel.unit.get_or_insert("°".into());
        }
        (channel.kind, channel.quantity) = (kind, quantity);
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
    fn a_direction_has_its_own_turn_and_codes() {
        let wind = |step| (70.0 * swing(step)).rem_euclid(360.0);
        let tens = |step| (wind(step) / 10.0).ceil();
        let coded = |step: f64| match step as u32 % 40 {
            0 => 990.0,
            20 => 0.0,
            _ => 10.0 * tens(step),
        };
        let circle = |channel: Channel| (channel.kind == Kind::Direction).then_some(channel.circle);
        assert_eq!(circle(typed("x", tens)), Some(Circle { turn: 36.0, has_calm: true, code: None }));
        assert_eq!(
            circle(typed("x", coded)),
            Some(Circle { turn: 360.0, has_calm: true, code: Some(990.0) })
        );
        assert_eq!(circle(typed("x", |step| wind(step).to_radians())).unwrap().turn, core::f64::consts::TAU);
        assert_eq!(
            circle(typed("x", |step| 10.0 * (22.0 + 8.0 * swing(step)).round())),
            Some(Circle::DEGREES)
        );
        assert_eq!(circle(Channel::named("Wind Dir (10s deg)", Some("10s deg"))).unwrap().turn, 36.0);
        assert_eq!(circle(typed("x", |step| step % 36.0)), None, "a sawtooth only ever leaps one way");
    }

    #[test]
    fn rain_is_known_by_its_readings_however_late_it_comes() {
        for seed in 0..20 {
            let (mut random, mut is_wet) = (crate::Random::new(seed), false);
            let mut hour = |step: u32| {
                is_wet = step > 700 && random.uniform() < if is_wet { 0.7 } else { 0.05 };
                if is_wet { 0.2 * (1.5 * random.normal().exp()).ceil() } else { 0.0 }
            };
            let rain = Vec::from_iter((0..2000).map(&mut hour));
            let daily =
                rain.chunks(24).flat_map(|day| (1..=day.len()).map(|hours| day[..hours].iter().sum()));
            let kind = |name, readings| {
                Channel::infer(Description { name, readings, ..Description::default() }).kind
            };
            let daily = Vec::from_iter(daily);
            assert_eq!((kind("x", &rain), kind("x", &daily)), (Kind::Amount, Kind::Counter), "seed {seed}");
            assert_eq!(kind("x (m/s)", &rain), Kind::Level);
        }
        let sun = |step: f64| (800.0 * (step * 0.2618).sin() - 200.0).max(0.0) * (1.4 + swing(step));
        assert_eq!(typed("x", sun).kind, Kind::Level);
    }

    #[test]
    fn codes_are_told_from_coarse_levels() {
        let weather = |step: f64| [0.0, 61.0, 10.0, 80.0, 3.0, 45.0][(step as usize / 5).pow(2) % 13 % 6];
        assert_eq!(typed("x", weather).kind, Kind::Code);
        assert_eq!(typed("x", |step| (1.0 + (step / 30.0).sin()).round()).kind, Kind::Code);
        assert_eq!(typed("x", |step| (20.0 + 2.0 * (step / 30.0).sin()).round()).kind, Kind::Level);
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
