//! What is real stays.

use sensemble_learn::Random;

use crate::support::*;

const ROWS: usize = 2000;

fn steady(level: f64, noise: f64, random: &mut Random) -> Vec<f64> {
    noisy(&[level; ROWS], noise, random)
}

/// Hindsight flags nothing, and the causal pass replaces nothing and doubts only so many readings.
#[track_caller]
fn assert_kept(names: &[&str], columns: &[Vec<f64>], doubts: usize) {
    let run = run_named(names, columns);
    let all = |checked| {
        (0..columns.len()).map(|channel| flagged(checked, channel, 0..columns[0].len())).sum::<usize>()
    };
    assert_eq!(all(&run.hindsight), 0, "{:?}", run.hindsight.episodes);
    assert!(
        failed(&run.causal) == 0 && all(&run.causal) <= doubts,
        "{} {:?}",
        all(&run.causal),
        run.causal.episodes
    );
}

#[test]
fn a_value_that_follows_its_set_point_is_kept_and_one_that_leaves_it_is_not() {
    let mut setpoint = vec![9.5; ROWS];
    setpoint[1200..1280].fill(8.0);
    let ph = noisy(&setpoint, 0.02, &mut Random::new(1));
    assert_kept(&["pH", "pH setpoint"], &[ph.clone(), setpoint], 0);
    let run = run_named(&["pH", "pH setpoint"], &[ph, vec![9.5; ROWS]]);
    assert!(run.both().iter().all(|checked| flagged(checked, 0, 1200..1280) == 80));
}

#[test]
fn a_curtailed_turbine_is_not_stuck() {
    let mut columns: Vec<Vec<f64>> = thermometers(4, ROWS, 2).1;
    columns.iter_mut().flatten().for_each(|value| *value *= 60.0);
    let mut limit = vec![2000.0; ROWS];
    limit[1200..1300].fill(300.0);
    columns[0][1200..1300].fill(300.0);
    columns.push(limit);
    assert_kept(&["a power", "b power", "c power", "d power", "a setpoint"], &columns, 2);
}

#[test]
fn a_pump_may_stop_often_or_trip_once() {
    let mut random = Random::new(3);
    let stops: [fn(usize) -> bool; 3] =
        [|row| row % 11 >= 9, |row| row % 170 > 110, |row| (1200..1290).contains(&row)];
    for is_stopped in stops {
        let (mut flow, mut pressure) = (steady(80.0, 1.0, &mut random), steady(6.0, 0.05, &mut random));
        for row in (0..ROWS).filter(|&row| is_stopped(row)) {
            (flow[row], pressure[row]) = (0.0, pressure[row] - 4.5);
        }
        assert_kept(&["F7", "P7"], &[flow, pressure], 30);
    }
}

#[test]
fn a_load_may_idle_between_bursts() {
    let mut random = Random::new(4);
    let power = |row: usize| {
        if row % 150 >= 148 { 2500.0 + 30.0 * random.normal() } else { 2.0 + 0.1 * random.normal() }
    };
    assert_kept(&[""], &[(0..ROWS).map(power).collect()], 10);
}

#[test]
fn an_analyser_may_hold_each_result() {
    let mut random = Random::new(5);
    let held =
        |hold: usize| steady(30.0, 0.3, &mut random).iter().flat_map(|&v| vec![v; hold]).take(ROWS).collect();
    assert_kept(&[""; 3], &[2, 10, 40].map(held), 0);
}

#[test]
fn the_wettest_day_is_kept() {
    let mut random = Random::new(6);
    let day =
        |_| if random.uniform() < 0.5 { 0.0 } else { (20.0 * (1.1 * random.normal()).exp()).round() / 10.0 };
    assert_kept(&["rain (mm)"], &[(0..6000).map(day).collect()], 2);
}

#[test]
fn a_leaf_may_be_wet_while_its_neighbours_are_dry() {
    let mut random = Random::new(7);
    let damp = wander(6000, 0.95, &mut random);
    let mut leaf = || {
        let own = wander(6000, 0.95, &mut random);
        let wetness = |row: usize| {
            (440.0 + 500.0 * (damp[row] + 0.5 * own[row] - 0.3).clamp(0.0, 1.0) + random.normal()).round()
        };
        (0..6000).map(wetness).collect()
    };
    let run = run(&[leaf(), leaf(), leaf(), leaf()]);
    assert!(run.hindsight.episodes.is_empty(), "{:?}", run.hindsight.episodes);
}

#[test]
fn soil_under_snow_is_rightly_still() {
    let mut random = Random::new(8);
    let soil = |row: usize| {
        let warmth = 0.14 + 9.0 * (row as f64 / 500.0).cos().max(0.0).powi(2) * (1.0 + 0.3 * daily(row));
        (10.0 * warmth + 0.04 * random.normal()).round() / 10.0
    };
    assert_kept(&["soil temperature"], &[(0..6000).map(soil).collect()], 0);
}

#[test]
fn a_flood_that_comes_at_once_and_dies_away_is_kept() {
    let mut level = noisy(&weather(ROWS, &mut Random::new(9)), 0.1, &mut Random::new(10));
    level[1200..]
        .iter_mut()
        .zip(0..)
        .for_each(|(level, age)| *level += 150.0 * (-f64::from(age) / 15.0).exp());
    assert_kept(&["stage"], &[level], 4);
}
