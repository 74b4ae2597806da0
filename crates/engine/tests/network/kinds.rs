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
