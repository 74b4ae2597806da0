//! The simulated data: independent quantities, each read by four sensors in units of their own.

use sensemble_core::Random;
use serde::Serialize;

/// Every quantity is uniform from zero to this, so a value is also a percentage of the range.
pub const RANGE: f64 = 100.0;
/// A principal datum and three extero data.
pub const PER_GROUP: usize = 4;

/// How the sensors err.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Noise {
    /// Not at all.
    None,
    /// Each with a deviation of 5% of the range.
    Equal,
    /// Each with its own deviation, from 1% to 10% of the range.
    Unequal,
    /// The same, and 2% of the readings are off by half the range to twice the range.
    Outliers,
    /// Each always too high or always too low, by the size of an unequal noise.
    OneSided,
}

impl Noise {
    /// Its name in a table.
    pub fn label(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Equal => "5%",
            Self::Unequal => "unequal",
            Self::Outliers => "unequal, 2% outliers",
            Self::OneSided => "one-sided",
        }
    }
}

pub struct Sensor {
    pub quantity: usize,
    /// `reading = gain * quantity + offset`.
    pub gain: f64,
    pub offset: f64,
    deviation: f64,
}

pub struct World {
    /// The principal sensors first, one per quantity and in the quantity's own unit.
    pub sensors: Vec<Sensor>,
    noise: Noise,
    random: Random,
}

impl World {
    pub fn new(data: usize, noise: Noise, seed: u64) -> Self {
        let (mut random, quantities) = (Random::new(seed), data / PER_GROUP);
        let sensor = |datum: usize| {
            let frame = (10f64.powf(4.0 * random.uniform() - 2.0), RANGE * (4.0 * random.uniform() - 2.0));
            let (gain, offset) = if datum < quantities { (1.0, 0.0) } else { (frame.0, frame.0 * frame.1) };
            let share = match noise {
                Noise::None => 0.0,
                Noise::Equal => 0.05,
                _ => 0.01 + 0.09 * random.uniform(),
            };
            Sensor {
                quantity: datum % quantities,
                gain,
                offset,
                deviation: RANGE * share * side(&mut random),
            }
        };
        Self { sensors: (0..data).map(sensor).collect(), noise, random }
    }

    pub fn quantities(&self) -> usize {
        self.sensors.len() / PER_GROUP
    }

    /// One cycle's true quantities and readings.
    pub fn cycle(&mut self) -> (Vec<f64>, Vec<f64>) {
        let truth: Vec<f64> = (0..self.quantities()).map(|_| RANGE * self.random.uniform()).collect();
        let random = &mut self.random;
        let read = |sensor: &Sensor| {
            let error = match (self.noise, random.normal()) {
                (Noise::OneSided, normal) => sensor.deviation * normal.abs(),
                (Noise::Outliers, _) if random.uniform() < 0.02 => {
                    RANGE * (0.5 + 1.5 * random.uniform()) * side(random)
                }
                (_, normal) => sensor.deviation * normal,
            };
            sensor.gain * (truth[sensor.quantity] + error) + sensor.offset
        };
        let readings = self.sensors.iter().map(read).collect();
        (truth, readings)
    }
}

fn side(random: &mut Random) -> f64 {
    if random.below(2) == 0 { 1.0 } else { -1.0 }
}
