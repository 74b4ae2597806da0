//! Tells from a channel's name what it measures.

use serde::{Deserialize, Serialize};

/// Something that sensors commonly measure, and that is easily mistaken for its like.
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
    Voltage,
    Current,
}

impl Quantity {
    /// The quantity that `name` speaks of, unless it speaks of none or of several.
    pub fn named(name: &str) -> Option<Self> {
        let name = spaced(name).to_lowercase().replace('₂', "2").replace('₃', "3");
        // `PM2.5`, `pm2_5`, `PM 2,5` and `PM25` are all `pm25`.
        let name = [".", ",", "_"]
            .iter()
            .fold(name.replace("pm ", "pm"), |name, mark| name.replace(&format!("pm2{mark}5"), "pm25"));
        let words: Vec<&str> =
            name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let has = |any: &[&str]| words.iter().any(|word| any.contains(word));
        if has(&["abs", "absolute", "ratio", "specific"]) && has(&["hum", "humidity"]) {
            return Some(Self::AbsoluteHumidity);
        } else if has(&["abs", "absolute", "sd", "std", "count"]) {
            return None;
        } else if has(&["dew", "dewp", "dewpoint"]) {
            return Some(Self::DewPoint);
        }
        let mut plain = words.iter().filter_map(|word| Self::of_word(word));
        if let Some(first) = plain.next() {
            return plain.all(|other| other == first).then_some(first);
        }
        // These have other uses too, as in `sensor no 3`, `co-located` and `radiation shield temperature`.
        let is_numbered = |at: usize| words.get(at + 1).is_some_and(|next| next.parse::<u32>().is_ok());
        words.iter().enumerate().find_map(|(at, &word)| match word {
            "no" if !is_numbered(at) => Some(Self::NitricOxide),
            "co" if words.get(at + 1).is_none_or(|next| !next.starts_with("loc")) => {
                Some(Self::CarbonMonoxide)
            }
            "pressure" | "pres" => Some(Self::Pressure),
            "radiation" | "irradiance" => Some(Self::Radiation),
            "voltage" => Some(Self::Voltage),
            "current" if at > 0 && at + 1 == words.len() => Some(Self::Current),
            "t" if at == 0 || at + 1 == words.len() => Some(Self::Temperature),
            _ => None,
        })
    }

    fn of_word(word: &str) -> Option<Self> {
        Some(match word {
            "pm1" => Self::Pm1,
            "pm25" => Self::Pm25,
            "pm10" => Self::Pm10,
            "o3" | "ozone" => Self::Ozone,
            "no2" => Self::NitrogenDioxide,
            "nox" => Self::NitrogenOxides,
            "so2" => Self::SulphurDioxide,
            "co2" | "eco2" => Self::CarbonDioxide,
            "voc" | "tvoc" | "nmhc" | "c6h6" | "benzene" => Self::Hydrocarbons,
            "rh" | "rhum" | "hum" | "humidity" | "relativehumidity" => Self::Humidity,
            "temp" | "temperature" | "tempc" | "tempf" => Self::Temperature,
            _ => return None,
        })
    }
}

/// `RelativeHumidity` as two words. A formula such as `eCO2` or `NOx` stays one.
fn spaced(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let after_a_word = at > 1 && letters[at - 2].is_alphabetic() && letters[at - 1].is_lowercase();
        spaced.extend((after_a_word && letter.is_uppercase()).then_some(' '));
        spaced.push(letter);
    }
    spaced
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
            ("flow", None),
            ("RelativeHumidity_Avg", Some(Humidity)),
            ("HumidityRatio", Some(AbsoluteHumidity)),
            ("eCO2", Some(CarbonDioxide)),
            ("LongwaveRadiationIn", Some(Radiation)),
            ("radiation shield temperature", Some(Temperature)),
            ("FanCurrent", Some(Current)),
            ("current level", None),
        ];
        for (name, quantity) in cases {
            assert_eq!(Quantity::named(name), quantity, "{name}");
        }
    }
}
