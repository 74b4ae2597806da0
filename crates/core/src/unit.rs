//! Units: which words are one, and which measure the same.

use alloc::string::String;

use serde::{Deserialize, Serialize};

/// A known unit. It is saved as its first spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
pub struct Unit(usize);

/// The dimension, then the spellings in lower case.
const UNITS: &[(&str, &[&str])] = &[
    ("temperature", &["°c", "c", "degc", "deg c", "celsius", "ºc", "℃", "deg_c"]),
    ("temperature", &["°f", "f", "degf", "deg f", "fahrenheit", "ºf", "℉", "deg_f"]),
    ("temperature", &["k", "kelvin"]),
    ("speed", &["m/s", "meters/second"]),
    ("speed", &["km/h", "kph", "kmh"]),
    ("speed", &["mph"]),
    ("speed", &["kn", "kt", "knots"]),
    ("pressure", &["hpa", "mbar", "mb"]),
    ("pressure", &["pa"]),
    ("pressure", &["kpa"]),
    ("pressure", &["inhg"]),
    ("pressure", &["mmhg"]),
    ("pressure", &["bar"]),
    ("pressure", &["psi"]),
    ("length", &["mm"]),
    ("length", &["in"]),
    ("length", &["m"]),
    ("length", &["ft"]),
    ("power", &["w"]),
    ("power", &["kw"]),
    ("share", &["%", "%rh", "percent"]),
    ("concentration", &["µg/m³", "µg/m3", "ug/m3", "mg/m³", "mg/m3", "ppm", "ppb"]),
    ("voltage", &["v", "mv"]),
    ("illuminance", &["lx", "lux"]),
    ("irradiance", &["w/m²", "w/m2", "w/m^2"]),
    ("current", &["a", "ma"]),
    ("energy", &["wh", "kwh", "mwh"]),
    ("conductivity", &["µs/cm", "us/cm", "ms/cm"]),
    ("length", &["cm"]),
    ("pressure", &["mpa"]),
    ("power", &["mw"]),
    ("volume flow", &["m³/s", "m3/s", "m³/h", "m3/h", "l/s", "l/min", "l/h", "cfs", "ft3/s", "gpm"]),
    ("mass flow", &["kg/s", "kg/min", "kg/h", "t/h", "lb/h"]),
];

impl Unit {
    /// The unit that is spelled so, in any case.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase();
        UNITS.iter().position(|(_, spellings)| spellings.contains(&name.as_str())).map(Self)
    }

    /// Whether both have one dimension.
    pub fn measures_the_same_as(self, other: Self) -> bool {
        UNITS[self.0].0 == UNITS[other.0].0
    }
}

impl From<Unit> for &'static str {
    fn from(unit: Unit) -> Self {
        UNITS[unit.0].1[0]
    }
}

impl TryFrom<String> for Unit {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        Self::named(&name).ok_or("no known unit")
    }
}

/// Whether `text` reads as a unit.
pub fn is_unit(text: &str) -> bool {
    const KNOWN: &str = "c f k degc degf deg degree degrees rad percent pct rh ppm ppb ppt ppmv pa hpa kpa mpa mb mbar bar psi inhg mmhg atm \
        m mm cm km in ft mi um nm l ml m3 gal g mg ug kg t lb s ms us ns sec min h hr d v mv kv a ma w mw kw va kva var kvar wh kwh mwh j kj mj \
        hz khz rpm lx lux db dba dbm ntu fnu ph psu cfs mph kph kt kts kn knots n ohm volts volt amps meters counts ugm3";
    let is_known = |part: &str| KNOWN.split(' ').any(|unit| unit.eq_ignore_ascii_case(part));
    if text.is_empty() || text.len() > 16 || text.starts_with(|letter: char| letter.is_ascii_digit()) {
        return false;
    }
    let first = text.split(['/', ' ', '^', '·', '*']).next().unwrap_or_default();
    let symbolic =
        first.contains(['°', 'º', '%', '‰', 'µ', 'μ', '²', '³', 'Ω', '℃', '℉']) && first.chars().count() <= 5;
    let rest_is_short = text[first.len()..].split(['/', ' ']).all(|part| part.chars().count() <= 4);
    (symbolic || is_known(first)) && rest_is_short && !text.contains([',', ';', '|', '\t', ':', '(', '\''])
}

/// The unit within a name: `NO2 (ppb)`, `flow [l/s]`, `Temp, °C`, `level_mm`.
pub fn unit_in(name: &str) -> Option<&str> {
    let bracketed =
        name.split(['(', '[', '（']).skip(1).filter_map(|rest| rest.split([')', ']', '）']).next());
    let after_comma = name.split(['(', '[']).next().and_then(|bare| bare.split_once(',')).map(|pair| pair.1);
    // A lone letter at the end is more often a label, as in `phase_a`, and `temp_in` is indoors.
    let is_clear = |last: &&str| {
        last.len() > 1 && !["in", "min", "rh", "ph", "var", "us"].contains(&&*last.to_lowercase())
    };
    let last = name.rsplit_once([' ', '_']).map(|pair| pair.1).filter(is_clear);
    bracketed.chain(after_comma).chain(last).map(str::trim).find(|text| is_unit(text))
}
