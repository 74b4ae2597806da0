//! Fills that could be true, for each kind of channel.

use sensemble_core::{Calendar, Channel, Description};
use sensemble_engine::network::Network;
use sensemble_learn::Random;

use crate::support::*;

/// A run over hourly channels that are typed by their names and readings.
fn run_named(names: &[&str], columns: &[Vec<f64>]) -> Run {
    let mut network = Network::new(CLOCK, 0);
    for (name, readings) in names.iter().zip(columns) {
        network.add_channel(&Channel::infer(Description { name, readings, ..Description::default() }), true);
    }
    run_on(network, &hours(columns[0].len()), columns)
}

#[test]
fn a_direction_is_filled_the_short_way_round_on_any_scale() {
    let turns: Vec<f64> = wander(800, 0.98, &mut Random::new(8)).iter().map(|w| 0.07 * w).collect();
    // Each scale's turn and least value, and whether it has calms and "variable".
    for (turn, least, has_codes) in
        [(360.0, 0.0, false), (360.0, -180.0, false), (36.0, 0.0, false), (360.0, 0.0, true)]
    {
        let step = if has_codes { 10.0 } else { 1.0 };
        let truth: Vec<f64> =
            turns.iter().map(|t| least + (t.rem_euclid(1.0) * turn / step).ceil() * step).collect();
        let mut column = truth.clone();
        for row in (20..790).step_by(7) {
            column[row] = NAN;
            if has_codes && row % 3 < 2 {
                column[row - 1 + 2 * (row % 3)] = [990.0, 0.0][row % 2];
            }
        }
        for name in ["wind direction", "vane"] {
            for checked in run_named(&[name], &[column.clone()]).both() {
                assert_eq!(flagged(checked, 0, 0..800), 0);
                for row in (20..790).step_by(7) {
                    let fill = checked.channels[0].estimates[row];
                    let off = ((fill - truth[row]) / turn + 1.5) % 1.0 - 0.5;
                    assert!(
                        (least..=least + turn).contains(&fill) && off.abs() < 0.09,
                        "{name}, {turn}: {fill} at {row}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_daily_cycle_follows_the_local_clock() {
    // The clocks go forward three hours, and the load follows them.
    let calendar = Calendar { offset: 0, changes: vec![(600 * HOUR, 3 * 3600)] };
    let truth: Vec<f64> =
        (0..900).map(|row| 10.0 + 3.0 * daily(if row < 600 { row } else { row + 3 })).collect();
    let mut column = noisy(&truth, 0.3, &mut Random::new(1));
    column[590..640].fill(NAN);
    let [local, utc] = [calendar, Calendar::default()]
        .map(|calendar| run_on(network(1).local(calendar), &hours(900), &[column.clone()]));
    for (local, utc) in local.both().into_iter().zip(utc.both()) {
        assert!(error(local, 0, &truth, 600..640) < 0.8 * error(utc, 0, &truth, 600..640));
    }
}

/// Sunshine on hourly steps, with clouds that last for hours.
fn sunshine(rows: usize, random: &mut Random) -> Vec<f64> {
    let clouds = wander(rows, 0.9, random);
    (0..rows).map(|row| (900.0 * daily(row + 18)).round().max(0.0) * (0.7 + 0.1 * clouds[row])).collect()
}

#[test]
fn nights_are_dark_whether_or_not_the_logger_writes_them() {
    let truth = sunshine(1500, &mut Random::new(2));
    let is_night = |row: &usize| !(4..=20).contains(&(row % 24));
    let mut written = truth.clone();
    written[1000..1060].fill(NAN);
    let mut unwritten: Vec<f64> = truth.iter().map(|&power| if power > 0.0 { power } else { NAN }).collect();
    unwritten[1020] = NAN;
    for (column, is_written) in [(written, true), (unwritten, false)] {
        for checked in run_named(&["x"], std::slice::from_ref(&column)).both() {
            let fills = &checked.channels[0].estimates;
            for row in (48..1500).filter(is_night).filter(|&row| column[row].is_nan()) {
                assert!(
                    if is_written { fills[row] == 0.0 } else { fills[row].is_nan() },
                    "{} at {row}",
                    fills[row]
                );
            }
            assert!((0.7..1.3).contains(&(fills[1020] / truth[1020])), "noon is {}", fills[1020]);
        }
    }
}

#[test]
fn a_fill_stays_within_the_limits_that_the_name_or_the_readings_show() {
    let wind = wander(1500, 0.95, &mut Random::new(3));
    // Two lack just the extremes, where a straight regression would take them past their limits. One clips.
    let mut columns: Vec<Vec<f64>> = (0..3).map(|seed| noisy(&wind, 0.1, &mut Random::new(seed))).collect();
    let clipped = |value: f64, keeps: bool| if keeps { value } else { NAN };
    let near = |seed| noisy(&wind, 0.1, &mut Random::new(seed));
    columns.push(near(4).iter().map(|w| clipped(1.1 + w, *w > -1.0)).collect());
    columns.push(near(5).iter().map(|w| clipped(89.0 + 10.0 * w, *w < 1.0)).collect());
    columns.push(near(6).iter().enumerate().map(|(row, w)| clipped(w.min(0.5), row % 50 < 45)).collect());
    for checked in run_named(&["a", "b", "c", "speed", "humidity", "d"], &columns).both() {
        let extreme = |channel: usize, pick: fn(f64, f64) -> f64| {
            checked.channels[channel].estimates[750..].iter().copied().fold(NAN, pick)
        };
        assert_eq!([extreme(3, f64::min), extreme(4, f64::max), extreme(5, f64::max)], [0.0, 100.0, 0.5]);
    }
}

#[test]
fn a_code_is_filled_with_its_own_values_and_a_setpoint_is_held() {
    let (_, mut columns) = thermometers(1, 1200, 4);
    let code: Vec<f64> = columns[0]
        .iter()
        .map(|t| [71.0, 61.0, 0.0][usize::from(*t > 12.0) + usize::from(*t > 17.0)])
        .collect();
    let setpoint = (0..1200).map(|row| 18.0 + f64::from(row / 100 % 3) * 1.5).collect();
    columns.extend([code.clone(), code.iter().map(|&code| f64::from(code > 0.0)).collect(), setpoint]);
    let gaps = || (290..1190).filter(|row| row % 100 >= 95 || row % 100 < 3);
    gaps().for_each(|row| columns[1..].iter_mut().for_each(|column| column[row] = NAN));
    for checked in run_named(&["temp", "weather code", "pump", "room setpoint"], &columns).both() {
        let fills = |channel: usize| gaps().map(move |row| checked.channels[channel].estimates[row]);
        assert!(fills(1).all(|fill| fill.is_nan() || [0.0, 61.0, 71.0].contains(&fill)));
        assert!(fills(2).all(|fill| fill.is_nan() || fill == 0.0 || fill == 1.0));
        assert!(2 * fills(1).zip(gaps()).filter(|&(fill, row)| fill == code[row]).count() > gaps().count());
        assert!(fills(3).zip(gaps()).all(|(fill, row)| fill == columns[3][(row - 3) / 100 * 100 + 50]));
    }
}

#[test]
fn a_daily_total_never_falls_or_ramps_across_its_restart() {
    let sun = sunshine(1200, &mut Random::new(5));
    let truth: Vec<f64> = (0..1200).map(|row| sun[row / 24 * 24..=row].iter().sum()).collect();
    let mut column = truth.clone();
    // Within a day, from an evening to a morning, and from a morning to the next afternoon.
    let (within, across) = (490..494, [620..632, 729..759]);
    across.iter().chain([&within]).for_each(|gap| column[gap.clone()].fill(NAN));
    for checked in run_named(&["x"], &[column.clone()]).both() {
        let cleaned: Vec<f64> = (0..1200).map(|row| checked.channels[0].cleaned(row, column[row])).collect();
        assert!(cleaned[480..504].is_sorted(), "{:?}", &cleaned[480..504]);
        for gap in across.clone() {
            assert!(
                gap.clone()
                    .all(|row| cleaned[row].is_nan()
                        || row / 24 == gap.start / 24 && cleaned[row] <= truth[row])
            );
        }
    }
}

#[test]
fn a_gauge_that_is_read_less_often_gets_nothing_between_its_readings() {
    let showers: Vec<f64> =
        wander(1500, 0.97, &mut Random::new(6)).iter().map(|w| (w - 0.5).max(0.0)).collect();
    let sums =
        (0..1500).map(|row| if row % 3 == 2 { showers[row - 2..=row].iter().sum() } else { NAN }).collect();
    let mut gappy = showers.clone();
    (500..1500).step_by(9).for_each(|row| gappy[row] = NAN);
    for checked in run_named(&["a.rain", "b.rain", "c.rain"], &[showers, sums, gappy]).both() {
        assert!((6..1500).filter(|row| row % 3 != 2).all(|row| checked.channels[1].estimates[row].is_nan()));
        assert!((500..1500).step_by(9).all(|row| checked.channels[2].estimates[row] >= 0.0));
    }
}

#[test]
fn no_summer_is_made_from_winter_unless_a_peer_saw_it() {
    let (mut truth, _) = thermometers(0, 4000, 7);
    truth[1500..3000].iter_mut().zip(0..).for_each(|(t, row)| *t += 12.0 * (f64::from(row) / 477.5).sin());
    truth.iter_mut().enumerate().for_each(|(row, t)| *t += 6.0 * daily(row));
    let mut column = noisy(&truth, 0.3, &mut Random::new(70));
    column[1500..3000].fill(NAN);
    for checked in run(&[column.clone()]).both() {
        let fills = &checked.channels[0].estimates;
        assert!(
            fills[1500..1524].iter().all(|fill| fill.is_finite())
                && fills[1700..2800].iter().all(|fill| fill.is_nan())
        );
    }
    let mut eager = network(1);
    eager.fill_all(true);
    for checked in run_on(eager, &hours(4000), &[column.clone()]).both() {
        assert!(checked.channels[0].estimates[1500..3000].iter().all(|fill| fill.is_finite()));
    }
    for checked in run(&[column, truth.clone()]).both() {
        assert!(error(checked, 0, &truth, 1700..2800) < 1.5);
    }
}

#[test]
fn a_slow_coarse_channel_is_filled_about_as_well_as_by_holding_it() {
    for seed in 0..4 {
        let (_, mut columns) = thermometers(3, 1500, seed);
        let noise = wander(1500, 0.0, &mut Random::new(seed + 40));
        let soil: Vec<f64> = (0..1500)
            .map(|row| (90.0 - (row as f64 / 300.0).powi(2) + 0.1 * noise[row]).round() / 10.0)
            .collect();
        columns.push(soil.clone());
        let gaps = || (300..1490).filter(|row| row % 40 >= 34);
        gaps().for_each(|row| columns[3][row] = NAN);
        let held: f64 = gaps().map(|row| (soil[row] - soil[row / 40 * 40 + 33]).abs()).sum();
        let causal = run(&columns).causal;
        let ours: f64 = gaps().map(|row| error(&causal, 3, &soil, row..row + 1)).sum();
        assert!(ours < 1.5 * held, "seed {seed}: {ours} against {held}");
    }
}

#[test]
fn the_self_test_hides_gaps_like_the_real_ones() {
    let (_, sound) = thermometers(4, 3000, 8);
    // The whole network is out for half a day at a time, so no peer can help with a real gap.
    let mut broken = sound.clone();
    (0..3000)
        .filter(|row| row % 101 >= 89)
        .for_each(|row| broken.iter_mut().for_each(|column| column[row] = NAN));
    let [easy, hard] = [sound, broken].map(|columns| {
        let run = run(&columns);
        run.network.self_test(&block(&hours(3000), &columns), &run.hindsight)[0].error
    });
    assert!(hard > 3.0 * easy, "{hard} against {easy}");
}

#[test]
fn a_channel_with_two_values_is_filled_with_them_but_only_while_that_is_its_nature() {
    let schedule: Vec<f64> = (0..5000).map(|row| if daily(row) > 0.0 { 21.5 } else { 17.0 }).collect();
    let smooth =
        (0..5000).map(|row| if row < 2000 { 19.0 + 2.0 * (row as f64 / 40.0).sin() } else { schedule[row] });
    let smooth: Vec<f64> = smooth.collect();
    let mut columns = [schedule, smooth.clone()];
    let gaps = || (300..1900).filter(|row| row % 50 < 5);
    gaps().for_each(|row| columns.iter_mut().for_each(|column| column[row] = NAN));
    let run = run_named(&["a", "b"], &columns);
    for checked in run.both() {
        assert!(gaps().all(|row| [17.0, 21.5].contains(&checked.channels[0].estimates[row])));
    }
    assert!(gaps().all(|row| {
        ![smooth[row / 50 * 50 - 1], smooth[row / 50 * 50 + 5]]
            .contains(&run.hindsight.channels[1].estimates[row])
    }));
}

#[test]
fn the_hours_between_long_steps_are_no_night() {
    for minutes in [90, 180, 360] {
        let (step, mut column) = (minutes * HOUR / 60, wander(1000, 0.98, &mut Random::new(9)));
        (200..1000).step_by(5).for_each(|row| column[row] = NAN);
        let mut network = Network::new(sensemble_core::Clock::Micros { step }, 0);
        network.add_channel(&Channel::named("x", None), true);
        let times: Vec<_> = (0..1000).map(|row| row * step).collect();
        for checked in run_on(network, &times, &[column]).both() {
            assert!((200..1000).step_by(5).all(|row| checked.channels[0].estimates[row].is_finite()));
        }
    }
}
