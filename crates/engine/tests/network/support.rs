//! Simulated sensors, and a network run over them.

use sensemble_core::{Channel, Description};
use std::{f64::consts::TAU, ops::Range};

use sensemble_engine::{
    Block, Clock, Time,
    network::{Checked, Episode, Fault, Flag, Network},
};
use sensemble_learn::Random;

pub const HOUR: i64 = 3_600_000_000;
pub const CLOCK: Clock = Clock::Micros { step: HOUR };
pub const NAN: f64 = f64::NAN;

/// A wandering series of unit variance that keeps `memory` of itself from step to step.
pub fn wander(rows: usize, memory: f64, random: &mut Random) -> Vec<f64> {
    let mut value = random.normal();
    let step = |_| {
        value = memory * value + (1.0 - memory * memory).sqrt() * random.normal();
        value
    };
    (0..rows).map(step).collect()
}

pub fn daily(row: usize) -> f64 {
    (TAU * row as f64 / 24.0).sin()
}

/// An outdoor temperature in °C, with a spread of about four degrees.
pub fn weather(rows: usize, random: &mut Random) -> Vec<f64> {
    wander(rows, 0.95, random).iter().enumerate().map(|(row, w)| 15.0 + 3.5 * w + 2.5 * daily(row)).collect()
}

pub fn noisy(truth: &[f64], noise: f64, random: &mut Random) -> Vec<f64> {
    truth.iter().map(|value| value + noise * random.normal()).collect()
}

/// The weather, and `count` thermometers that read it with a noise of 0.3 degrees.
pub fn thermometers(count: usize, rows: usize, seed: u64) -> (Vec<f64>, Vec<Vec<f64>>) {
    let mut random = Random::new(seed);
    let truth = weather(rows, &mut random);
    let columns = (0..count).map(|_| noisy(&truth, 0.3, &mut random)).collect();
    (truth, columns)
}

pub fn hours(rows: usize) -> Vec<Time> {
    (0..rows as i64).map(|row| row * HOUR).collect()
}

pub fn block<'a>(times: &'a [Time], columns: &'a [Vec<f64>]) -> Block<'a> {
    Block { times, columns: columns.iter().map(Vec::as_slice).collect() }
}

pub fn network(channels: usize) -> Network {
    let mut network = Network::new(CLOCK, 1);
    (0..channels).for_each(|_| _ = network.add_channel(&Channel::named("", None), true));
    network
}

pub struct Run {
    pub network: Network,
    /// With the open episodes too.
    pub causal: Checked,
    pub hindsight: Checked,
}

pub fn run(columns: &[Vec<f64>]) -> Run {
    run_on(network(columns.len()), &hours(columns[0].len()), columns)
}

/// The same for channels that are typed by these `names` and their readings.
pub fn run_named(names: &[&str], columns: &[Vec<f64>]) -> Run {
    let mut network = network(0);
    for (name, readings) in names.iter().zip(columns) {
        network.add_channel(&Channel::infer(Description { name, readings, ..Description::default() }), true);
    }
    run_on(network, &hours(columns[0].len()), columns)
}

pub fn run_on(mut network: Network, times: &[Time], columns: &[Vec<f64>]) -> Run {
    let block = block(times, columns);
    let mut causal = network.advance(&block);
    let hindsight = network.hindsight(&block, causal.clone());
    causal.episodes.extend(network.open_episodes());
    causal.upsets.extend(network.open_upset().cloned());
    Run { network, causal, hindsight }
}

impl Run {
    pub fn both(&self) -> [&Checked; 2] {
        [&self.hindsight, &self.causal]
    }

    /// The groups' channels, in order.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let channels =
            |group: sensemble_engine::network::Group| group.members.iter().map(|m| m.channel).collect();
        let mut groups: Vec<Vec<usize>> = self.network.groups().into_iter().map(channels).collect();
        groups.iter_mut().for_each(|group| group.sort_unstable());
        groups.sort();
        groups
    }
}

/// How many of a channel's `rows` are suspect or failed.
pub fn flagged(checked: &Checked, channel: usize, rows: Range<usize>) -> usize {
    checked.channels[channel].flags[rows]
        .iter()
        .filter(|flag| matches!(flag, Flag::Suspect | Flag::Failed))
        .count()
}

pub fn failed(checked: &Checked) -> usize {
    checked.channels.iter().flat_map(|channel| &channel.flags).filter(|&&flag| flag == Flag::Failed).count()
}

/// Each episode's channel, kind and rows.
pub fn found(checked: &Checked) -> Vec<(usize, Fault, Range<usize>)> {
    checked.episodes.iter().map(|episode| (episode.channel, episode.kind, rows(episode))).collect()
}

/// Whether there is no episode but silences.
pub fn is_faultless(checked: &Checked) -> bool {
    checked.episodes.iter().all(|episode| episode.kind == Fault::Silent)
}

/// An episode's rows; an open one goes on for ever.
pub fn rows(episode: &Episode) -> Range<usize> {
    (episode.start / HOUR) as usize..episode.end.map_or(usize::MAX, |end| (end / HOUR) as usize + 1)
}

/// The mean distance of a channel's estimates from the truth.
pub fn error(checked: &Checked, channel: usize, truth: &[f64], rows: Range<usize>) -> f64 {
    rows.clone().map(|row| (checked.channels[channel].estimates[row] - truth[row]).abs()).sum::<f64>()
        / rows.len() as f64
}
