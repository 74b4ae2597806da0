//! Readings that are known to fool quality checks.

use sensemble_engine::network::{Fault, Flag};
use sensemble_learn::Random;

use crate::support::*;

fn assert_no_alarm(columns: &[Vec<f64>], case: &str) {
    for (pass, checked) in run(columns).both().into_iter().enumerate() {
        assert!(is_faultless(checked), "{case}, pass {pass}: {:?}", checked.episodes);
    }
}

#[test]
fn a_wild_first_reading_condemns_nothing_after_it() {
    for (count, wild) in [(1, 4000.0), (4, 4000.0), (4, -1e30)] {
        let (truth, mut columns) = thermometers(count, 500, 1);
        columns[0][0] = wild;
        let run = run(&columns);
        assert_eq!(run.hindsight.channels[0].flags[0], Flag::Failed);
        for checked in run.both() {
            assert_eq!(
                (0..count).map(|channel| flagged(checked, channel, 1..500)).sum::<usize>(),
                0,
                "{:?}",
                checked.episodes
            );
            assert!(
                error(checked, 0, &truth, 50..500) < if count == 1 { 1.3 } else { 0.3 },
                "{count} {wild}"
            );
        }
    }
}

#[test]
fn a_real_step_is_believed() {
    for count in [1, 2, 5] {
        let (_, mut columns) = thermometers(count, 1200, 2);
        columns.iter_mut().for_each(|column| column[700..].iter_mut().for_each(|value| *value += 40.0));
        assert_no_alarm(&columns, &format!("{count} sensors"));
        assert!(
            run(&columns)
                .both()
                .iter()
                .all(|checked| failed(checked) == 0 && flagged(checked, 0, 704..1200) == 0)
        );
    }
}

#[test]
fn smoke_seen_by_all_neighbours_is_no_fault() {
    for (length, height) in [(1, 300.0), (40, 300.0), (150, 60.0)] {
        let (_, mut columns) = thermometers(5, 1200, 3);
        for (k, column) in columns.iter_mut().enumerate() {
            column[800..800 + length]
                .iter_mut()
                .for_each(|value| *value += height * (0.85 + 0.075 * k as f64));
        }
        assert_no_alarm(&columns, &format!("{length} steps"));
    }
}

#[test]
fn sound_flat_runs_are_not_stuck() {
    let (rows, mut random) = (2000, Random::new(4));
    let truth = weather(rows, &mut random);
    let (clouds, slow) = (wander(rows, 0.9, &mut random), wander(rows, 0.9995, &mut random));
    let sun = |row: usize, noise: f64| (daily(row) * (600.0 + 120.0 * clouds[row] + 15.0 * noise)).max(0.0);
    let mut total = 0.0;
    let mut counter = |row: usize, noise: f64| {
        total += if (700..1000).contains(&row) { 0.0 } else { (3.0 + noise).abs().round() };
        total
    };
    type Sensor<'a> = &'a mut dyn FnMut(usize, f64) -> f64;
    let kinds: [(&str, Sensor); 5] = [
        ("night-time zeros", &mut |row, noise| sun(row, noise)),
        ("clipped humidity", &mut |row, noise| (150.0 - 4.0 * truth[row] + noise).min(99.9)),
        ("whole units", &mut |row, noise| (20.0 + 3.0 * slow[row] + 0.02 * noise).round()),
        ("rain", &mut |row, noise| (clouds[row] - 1.5).max(0.0) * (5.0 + noise)),
        ("a counter that pauses", &mut counter),
    ];
    for (case, sensor) in kinds {
        for count in [1, 3] {
            let mut columns: Vec<Vec<f64>> =
                (0..count).map(|_| (0..rows).map(|row| sensor(row, random.normal())).collect()).collect();
            columns.push(noisy(&truth, 0.3, &mut random));
            assert_no_alarm(&columns, &format!("{case}, {count} of them"));
        }
    }
}

#[test]
fn a_stuck_sensor_cannot_hide_behind_missing_values() {
    for count in [1, 4] {
        let (_, mut columns) = thermometers(count, 1000, 5);
        (600..760).for_each(|row| columns[0][row] = if row % 2 == 0 { 15.5 } else { NAN });
        for checked in run(&columns).both() {
            let found: Vec<_> = checked.episodes.iter().map(|e| (e.channel, e.kind, rows(e))).collect();
            assert_eq!(found, [(0, Fault::Stuck, 600..759)], "{count} sensors");
        }
    }
}

#[test]
fn a_sensor_dead_at_zero_by_day_is_stuck() {
    let mut random = Random::new(6);
    let clouds = wander(1500, 0.9, &mut random);
    let mut panel =
        |row: usize| (daily(row) * (600.0 + 120.0 * clouds[row] + 15.0 * random.normal())).max(0.0);
    let mut columns: Vec<Vec<f64>> = (0..4).map(|_| (0..1500).map(&mut panel).collect()).collect();
    columns[2][960..1200].fill(0.0);
    let run = run(&columns);
    assert_eq!(
        run.hindsight.episodes.iter().map(|e| (e.channel, e.kind)).collect::<Vec<_>>(),
        [(2, Fault::Stuck)]
    );
    assert!(flagged(&run.causal, 2, 1080..1200) > 100, "{:?}", run.causal.episodes);
}

#[test]
fn readings_beside_a_gap_are_not_spikes() {
    for count in [1, 4] {
        let (_, mut columns) = thermometers(count, 3000, 7);
        for row in (200..3000).filter(|row| row % 100 < 60 && row % 100 != 30) {
            columns.iter_mut().for_each(|column| column[row] = NAN);
        }
        assert_no_alarm(&columns, &format!("{count} sensors"));
    }
}

#[test]
fn a_sentinel_is_neither_converted_nor_fused() {
    let (truth, mut columns) = thermometers(3, 900, 9);
    columns[1].iter_mut().for_each(|value| *value = 1.8 * *value + 32.0);
    (500..540).chain([100, 333, 700]).for_each(|row| columns[1][row] = -9999.0);
    let run = run(&columns);
    let members = &run.network.groups()[0].members;
    let gain = |channel: usize| members.iter().find(|member| member.channel == channel).unwrap().gain;
    assert!((gain(0) / gain(1) - 1.8).abs() < 0.03);
    for checked in run.both() {
        assert!((100..900).all(|row| (checked.fused[0].values[row] - truth[row]).abs() < 1.5));
        assert!(
            (500..540).all(|row| checked.channels[1].flags[row] == Flag::Failed),
            "{:?}",
            checked.episodes
        );
        assert_eq!(flagged(checked, 0, 0..900), 0);
    }
}

#[test]
fn a_constant_that_starts_to_move_upsets_nobody() {
    let (truth, mut columns) = thermometers(4, 1500, 10);
    columns[3][..600].fill(0.0);
    columns[3][600..].iter_mut().for_each(|value| *value *= 1e6);
    let run = run(&columns);
    for checked in run.both() {
        assert!(error(checked, 0, &truth, 600..1500) < 0.3);
        assert_eq!(
            (0..4).map(|channel| flagged(checked, channel, 610..1500)).sum::<usize>(),
            0,
            "{:?}",
            checked.episodes
        );
    }
    assert_eq!(failed(&run.causal), 0);
}

#[test]
fn channels_may_be_empty_late_or_gone() {
    let (truth, mut columns) = thermometers(6, 6000, 11);
    columns[3].fill(NAN);
    columns[4][..3000].fill(NAN);
    columns[5][2000..].fill(NAN);
    let run = run(&columns);
    assert_eq!(run.groups(), [[0, 1, 2, 4, 5]]);
    for checked in run.both() {
        assert!(is_faultless(checked), "{:?}", checked.episodes);
        assert!(checked.channels[3].estimates.iter().all(|estimate| estimate.is_nan()));
        assert!(error(checked, 0, &truth, 200..6000) < 0.25);
        assert!(error(checked, 4, &truth, 3200..6000) < 0.3 && error(checked, 5, &truth, 2000..2500) < 0.3);
    }
}

#[test]
fn a_load_that_switches_is_never_failed_and_soon_taken_as_it_is() {
    let mut random = Random::new(12);
    let power = |row: usize| if row % 150 >= 148 { 2500.0 } else { 2.0 + 0.1 * random.normal() };
    let run = run(&[(0..3000).map(power).collect()]);
    assert_eq!(failed(&run.causal), 0);

    let flow = |row: usize| 77.0 - f64::from(row % 23 == 22) + 0.02 * random.normal();
    assert!(self::run(&[(0..3000).map(flow).collect()]).causal.episodes.len() <= 4);
}

#[test]
fn the_peaks_of_a_lone_price_are_kept() {
    let mut random = Random::new(13);
    let mut prices: Vec<f64> = wander(3000, 0.9, &mut random).iter().map(|w| 40.0 + 5.0 * w).collect();
    for (k, peak) in [90.0, 120.0, 200.0, 400.0, 900.0, 2000.0].into_iter().enumerate() {
        prices[300 + 400 * k] = peak;
    }
    assert!(run(&[prices]).both().iter().all(|checked| failed(checked) == 0));
}

#[test]
fn batteries_that_run_down_together_do_not_judge_one_that_is_changed() {
    let battery = |days: f64| (0..900).map(|row| (95.0 - f64::from(row) / 24.0 / days).round()).collect();
    let mut columns: Vec<Vec<f64>> = [0.5, 0.8, 1.0, 7.0].map(battery).into();
    columns[0][700..].fill(100.0);
    let truth = columns[1].clone();
    columns[1][500..520].fill(NAN);
    assert_no_alarm(&columns, "batteries");
    assert!(error(&run(&columns).hindsight, 1, &truth, 500..520) < 1.0);
}

#[test]
fn humidity_may_stay_at_its_ceiling_for_hundreds_of_steps() {
    let mut random = Random::new(14);
    let damp = wander(9000, 0.9995, &mut random);
    let air = |row: usize| 85.0 + 25.0 * (row as f64 / 229.0).sin() + 8.0 * damp[row];
    let sensor =
        |bias: f64| (0..9000).map(|row| (air(row) + bias + 0.4 * random.normal()).min(100.0)).collect();
    assert_no_alarm(&[8.0, 0.0, -3.0].map(sensor), "clipped at different times");
}

#[test]
fn a_prevailing_wind_that_seldom_crosses_north_is_a_direction() {
    let mut random = Random::new(15);
    let mut wind: Vec<f64> = wander(700, 0.95, &mut random).iter().map(|w| 250.0 + 25.0 * w).collect();
    (0..60).for_each(|k| wind[400 + k] = 362.0 - 3.5 * (k as f64 - 30.0).abs());
    let vane = |_| noisy(&wind, 4.0, &mut random).iter().map(|angle| angle.rem_euclid(360.0)).collect();
    let columns: Vec<Vec<f64>> = (0..5).map(vane).collect();
    assert_eq!(failed(&run(&columns).hindsight), 0);
}
