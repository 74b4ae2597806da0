//! The table that the experiments run on.

use std::path::PathBuf;

use sensemble_io::read::{self, ReadOptions};
use sensemble_learn::{Random, overmind::Rows};

use crate::Error;
use sensemble::pipeline::select::unknown;

/// A table to experiment on.
#[derive(Clone, Debug)]
pub struct Source {
    /// Its files.
    pub files: Vec<PathBuf>,
    /// How to read them.
    pub reading: ReadOptions,
    /// The channel to predict from the others.
    pub target: String,
    /// The channel that is to come late. By default it is the most important one, as in the paper.
    pub new_input: Option<String>,
}

const FEWEST_ROWS: usize = 500;
const SIMULATED_ROWS: usize = 6000;

pub struct Data {
    pub target: String,
    pub inputs: Vec<String>,
    pub new_input: Option<usize>,
    pub rows: Rows,
}

/// The target from every other channel of plain numbers.
pub fn read(source: &Source) -> Result<Data, Error> {
    let mut reading = source.reading.clone();
    reading.keep.extend([&source.target].into_iter().chain(&source.new_input).cloned());
    let mut channels = read::read(&source.files, &reading)?.channels;
    channels.retain(|channel| channel.kind.is_linear());
    let find = |channels: &[read::ChannelData], option: &'static str, name: &str| {
        let names: Vec<&str> = channels.iter().map(|channel| &*channel.name).collect();
        names.iter().position(|other| *other == name).ok_or_else(|| unknown(option, name, &names))
    };
    let target = channels.remove(find(&channels, "--target", &source.target)?);
    let new_input = source.new_input.as_ref().map(|name| find(&channels, "--new-input", name)).transpose()?;
    let inputs = |row: usize| channels.iter().map(|channel| channel.values[row]).collect::<Vec<_>>();
    let rows: Rows = target.values.iter().enumerate().map(|(row, &label)| (inputs(row), label)).collect();
    if rows.len() < FEWEST_ROWS || channels.len() < 2 {
        let (rows, inputs) = (rows.len(), channels.len());
        return Err(Error::SmallTable { target: target.typed.name, needed: FEWEST_ROWS, rows, inputs });
    }
    let inputs = channels.into_iter().map(|channel| channel.typed.name).collect();
    Ok(Data { target: target.typed.name, inputs, new_input, rows })
}

/// Hourly air quality in which fine dust comes from traffic in calm weather, from burning in the cold, and from
/// coarse dust in wind.
pub fn simulated(seed: u64) -> Data {
    let (mut random, mut drivers) = (Random::new(seed), [0.0; 6]);
    let row = |_| {
        drivers.iter_mut().for_each(|driver| *driver = 0.9 * *driver + 0.436 * random.normal());
        let [traffic, burning, dust, air, warmth, damp] = drivers;
        let (wind, temperature, humidity) =
            (2.0 * (0.6 * air).exp(), 12.0 + 9.0 * warmth, 55.0 + 12.0 * damp);
        let (exhaust, smoke) = (
            40.0 * (0.5 * traffic).exp() / wind,
            (0.6 * burning).exp() * 3.0 * (12.0 - temperature).max(0.0),
        );
        let coarse = 12.0 * (0.5 * dust).exp() * (wind - 1.0).max(0.5);
        let fine = (exhaust + smoke) * (0.5 + humidity / 110.0) + 0.25 * coarse;
        let mut read = |truth: f64, noise: f64| truth * (noise * random.normal()).exp();
        let [no2, so2, co] = [10.0 + exhaust, 2.0 + 0.3 * smoke, 200.0 + 9.0 * exhaust + 6.0 * smoke]
            .map(|gas| read(gas, 0.3));
        ([read(fine + coarse, 0.05), no2, so2, co, temperature, humidity, wind], read(fine, 0.05))
    };
    let inputs = ["PM10", "NO2", "SO2", "CO", "temperature", "humidity", "wind"].map(String::from).into();
    Data { target: "PM2.5".into(), inputs, new_input: None, rows: (0..SIMULATED_ROWS).map(row).collect() }
}
