//! The first few hundred steps, when little is known and much that is ordinary has not been seen yet.

use sensemble_core::Channel;
use std::f64::consts::TAU;

use sensemble_engine::{Clock, network::Network};
use sensemble_learn::Random;

use crate::support::*;

const ROWS: usize = 700;

/// The causal episodes and failed readings of three groups of sound sensors, whose quantities are `shape` of a
/// slow series and the time of day.
fn alarms(per_day: usize, memory: f64, shape: fn(usize, f64, f64) -> f64, seed: u64) -> (usize, usize) {
    let (mut random, mut columns) = (Random::new(seed), Vec::new());
    for sensors in [2, 4, 6] {
        let (slow, phase) = (wander(ROWS, memory, &mut random), random.uniform());
        let day = |row: usize| (TAU * (row as f64 / per_day as f64 + phase)).sin();
        for _ in 0..sensors {
            let (local, size) = (wander(ROWS, 0.93, &mut random), 0.12 * random.uniform());
            let air: Vec<f64> =
                (0..ROWS).map(|row| shape(row, slow[row], day(row)) + size * local[row]).collect();
            columns.push(noisy(&air, 0.02 + 0.06 * random.uniform(), &mut random));
        }
    }
    let step = Clock::DAY / per_day as i64;
    let mut network = Network::new(Clock::Micros { step }, seed);
    columns.iter().for_each(|_| _ = network.add_channel(&Channel::named("", None), true));
    let times: Vec<i64> = (0..ROWS as i64).map(|row| row * step).collect();
    let causal = run_on(network, &times, &columns).causal;
    (causal.episodes.len(), failed(&causal))
}

#[test]
fn a_young_network_seldom_doubts_a_sound_sensor_and_fails_none() {
    let plain = |_, slow: f64, day: f64| slow + 0.7 * day;
    let skewed = |_, slow: f64, day: f64| (0.8 * slow + 0.3 * day).exp();
    let waking = |row: usize, slow: f64, day: f64| (slow + day) * if row < 200 { 0.05 } else { 1.0 };
    type Shape = fn(usize, f64, f64) -> f64;
    let kinds: [(&str, usize, f64, Shape, usize); 5] = [
        ("hourly", 24, 0.95, plain, 0),
        ("every 15 minutes", 96, 0.995, plain, 1),
        ("every minute", 1440, 0.999, plain, 2),
        ("skewed", 288, 0.99, skewed, 2),
        ("still at first", 96, 0.99, waking, 15),
    ];
    for (kind, per_day, memory, shape, most) in kinds {
        let runs: Vec<_> = (100..120).map(|seed| alarms(per_day, memory, shape, seed)).collect();
        assert!(runs.iter().map(|run| run.0).sum::<usize>() <= most, "{kind}: {runs:?}");
        assert!(runs.iter().all(|run| run.1 == 0), "{kind}: {runs:?}");
    }
}

#[test]
fn a_young_network_still_finds_a_plain_fault() {
    for seed in 0..6 {
        let (_, mut columns) = thermometers(4, 300, seed);
        columns[1][200..].iter_mut().for_each(|reading| *reading += 6.0);
        assert!(flagged(&run(&columns).causal, 1, 200..300) > 85, "seed {seed}");
    }
}
