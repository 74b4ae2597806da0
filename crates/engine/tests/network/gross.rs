//! Faults that a technician removes at a glance, with or without peers.

use std::ops::Range;

use sensemble_core::Channel;
use sensemble_engine::network::{Checked, Fault, Flag, Mark, Test, gross_errors};
use sensemble_learn::Random;

use crate::support::*;

/// Asserts that a channel's `rows` fail, but for `slack` of them, and that hardly another reading is flagged.
#[track_caller]
fn assert_fails(checked: &Checked, channel: usize, rows: &[Range<usize>], slack: usize) {
    let flags = &checked.channels[channel].flags;
    let is_faulty = |row: &usize| rows.iter().any(|rows| rows.contains(row));
    let missed = (0..flags.len()).filter(is_faulty).filter(|&row| flags[row] != Flag::Failed).count();
    let others =
        (0..flags.len()).filter(|row| !is_faulty(row)).map(|row| flagged(checked, channel, row..row + 1));
    let others: usize = others.sum();
    assert!(
        missed <= slack && others <= slack.max(2),
        "{missed} missed, {others} false: {:?}",
        checked.episodes
    );
}

fn ph(rows: usize, seed: u64) -> Vec<f64> {
    thermometers(1, rows, seed).1[0].iter().map(|value| (750.0 + 4.0 * value).round() / 100.0).collect()
}

fn sunshine(rows: usize, random: &mut Random) -> Vec<f64> {
    let clouds = wander(rows, 0.9, &mut Random::new(6));
    (0..rows)
        .map(|row| (daily(row) * (600.0 + 120.0 * clouds[row] + 40.0 * random.normal())).max(0.0))
        .collect()
}

#[test]
fn an_impossible_value_fails_from_the_first_row_and_for_most_of_the_record() {
    for span in [0..300, 1000..1400, 600..2900] {
        let mut column = ph(3000, 1);
        column[span.clone()].iter_mut().for_each(|value| *value *= 10.0);
        let network = {
            let mut network = network(0);
            network.add_channel(&Channel::named("pH", None), true);
            network
        };
        for checked in run_on(network, &hours(3000), &[column]).both() {
            assert_fails(checked, 0, std::slice::from_ref(&span), 0);
            assert_eq!(found(checked), [(0, Fault::Impossible, span.clone())]);
            assert_eq!(checked.channels[0].tests[span.start], Some(Test::GrossRange));
        }
    }
}

#[test]
fn a_lone_sensor_that_is_dead_frozen_or_pinned_fails_however_long_and_often() {
    let recurring = Vec::from_iter((0..6).map(|k| 400 + 400 * k..520 + 400 * k));
    for spans in [0..500, 900..1000, 700..3000].map(|span| vec![span]).into_iter().chain([recurring]) {
        for value in [None, Some(0.0), Some(7999.0)] {
            let mut column = ph(3000, 2);
            for span in &spans {
                let held = column[span.start];
                column[span.clone()].fill(value.unwrap_or(held));
            }
            let run = run_named(&["pH"], &[column]);
            assert_fails(&run.hindsight, 0, &spans, 0);
            if spans[0].start > 0 {
                assert_fails(&run.causal, 0, &spans, 50 * spans.len());
            }
        }
    }
}

#[test]
fn a_lone_thermometer_is_dead_at_zero_even_where_it_nearly_freezes() {
    let mut column = thermometers(1, 3000, 15).1.remove(0);
    column.iter_mut().for_each(|value| *value -= 2.0);
    let spans = Vec::from_iter((0..5).map(|k| 500 + 500 * k..600 + 500 * k));
    spans.iter().for_each(|span| column[span.clone()].fill(0.0));
    assert_fails(&run_named(&["temp"], &[column]).hindsight, 0, &spans, 0);
}

#[test]
fn a_sonde_out_of_the_water_fails_and_casts_doubt_on_its_station() {
    let (mut random, dry) = (Random::new(3), 800..812);
    let mut columns: Vec<Vec<f64>> = (0..5).map(|seed| ph(1500, seed)).collect();
    columns[0].iter_mut().for_each(|value| *value *= 55.0);
    for column in &mut columns[..3] {
        column[dry.clone()].fill_with(|| 1.0 + random.uniform());
    }
    let run = run_named(&["a.conductance", "a.pH", "a.oxygen", "a.depth", "b.pH"], &columns);
    for checked in run.both() {
        (0..3).for_each(|channel| assert_fails(checked, channel, std::slice::from_ref(&dry), 0));
        let depth = &checked.channels[3];
        assert_eq!((depth.flags[805], depth.tests[805]), (Flag::Suspect, Some(Test::Station)));
        assert_eq!(flagged(checked, 4, 0..1500), 0);
    }
}

#[test]
fn a_sensor_that_only_trembles_is_stuck() {
    let (mut column, mut random) = (thermometers(1, 2000, 4).1.remove(0), Random::new(4));
    let start =
        (900..).find(|&row| (12.0..14.0).contains(&column[row - 1]) && column[row + 400] < 14.0).unwrap();
    column[start..start + 400].fill_with(|| 24.0 + 0.05 * random.normal());
    assert_eq!(found(&run_named(&["temp"], &[column]).hindsight), [(0, Fault::Stuck, start..start + 400)]);
}

#[test]
fn a_lone_sensor_that_turns_noisy_is_suspect() {
    let mut random = Random::new(5);
    let mut column: Vec<f64> =
        (0..3000).map(|row| 15.0 + 8.0 * (row as f64 / 90.0).sin() + 0.05 * random.normal()).collect();
    column[1500..1900].iter_mut().for_each(|value| *value += 1.5 * random.normal());
    for checked in run(&[column]).both() {
        assert!(
            flagged(checked, 0, 1500..1900) > 340 && flagged(checked, 0, 0..1500) == 0,
            "{:?}",
            checked.episodes
        );
        assert!(checked.episodes.iter().any(|episode| episode.kind == Fault::Noise));
    }
}

#[test]
fn a_line_that_a_logger_drew_through_the_nights_fails() {
    let mut column = sunshine(1500, &mut Random::new(1));
    let (from, to) = (column[798], column[920]);
    (798..920).for_each(|row| column[row] = from + (to - from) * (row - 798) as f64 / 122.0);
    column.iter_mut().for_each(|value| *value = (*value * 10.0).round() / 10.0);
    let run = run(&[column]);
    assert_fails(&run.hindsight, 0, std::slice::from_ref(&(799..920)), 2);
    for checked in run.both() {
        assert_eq!(
            checked.episodes.iter().map(|episode| episode.kind).collect::<Vec<_>>(),
            [Fault::Interpolated]
        );
    }
}

#[test]
fn a_lone_pyranometer_that_is_dark_for_weeks_is_dead() {
    for span in [0..1200, 1212..2400, 1812..3000] {
        let mut column = sunshine(3000, &mut Random::new(2));
        column[span.clone()].fill(0.0);
        assert_fails(&run_named(&["solar radiation"], &[column]).hindsight, 0, &[span], 13);
    }
}

#[test]
fn rain_counters_and_directions_are_judged_as_suits_them() {
    let (mut random, rows) = (Random::new(7), 3000);
    let showers = wander(rows, 0.9, &mut random);
    let mut rain: Vec<f64> = showers
        .iter()
        .map(|s| ((s - 1.0).max(0.0) * 30.0 * random.uniform().powi(2)).round() / 5.0)
        .collect();
    let mut total = 5000.0;
    let mut add = |_| {
        total += 1.0 + random.uniform();
        total
    };
    let mut meter: Vec<f64> = (0..rows).map(&mut add).collect();
    let mut vane: Vec<f64> =
        wander(rows, 0.95, &mut random).iter().map(|w| (70.0 * w).rem_euclid(360.0)).collect();
    (rain[2000], rain[2500], meter[2000], vane[2000]) = (1400.0, -300.0, 1e7, 777.0);
    let run = run_named(&["rain (mm)", "meter total", "wind direction"], &[rain, meter, vane]);
    assert_fails(&run.hindsight, 0, &[2000..2001, 2500..2501], 0);
    for checked in run.both() {
        (1..3).for_each(|channel| assert_fails(checked, channel, std::slice::from_ref(&(2000..2001)), 0));
    }
}

#[test]
fn a_network_that_freezes_or_glitches_at_once_is_not_believed() {
    let mut columns = thermometers(5, 1500, 8).1;
    for column in &mut columns {
        column.iter_mut().for_each(|value| *value = value.round());
        let held = column[899];
        column[900..930].fill(held);
        column[600] = 655.35;
    }
    let run = run(&columns);
    (0..5).for_each(|channel| assert_fails(&run.hindsight, channel, &[600..601, 900..930], 4));
    assert!((0..5).all(|channel| flagged(&run.causal, channel, 600..601) == 1
        && flagged(&run.causal, channel, 920..930) == 10));
}

#[test]
fn silence_is_an_episode_and_no_part_of_the_fault_before_it() {
    let mut columns = thermometers(4, 2000, 9).1;
    let held = columns[0][900];
    columns[0][900..1000].fill(held);
    columns[0][1000..1200].fill(NAN);
    columns[1][1900..].fill(NAN);
    // Nights without rows are a habit.
    (0..2000).filter(|row| row % 60 >= 30).for_each(|row| columns[2][row] = NAN);
    let expected =
        [(0, Fault::Stuck, 900..1000), (0, Fault::Silent, 1000..1200), (1, Fault::Silent, 1900..usize::MAX)];
    for checked in run(&columns).both() {
        assert_eq!(Vec::from_iter(found(checked).into_iter().filter(|found| found.2.start > 200)), expected);
    }
}

#[test]
fn a_test_that_is_not_trusted_flags_nothing() {
    let mut column = ph(1000, 10);
    column[500..700].fill(8.1);
    let mut network = network(1);
    network.set_trust(0, Test::FlatLine, 0.0);
    assert!(run(std::slice::from_ref(&column)).both().iter().all(|checked| failed(checked) > 150));
    assert!(run_on(network, &hours(1000), &[column]).both().iter().all(|checked| flagged(
        checked,
        0,
        0..1000
    ) == 0));
}

#[test]
fn marks_on_one_channel_teach_its_tests_and_those_of_its_like() {
    let mut columns = [ph(3000, 12), ph(3000, 13), thermometers(1, 3000, 14).1.remove(0)];
    for (k, column) in columns.iter_mut().enumerate() {
        for start in (200 + 100 * k..2900).step_by(400) {
            let held = column[start];
            column[start..start + 60].fill(held);
        }
    }
    let (times, mut run) = (hours(3000), run_named(&["a.pH", "b.pH", "c.temp"], &columns));
    assert!((0..3).all(|channel| flagged(&run.hindsight, channel, 1500..3000) > 150));
    let whole = block(&times, &columns);
    run.network.teach(&whole, &[Mark { channel: 0, start: 0, end: 1499 * HOUR, is_sound: true }]);
    let taught = run.network.hindsight(&whole, run.causal);
    assert_eq!([0, 1, 2].map(|channel| flagged(&taught, channel, 1500..3000) > 0), [false, false, true]);
}

#[test]
fn gross_errors_are_found_in_raw_readings_but_a_step_at_the_end_is_none() {
    let (channel, mut column) = (Channel::named("temp", None), thermometers(1, 400, 11).1.remove(0));
    column[399] += 15.0;
    assert_eq!(gross_errors(&channel, &column), []);
    (column[0], column[200], column[399]) = (-9999.0, 85.0, 6553.5);
    assert_eq!(gross_errors(&channel, &column), [0..1, 200..201, 399..400]);
}
