//! Tells from a channel's name what it measures.

use sensemble_io::read::Channel;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quantity {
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
    Humidity,
    Temperature,
}

impl Quantity {
    pub fn of(channel: &Channel) -> Option<Self> {
        Self::named(&channel.quantity)
    }

    fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace('₂', "2").replace('₃', "3");
        // `PM2.5`, `pm2_5`, `PM 2,5` and `PM25` are all `pm25`.
        let name = [".", ",", "_"]
            .iter()
            .fold(name.replace("pm ", "pm"), |name, mark| name.replace(&format!("pm2{mark}5"), "pm25"));
        let words: Vec<&str> = name.split(|letter: char| !letter.is_alphanumeric()).collect();
        if words
            .iter()
            .any(|word| ["dew", "dewpoint", "abs", "absolute", "sd", "std", "count"].contains(word))
        {
            return None;
        }
        words.into_iter().find_map(|word| match word {
            "pm1" => Some(Self::Pm1),
            "pm25" => Some(Self::Pm25),
            "pm10" => Some(Self::Pm10),
            "o3" | "ozone" => Some(Self::Ozone),
            "no2" => Some(Self::NitrogenDioxide),
            "no" => Some(Self::NitricOxide),
            "nox" => Some(Self::NitrogenOxides),
            "so2" => Some(Self::SulphurDioxide),
            "co" => Some(Self::CarbonMonoxide),
            "co2" => Some(Self::CarbonDioxide),
            "rh" | "rhum" | "hum" | "humidity" | "relativehumidity" => Some(Self::Humidity),
            "t" | "temp" | "temperature" | "tempc" | "tempf" => Some(Self::Temperature),
            _ => None,
        })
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
            ("dew point temp", None),
            ("flow", None),
        ];
        for (name, quantity) in cases {
            assert_eq!(Quantity::named(name), quantity, "{name}");
        }
    }
}
