//! What is known of the quantities that sensors commonly measure.

use serde::{Deserialize, Serialize};

use crate::{
    Limits,
    words::{Words, listed},
};

/// Something that sensors commonly measure, and that has limits or is easily mistaken for its like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Quantity {
    Pm1,
    Pm25,
    Pm10,
    Ozone,
    NitrogenDioxide,
    NitricOxide,
    NitrogenOxides,
    SulphurDioxide,
    CarbonMonoxide,
    CarbonDioxide,
    Hydrocarbons,
    Humidity,
    AbsoluteHumidity,
    DewPoint,
    Temperature,
    Pressure,
    Radiation,
    WindSpeed,
    Precipitation,
    Ph,
    Conductivity,
    Turbidity,
    Voltage,
    Current,
    Oxygen,
    Salinity,
    SoilMoisture,
    Flow,
    Power,
}

/// Absolute zero in °F, which no other scale goes below.
const ABOVE_ABSOLUTE_ZERO: Limits = Limits { min: Some(-459.67), max: None };

/// Each quantity, the words that mean nothing else, and what it can be in any of its usual units.
const QUANTITIES: &[(Quantity, &str, Limits)] = &[
    (Quantity::Pm1, "pm1", Limits::NOT_NEGATIVE),
    (Quantity::Pm25, "pm25", Limits::NOT_NEGATIVE),
    (Quantity::Pm10, "pm10", Limits::NOT_NEGATIVE),
    (Quantity::Ozone, "o3 ozone", Limits::NOT_NEGATIVE),
    (Quantity::NitrogenDioxide, "no2", Limits::NOT_NEGATIVE),
    (Quantity::NitricOxide, "", Limits::NOT_NEGATIVE),
    (Quantity::NitrogenOxides, "nox", Limits::NOT_NEGATIVE),
    (Quantity::SulphurDioxide, "so2", Limits::NOT_NEGATIVE),
    (Quantity::CarbonMonoxide, "", Limits::NOT_NEGATIVE),
    (Quantity::CarbonDioxide, "co2 eco2", Limits::NOT_NEGATIVE),
    (Quantity::Hydrocarbons, "voc tvoc nmhc c6h6 benzene", Limits::NOT_NEGATIVE),
    (Quantity::Humidity, "rh rhum hum humidity relativehumidity", Limits::between(0.0, 100.0)),
    (Quantity::AbsoluteHumidity, "", Limits::NOT_NEGATIVE),
    (Quantity::DewPoint, "", ABOVE_ABSOLUTE_ZERO),
    (
        Quantity::Temperature,
        "temp temperature tempc tempf airtemp atemp wtemp tair tsoil temperatur temperatura",
        ABOVE_ABSOLUTE_ZERO,
    ),
    (Quantity::WindSpeed, "windspeed wspd wspm", Limits::NOT_NEGATIVE),
    (Quantity::Precipitation, "rain rainfall precip precipitation prcp", Limits::NOT_NEGATIVE),
    (Quantity::Ph, "ph", Limits::between(0.0, 14.0)),
    (Quantity::Conductivity, "conductivity conductance cond spcond", Limits::NOT_NEGATIVE),
    (Quantity::Oxygen, "oxygen odo", Limits::NOT_NEGATIVE),
    (Quantity::Salinity, "sal salinity", Limits::NOT_NEGATIVE),
    (Quantity::SoilMoisture, "vwc swc moisture", Limits::NOT_NEGATIVE),
    (Quantity::Turbidity, "turb turbidity", Limits::NOT_NEGATIVE),
];

/// The units that only one quantity has, in lower case and without spaces.
const BY_UNIT: &[(Quantity, &str)] = &[
    (Quantity::Temperature, "°c °f ℃ ℉ degc degf celsius fahrenheit kelvin"),
    (Quantity::Humidity, "%rh"),
    (Quantity::Conductivity, "µs/cm μs/cm us/cm ms/cm"),
    (Quantity::Turbidity, "ntu fnu"),
    (Quantity::Salinity, "psu"),
    (Quantity::SoilMoisture, "m3/m3 m³/m³"),
    (Quantity::Radiation, "w/m² w/m2 w/m^2"),
    (Quantity::Power, "w kw mw kva kvar"),
    (Quantity::Current, "a ma"),
    (Quantity::Flow, "l/s l/min l/h m3/h m³/h gpm"),
];

/// Words that make a name speak of something derived from its quantity.
pub(crate) const DERIVED: &str =
    "abs absolute sd std stdev stddev sigma dev count flux delta diff anomaly error";

impl Quantity {
    /// The quantity that `name` speaks of, unless it speaks of none or of several.
    pub fn named(name: &str) -> Option<Self> {
        // `PM2.5`, `pm2_5`, `PM 2,5` and `PM25` are all `pm25`.
        let name = Words::new(&name.replace("pH", "ph").replace('₂', "2").replace('₃', "3")).words.join(" ");
        let name = [("pm ", "pm"), ("pm2 5", "pm25"), ("wind speed", "windspeed")]
            .iter()
            .fold(name, |name, (apart, together)| name.replace(apart, together));
        let name = Words::new(&name);
        if name.has("abs absolute ratio specific") && name.has("hum humidity") {
            return Some(Self::AbsoluteHumidity);
        } else if name.has(DERIVED) {
            return None;
        } else if name.has("dew dewp dewpoint") {
            return Some(Self::DewPoint);
        }
        let words = &name.words;
        let mut plain = words.iter().filter_map(|word| QUANTITIES.iter().find(|row| listed(row.1, word)));
        if let Some(&(first, ..)) = plain.next() {
            return plain.all(|other| other.0 == first).then_some(first);
        }
        // These have other uses too, as in `sensor no 3`, `co-located` and `radiation shield temperature`.
        let is_numbered = |at: usize| words.get(at + 1).is_some_and(|next| next.parse::<u32>().is_ok());
        words.iter().enumerate().find_map(|(at, word)| match word.as_str() {
            "no" if !is_numbered(at) => Some(Self::NitricOxide),
            "co" if words.get(at + 1).is_none_or(|next| !next.starts_with("loc")) => {
                Some(Self::CarbonMonoxide)
            }
            "pressure" | "pres" => Some(Self::Pressure),
            "do" if !is_numbered(at) => Some(Self::Oxygen),
            "flow" | "flowrate" => Some(Self::Flow),
            "power" => Some(Self::Power),
            "radiation" | "irradiance" | "pyranometer" => Some(Self::Radiation),
            "voltage" => Some(Self::Voltage),
            "current" if at > 0 && at + 1 == words.len() => Some(Self::Current),
            "t" if at == 0 || at + 1 == words.len() => Some(Self::Temperature),
            _ => None,
        })
    }

    /// The quantity that a `unit` leaves no doubt of.
    pub fn measured_in(unit: &str) -> Option<Self> {
        let unit = unit.to_lowercase().replace(' ', "");
        BY_UNIT.iter().find(|row| listed(row.1, &unit)).map(|row| row.0)
    }

    /// Whether its name is also given to its totals, as in `flow total` and `power meter`.
    pub fn may_add_up(self) -> bool {
        matches!(self, Self::Precipitation | Self::Flow | Self::Power)
    }

    /// Whether it is a state of air, water or soil, which cannot be switched on or off.
    pub fn is_inert(self) -> bool {
        use Quantity::*;
        self.needs_temperature()
            || matches!(self, Temperature | DewPoint | Humidity | AbsoluteHumidity | Turbidity | SoilMoisture)
    }

    /// Whether a machine delivers it, so that it may start or stop at once.
    pub fn is_switched(self) -> bool {
        matches!(self, Self::Flow | Self::Power | Self::Current | Self::Voltage)
    }

    /// Whether its probes correct their readings by a thermometer's.
    pub fn needs_temperature(self) -> bool {
        matches!(self, Self::Ph | Self::Conductivity | Self::Salinity | Self::Oxygen)
    }

    /// What it can physically be. A sound sensor may pass these limits by its own error.
    pub fn limits(self) -> Limits {
        QUANTITIES.iter().find(|row| row.0 == self).map_or(Limits::NONE, |row| row.2)
    }
}

#[cfg(test)]
mod tests {
    use super::Quantity::{self, *};

    #[test]
    fn knows_a_quantity_under_many_names() {
        let cases = [
            ("pm2.5_cf_1", Some(Pm25)),
            ("PM25_T640", Some(Pm25)),
            ("pm2_5_atm", Some(Pm25)),
            ("pm10.0_cf_1", Some(Pm10)),
            ("pm1.0_cf_1", Some(Pm1)),
            ("S1(CO)", Some(CarbonMonoxide)),
            ("NO₂ (ppb)", Some(NitrogenDioxide)),
            ("RH (%)", Some(Humidity)),
            ("dew point temp", Some(DewPoint)),
            ("Denver CO.pm10", Some(Pm10)),
            ("sensor no. 3", None),
            ("co-located", None),
            ("temp_hum_sensor", None),
            ("flow", Some(Flow)),
            ("RelativeHumidity_Avg", Some(Humidity)),
            ("HumidityRatio", Some(AbsoluteHumidity)),
            ("eCO2", Some(CarbonDioxide)),
            ("LongwaveRadiationIn", Some(Radiation)),
            ("radiation shield temperature", Some(Temperature)),
            ("FanCurrent", Some(Current)),
            ("current level", None),
            ("pH", Some(Ph)),
            ("WindSpeed_avg", Some(WindSpeed)),
            ("Rain_mm_Tot", Some(Precipitation)),
            ("rain gauge temperature", None),
        ];
        for (name, quantity) in cases {
            assert_eq!(Quantity::named(name), quantity, "{name}");
        }
    }
}
