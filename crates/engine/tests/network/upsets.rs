//! Changes of the process, and what only looks like one.

use std::ops::Range;

use sensemble_engine::network::{Fault, Upset};
use sensemble_learn::Random;

use crate::support::*;

/// A simulated plant: each sensor wanders about its own level, some slowly and some quickly.
fn plant(channels: usize, rows: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut random = Random::new(seed);
    let sensor = |channel: usize| {
        let wandering = wander(rows, [0.0, 0.8, 0.995][channel % 3], &mut random);
        noisy(&wandering, 0.05, &mut random)
            .iter()
            .map(|value| 50.0 + 10.0 * channel as f64 + value)
            .collect()
    };
    (0..channels).map(sensor).collect()
}

fn shift(columns: &mut [Vec<f64>], rows: Range<usize>, size: f64) {
    columns.iter_mut().flat_map(|column| &mut column[rows.clone()]).for_each(|value| *value += size);
}

fn upsets(columns: &[Vec<f64>]) -> Vec<Upset> {
    run(columns).causal.upsets
}

#[track_caller]
fn assert_only(upsets: &[Upset], rows: Range<i64>) {
    let [Upset { start, end: Some(end), detected, .. }] = upsets else { panic!("{upsets:?}") };
    let soon_after = |time: i64, row: i64, steps: i64| (row - 1..row + steps).contains(&(time / HOUR));
    assert!(soon_after(*start, rows.start, 10) && soon_after(*detected, rows.start, 20), "{upsets:?}");
    assert!(soon_after(*end, rows.end, 25), "{upsets:?}");
}

#[test]
fn a_shutdown_is_one_upset_and_no_stuck_sensors() {
    for seed in 0..3 {
        let mut columns = plant(14, 2500, seed);
        columns.iter_mut().for_each(|column| column[1500..1800].fill(0.0));
        let run = run(&columns);
        assert_only(&run.causal.upsets, 1500..1800);
        assert_eq!(run.causal.upsets[0].channels.len(), 14);
        assert_eq!(run.hindsight.upsets, run.causal.upsets);
        assert!(
            run.both().iter().flat_map(|checked| &checked.episodes).all(|fault| fault.kind != Fault::Stuck)
        );
    }
}

#[test]
fn a_shared_step_is_an_upset_and_a_lone_one_among_peers_is_not() {
    let (mut columns, mut random) = (plant(6, 2000, 3), Random::new(3));
    let truth = wander(2000, 0.5, &mut random);
    columns.extend((0..3).map(|_| noisy(&truth, 0.3, &mut random)));
    shift(&mut columns[6..7], 800..1000, 8.0);
    assert_eq!(upsets(&columns), []);
    shift(&mut columns[..2], 1400..1600, 8.0);
    let found = upsets(&columns);
    assert_only(&found, 1400..1600);
    assert!(found[0].channels.len() == 2 && found[0].channels.iter().all(|&channel| channel < 2));
}

#[test]
fn the_only_sensor_of_its_kind_speaks_for_a_small_process_but_not_for_a_large_one() {
    let mut columns = plant(120, 1200, 4);
    shift(&mut columns[..1], 700..900, -3.0);
    assert_only(&upsets(&columns[..8]), 700..900);
    assert_eq!(upsets(&columns), []);
}

#[test]
fn oscillation_about_the_usual_level_is_an_upset() {
    let mut columns = plant(9, 1500, 5);
    (900..1100).for_each(|row| shift(&mut columns[..3], row..row + 1, [-4.0, 4.0][row % 2]));
    assert_only(&upsets(&columns), 900..1100);
}

#[test]
fn weather_seasons_cycling_pumps_and_glitches_are_none() {
    for seed in 0..3 {
        let mut columns = thermometers(4, 9000, seed).1;
        let season = |row: usize| 12.0 * (row as f64 / 1400.0).sin();
        (0..9000).for_each(|row| shift(&mut columns, row..row + 1, season(row)));
        let mut random = Random::new(seed);
        let running =
            Vec::from_iter(wander(9000, 0.9, &mut random).iter().map(|&need| f64::from(need > -0.5)));
        columns.extend([running.clone(), noisy(&running, 0.02, &mut random)]);
        columns.iter_mut().for_each(|column| column[5000] = 9999.0);
        assert_eq!(upsets(&columns), [], "seed {seed}");
    }
}

#[test]
fn a_lasting_change_becomes_the_new_normal() {
    let mut columns = plant(6, 4000, 6);
    shift(&mut columns, 1000..4000, 12.0);
    assert_eq!(
        upsets(&columns.iter().map(|column| column[..1500].to_vec()).collect::<Vec<_>>())[0].end,
        None
    );
    shift(&mut columns, 3300..3500, -12.0);
    let found = upsets(&columns);
    assert_only(&found[..1], 1000..2020);
    assert_only(&found[1..], 3300..3500);
}

#[test]
fn cuts_and_restarts_change_no_upset() {
    for seed in 0..4 {
        let (mut columns, times, mut random) = (plant(6, 1500, seed), hours(1500), Random::new(seed));
        shift(&mut columns[..4], 400..600, 9.0);
        shift(&mut columns[2..], 1300..1500, -20.0);
        let (whole, mut broken, mut found, mut start) = (block(&times, &columns), network(6), Vec::new(), 0);
        while start < times.len() {
            let end = times.len().min(start + [1, 3, 16, 150][random.below(4)]);
            found.extend(broken.advance(&whole.rows(start..end)).upsets);
            let mut saved = Vec::new();
            ciborium::into_writer(&broken, &mut saved).unwrap();
            (broken, start) = (ciborium::from_reader(&saved[..]).unwrap(), end);
        }
        found.extend(broken.open_upset().cloned());
        assert!(found.len() == 2 && found == upsets(&columns), "{found:?}");
    }
}
