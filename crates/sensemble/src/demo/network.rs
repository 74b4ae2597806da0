//! The simulated stations: what each sensor makes of the air.

use sensemble_learn::Random;

use super::{
    faults::{OUTAGES, PLANTED, steps_of},
    weather::{self, Air, PER_DAY, RedNoise},
};

pub const LAB: &str = "lab.benzene (µg/m³)";
pub const LAB_DELAY: u32 = PER_DAY as u32;
const STEPS_PER_LAB_SAMPLE: usize = PER_DAY / 12;
const STATIONS: [&str; 6] = ["centre", "harbour", "airport", "school", "park", "hill"];
/// The share of readings that are lost one at a time.
const DROPOUTS: f64 = 0.005;

/// A name, and a reading for each step.
type Channel = (String, Vec<f64>);

struct Quantity {
    name: &'static str,
    truth: fn(&Air) -> f64,
    /// How far a station's own air strays from the town's, and a sensor's noise, in the first unit.
    local: f64,
    noise: f64,
    /// Each unit with its gain and offset. The stations take them in turn.
    units: &'static [(&'static str, f64, f64)],
}

#[rustfmt::skip]
const QUANTITIES: [Quantity; 6] = [
    Quantity { name: "temperature", truth: |air| air.temperature, local: 0.25, noise: 0.1,
        units: &[("°C", 1.0, 0.0), ("°C", 1.0, 0.0), ("°F", 1.8, 32.0), ("K", 1.0, 273.15)] },
    Quantity { name: "humidity", truth: |air| air.humidity, local: 1.0, noise: 0.6, units: &[("%", 1.0, 0.0)] },
    Quantity { name: "pressure", truth: |air| air.pressure, local: 0.15, noise: 0.1,
        units: &[("hPa", 1.0, 0.0), ("kPa", 0.1, 0.0), ("inHg", 0.029_53, 0.0)] },
    Quantity { name: "wind", truth: |air| air.wind, local: 0.15, noise: 0.12,
        units: &[("m/s", 1.0, 0.0), ("km/h", 3.6, 0.0), ("kn", 1.943_84, 0.0)] },
    Quantity { name: "PM2.5", truth: |air| air.particles, local: 0.7, noise: 0.6, units: &[("µg/m³", 1.0, 0.0)] },
    Quantity { name: "ozone", truth: |air| air.ozone, local: 1.8, noise: 1.2,
        units: &[("µg/m³", 1.0, 0.0), ("ppb", 0.5, 0.0)] },
];

/// Every channel's readings. Equal seeds give equal readings.
pub fn simulate(seed: u64) -> Vec<Channel> {
    let mut random = Random::new(seed);
    let air = weather::simulate(&mut random);
    let mut channels = Vec::new();
    for (turn, station) in STATIONS.into_iter().enumerate() {
        channels.extend(QUANTITIES.iter().map(|quantity| sensor(station, turn, quantity, &air, &mut random)));
    }
    let in_fahrenheit = channels[0].1.iter().map(|celsius| rounded(1.8 * celsius + 32.0, 1000.0)).collect();
    channels.push(("centre.display (°F)".into(), in_fahrenheit));
    let sample = |(step, air): (usize, &Air)| match step % STEPS_PER_LAB_SAMPLE {
        0 => rounded(air.benzene * (1.0 + 0.03 * random.normal()), 100.0),
        _ => f64::NAN,
    };
    channels.push((LAB.into(), air.iter().enumerate().map(sample).collect()));
    channels
}

fn sensor(station: &str, turn: usize, quantity: &Quantity, air: &[Air], random: &mut Random) -> Channel {
    let (unit, gain, offset) = quantity.units[turn % quantity.units.len()];
    let name = format!("{station}.{} ({unit})", quantity.name);
    let (mut local, noise) = (RedNoise::new(random, 2.0), quantity.noise * (0.6 + 0.8 * random.uniform()));
    let sense = |air: &Air| {
        let sensed = (quantity.truth)(air) + quantity.local * local.advance() + noise * random.normal();
        if random.uniform() < DROPOUTS { f64::NAN } else { gain * sensed + offset }
    };
    let mut values: Vec<_> = air.iter().map(sense).collect();
    PLANTED.iter().filter(|fault| fault.channel == name).for_each(|fault| fault.plant(&mut values, random));
    for (_, days) in OUTAGES.iter().filter(|(prefix, _)| name.starts_with(prefix)) {
        values[steps_of(days)].fill(f64::NAN);
    }
    // A logger keeps a digit or so beyond its sensor's noise.
    let scale = 10f64.powf((3.0 / (gain * quantity.noise)).log10().ceil());
    (name, values.into_iter().map(|value| rounded(value, scale)).collect())
}

fn rounded(value: f64, scale: f64) -> f64 {
    (value * scale).round() / scale
}
