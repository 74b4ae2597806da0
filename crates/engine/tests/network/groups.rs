//! Groups, conversions and fused values.

use sensemble_core::{Channel, Limits};
use sensemble_engine::network::{Member, Network};
use sensemble_learn::Random;

use crate::support::*;

fn converted(column: &[f64], convert: impl Fn(f64) -> f64) -> Vec<f64> {
    column.iter().map(|&value| convert(value)).collect()
}

fn members(columns: &[Vec<f64>]) -> Vec<Member> {
    let mut groups = run(columns).network.groups();
    assert_eq!(groups.len(), 1, "{groups:?}");
    groups.remove(0).members
}

#[test]
fn known_conversions_are_named_and_copies_marked() {
    let (_, mut columns) = thermometers(4, 800, 1);
    columns[1] = converted(&columns[1], |c| 1.8 * c + 32.0);
    columns[2] = converted(&columns[2], |c| 7.3 * c - 2.0);
    columns.push(converted(&columns[3], |c| ((c + 273.15) * 10.0).round() / 10.0));
    let found: Vec<_> = members(&columns).iter().map(|m| (m.channel, m.conversion, m.copy_of)).collect();
    assert_eq!(
        found,
        [
            (0, None, None),
            (1, Some("°F to °C"), None),
            (2, None, None),
            (3, None, None),
            (4, Some("K to °C"), Some(3))
        ]
    );

    let (_, mut speeds) = thermometers(2, 800, 2);
    speeds[1] = converted(&speeds[1], |mph| 1.609344 * mph);
    assert_eq!(members(&speeds)[1].conversion, Some("km/h to mph"));
}

#[test]
fn gains_are_unbiased_by_noise_on_both_sides_and_unmoved_by_outliers() {
    for count in [2, 3] {
        let mut bias = 0.0;
        for seed in 0..8 {
            let mut random = Random::new(seed);
            let truth = weather(2000, &mut random);
            let mut columns: Vec<_> =
                [0.5, 2.0, 1.0][..count].iter().map(|&noise| noisy(&truth, noise, &mut random)).collect();
            columns[1] = converted(&columns[1], |c| -3.0 * c);
            (0..60).for_each(|_| columns[random.below(count)][random.below(2000)] = 500.0);
            let members = members(&columns);
            let gain = |channel: usize| members.iter().find(|member| member.channel == channel).unwrap().gain;
            bias += (-3.0 * gain(1) / gain(0) - 1.0) / 8.0;
        }
        // Least squares would be 20% too low.
        assert!(bias.abs() < 0.02, "{bias} with {count} sensors");
    }
}

#[test]
fn a_conversion_bends_only_where_the_data_demand_it() {
    let (_, mut columns) = thermometers(4, 1500, 3);
    let thermistor = |c: f64| 10.0 * (c / 12.0).exp();
    columns[3] = converted(&columns[3], thermistor);
    let members = members(&columns);
    assert!(members[..3].iter().all(|member| member.curve.is_none()), "{members:?}");
    let curve = members[3].curve.unwrap();
    for c in [9.0, 15.0, 22.0] {
        assert!((curve.iter().rev().fold(0.0, |sum, k| sum * thermistor(c) + k) - c).abs() < 0.3);
    }
}

#[test]
fn a_shared_daily_cycle_makes_no_group() {
    let office = |row: usize| f64::from((8..18).contains(&(row % 24)));
    for (rows, memory) in [(200, 0.0), (200, 0.9), (1500, 0.0), (1500, 0.98), (5000, 0.9)] {
        for cycle in [daily, office] {
            let mut random = Random::new(rows as u64);
            let mut channel = |_| {
                wander(rows, memory, &mut random)
                    .iter()
                    .zip(0..)
                    .map(|(w, row)| 8.0 * cycle(row) + w)
                    .collect()
            };
            let columns: Vec<Vec<f64>> = (0..30).map(&mut channel).collect();
            assert_eq!(run(&columns).groups(), Vec::<Vec<usize>>::new(), "{rows} rows, memory {memory}");
        }
    }
}

#[test]
fn slow_strangers_are_not_grouped_however_long_they_are_watched() {
    let mut random = Random::new(18);
    let columns: Vec<_> = (0..24).map(|k| wander(14_000, [0.99, 0.9999][k % 2], &mut random)).collect();
    assert_eq!(run(&columns).groups(), Vec::<Vec<usize>>::new());
}

#[test]
fn related_quantities_keep_their_own_groups() {
    let mut random = Random::new(4);
    let (heat, other) = (weather(2000, &mut random), weather(2000, &mut random));
    let damp: Vec<f64> = heat.iter().zip(&other).map(|(a, b)| a + 0.8 * b).collect();
    let columns: Vec<_> = (0..8).map(|k| noisy([&heat, &damp][k % 2], 0.4, &mut random)).collect();
    assert_eq!(run(&columns).groups(), [[0, 2, 4, 6], [1, 3, 5, 7]]);

    let mut network = Network::new(CLOCK, 0);
    network.add_channel(&Channel::named("temperature", Some("°C")), true);
    network.add_channel(&Channel::named("humidity", Some("%")), true);
    let mirrored = [columns[0].clone(), converted(&columns[2], |c| 100.0 - 3.0 * c)];
    assert!(run_on(network, &hours(2000), &mirrored).groups().is_empty());
}

#[test]
fn a_sensor_that_is_moved_changes_groups() {
    let (mut columns, elsewhere) = (thermometers(4, 7000, 5).1, thermometers(4, 7000, 6).1);
    columns[3][3000..].copy_from_slice(&elsewhere[3][3000..]);
    columns.extend_from_slice(&elsewhere[..3]);
    assert_eq!(run(&columns).groups(), [vec![0, 1, 2], vec![3, 4, 5, 6]]);
}

#[test]
fn groups_are_found_among_thousands_of_channels() {
    let mut random = Random::new(7);
    let truths: Vec<_> = (0..700).map(|k| wander(200, [0.0, 0.8][k % 2], &mut random)).collect();
    let columns: Vec<_> = (0..2100).map(|channel| noisy(&truths[channel % 700], 0.25, &mut random)).collect();
    let right = run(&columns).groups().iter().filter(|g| g[..] == [g[0], g[0] + 700, g[0] + 1400]).count();
    assert!(right >= 693, "{right} of 700");
}

#[test]
fn fusion_weights_by_noise_and_does_not_jump() {
    let mut random = Random::new(8);
    let truth = weather(3000, &mut random);
    let mut columns: Vec<_> =
        [0.3, 0.3, 0.6, 1.2].iter().map(|&noise| noisy(&truth, noise, &mut random)).collect();
    columns[1] = converted(&columns[1], |c| 1.8 * (c + 2.0) + 32.0);
    columns[0][2000..2300].fill(NAN);
    columns.iter_mut().for_each(|column| column[2800] = NAN);
    for checked in run(&columns).both() {
        let [fused] = &checked.fused[..] else { panic!("{} fused series", checked.fused.len()) };
        assert_eq!(fused.members, [0, 1, 2, 3]);
        assert!(
            fused.weights.iter().zip([0.43, 0.43, 0.11, 0.03]).all(|(w, ideal)| (w - ideal).abs() < 0.15),
            "{:?}",
            fused.weights
        );
        let errors =
            |rows: std::ops::Range<usize>| rows.map(|row| fused.values[row] - truth[row]).collect::<Vec<_>>();
        // The best single sensor is 0.24 off.
        assert!(errors(500..2000).iter().map(|e| e.abs()).sum::<f64>() / 1500.0 < 0.19);
        assert!((errors(2000..2300).iter().sum::<f64>() / 300.0).abs() < 0.08);
        assert!(fused.values[2800].is_nan());
    }
}

#[test]
fn slow_quantities_are_grouped_from_a_short_record() {
    let mut random = Random::new(9);
    let truths: Vec<_> = (0..40).map(|_| wander(180, 0.95, &mut random)).collect();
    let columns: Vec<_> = (0..160).map(|channel| noisy(&truths[channel % 40], 0.25, &mut random)).collect();
    let groups = run(&columns).groups();
    assert!(
        groups.iter().filter(|g| g.len() == 4 && g.iter().all(|channel| channel % 40 == g[0])).count() >= 38
    );
}

#[test]
fn names_keep_apart_quantities_that_move_as_one() {
    let (_, columns) = thermometers(4, 800, 1);
    let mut named = network(0);
    for name in ["CO(GT)", "NO2(GT)", "S1(CO)", "no2_cell"] {
        named.add_channel(&Channel::named(name, None), true);
    }
    assert_eq!(run(&columns).groups(), [[0, 1, 2, 3]]);
    assert_eq!(run_on(named, &hours(800), &columns).groups(), [[0, 2], [1, 3]]);
}

#[test]
fn random_walks_are_grouped_by_their_sensors_and_not_by_chance() {
    let mut random = Random::new(10);
    let walks: Vec<_> = (0..98).map(|_| wander(180, 0.9999, &mut random)).collect();
    let sensor = |channel: usize| {
        let walk = &walks[channel % 98];
        let range =
            walk.iter().copied().fold(f64::MIN, f64::max) - walk.iter().copied().fold(f64::MAX, f64::min);
        noisy(walk, range * (0.01 + 0.09 * random.uniform()), &mut random)
    };
    let columns: Vec<_> = (0..392).map(sensor).collect();
    let groups = run(&columns).groups();
    let complete = groups.iter().filter(|g| g.len() == 4 && g.iter().all(|channel| channel % 98 == g[0]));
    assert!(complete.count() >= 93, "{groups:?}");
    assert_eq!(run(&columns[..98]).groups(), Vec::<Vec<usize>>::new());
}

#[test]
fn effects_and_switches_stay_out_of_a_group() {
    let (truth, mut columns) = thermometers(4, 2000, 11);
    let mut random = Random::new(12);
    for (gain, own) in [(-1.0, 1.5), (1.0, 5.0)] {
        columns.push(
            truth.iter().zip(wander(2000, 0.9, &mut random)).map(|(t, w)| gain * t + own * w).collect(),
        );
    }
    columns.push(converted(&truth, |celsius| f64::from(celsius > 15.0)));
    assert_eq!(run(&columns).groups(), [[0, 1, 2, 3]]);
}

#[test]
fn one_column_in_two_units_is_one_group() {
    let mut random = Random::new(13);
    let truth = weather(1000, &mut random);
    let columns: Vec<_> = (0..6).map(|_| noisy(&truth, 1.0, &mut random)).collect();
    let mut named = network(0);
    for (station, unit) in ["µg/m³", "ppb"].repeat(3).into_iter().enumerate() {
        named.add_channel(&Channel::named(&format!("s{station}.ozone ({unit})"), Some(unit)), true);
    }
    assert_eq!(run_on(named, &hours(1000), &columns).groups(), [[0, 1, 2, 3, 4, 5]]);
}

fn named(names: &[&str], columns: &[Vec<f64>]) -> Run {
    let mut network = network(0);
    names.iter().for_each(|name| _ = network.add_channel(&Channel::named(name, None), true));
    run_on(network, &hours(columns[0].len()), columns)
}

#[test]
fn a_fault_does_not_split_a_group() {
    let (mut columns, mut random) = (thermometers(5, 9000, 14).1, Random::new(14));
    columns[0][5500..].fill(0.0);
    columns[1][6000..].fill(NAN);
    columns[2] = converted(&columns[2], |c| 1.8 * c + 32.0);
    columns[2][6800..].iter_mut().for_each(|value| *value = 59.0 + 7.0 * random.normal());
    let members = members(&columns);
    assert_eq!(members.len(), 5, "{members:?}");
    let gain = |channel: usize| members.iter().find(|member| member.channel == channel).unwrap().gain;
    assert!((gain(0) / gain(4) - 1.0).abs() < 0.05 && (gain(1) / gain(2) - 1.8).abs() < 0.1, "{members:?}");
}

#[test]
fn stations_that_close_one_after_another_stay_one_group() {
    let mut columns = thermometers(5, 12_000, 21).1;
    columns[..2].iter_mut().for_each(|column| column[9000..].fill(NAN));
    columns[2..].iter_mut().for_each(|column| column[4000..9000].fill(NAN));
    assert_eq!(run(&columns).groups(), [[0, 1, 2, 3, 4]]);
}

#[test]
fn a_shared_season_holds_a_group_together_whatever_the_daily_cycles() {
    for seed in 0..3 {
        let mut random = Random::new(seed);
        let weather = wander(3000, 0.99, &mut random);
        let mut site = |site: usize| {
            let own = wander(3000, 0.96, &mut random);
            let shared = |row: usize| row as f64 / 200.0 + 0.4 * weather[row];
            (0..3000).map(|row| shared(row) + (1 + site) as f64 * daily(row + 3 * site) + own[row]).collect()
        };
        let mut columns: Vec<Vec<f64>> = (0..5).map(&mut site).collect();
        columns.push(converted(&wander(3000, 0.8, &mut random), |own| 20.0 + own));
        let names = ["a.temp", "b.temp", "c.temp", "d.temp", "e.temp", "hut.temp"];
        assert_eq!(named(&names, &columns).groups(), [[0, 1, 2, 3, 4]], "seed {seed}");
    }
}

#[test]
fn nameless_rooms_are_grouped_by_quantity_and_not_by_room() {
    for seed in 0..3 {
        let mut random = Random::new(seed);
        let (heat, damp) = (wander(5000, 0.99, &mut random), wander(5000, 0.98, &mut random));
        let mut columns: Vec<Vec<f64>> = Vec::new();
        for room in 0..6 {
            // Those who use a room warm it and moisten it, some rooms far more than others.
            let (usage, share) = (wander(5000, 0.9, &mut random), 0.3 + 0.12 * f64::from(room));
            for (house, own) in [&heat, &damp].map(|house| (house, wander(5000, 0.97, &mut random))) {
                columns
                    .push((0..5000).map(|row| house[row] + share * (usage[row] + 0.5 * own[row])).collect());
            }
        }
        assert_eq!(run(&columns).groups(), [[0, 2, 4, 6, 8, 10], [1, 3, 5, 7, 9, 11]], "seed {seed}");
    }
}

#[test]
fn different_units_never_join_even_through_a_channel_that_has_none() {
    let (_, columns) = thermometers(5, 800, 15);
    let names = ["valve (%)", "stripper (°C)", "steam (kg/h)", "feed (t/h)", "stirrer (rpm)"];
    assert_eq!(named(&names, &columns).groups(), [[2, 3]]);
    let groups = named(&["valve (%)", "stripper (°C)", "x", "y"], &columns[..4]).groups();
    assert!(!groups.is_empty() && groups.iter().all(|group| !group.starts_with(&[0, 1])), "{groups:?}");
}

#[test]
fn rain_gauges_are_a_group_but_are_not_fused() {
    let mut random = Random::new(16);
    let showers = converted(&wander(2000, 0.7, &mut random), |cloud| (cloud - 1.0).max(0.0));
    let mut gauge = |_| showers.iter().map(|rain| rain * (1.0 + 0.1 * random.normal())).collect();
    let columns: Vec<Vec<f64>> = (0..4).map(&mut gauge).collect();
    for run in [run(&columns), named(&["a.rain", "b.rain", "c.rain", "d.rain"], &columns)] {
        assert_eq!(run.groups(), [[0, 1, 2, 3]]);
        assert!(run.hindsight.fused.is_empty());
        // Without a name, it takes a few dry days to tell.
        assert!(run.causal.fused.iter().all(|fused| fused.values[300..].iter().all(|value| value.is_nan())));
    }
}

#[test]
fn a_fused_value_keeps_to_its_limits_and_rests_where_its_members_do() {
    let (mut random, mut network) = (Random::new(17), network(0));
    let clouds = wander(2000, 0.9, &mut random);
    let mut sensor = |number: usize| {
        let sun = |row: usize| 60.0 * daily(row) * (1.0 + 0.3 * clouds[row]).max(0.1) - 1.0;
        let mut reading = |sun: f64| sun * (1.0 + 0.03 * number as f64) + number as f64 + random.normal();
        (0..2000).map(sun).map(|sun| if sun > 0.0 { reading(sun).clamp(0.0, 70.0) } else { 0.0 }).collect()
    };
    let columns: Vec<Vec<f64>> = (0..4).map(&mut sensor).collect();
    let typed = Channel { limits: Limits { min: None, max: Some(70.0) }, ..Channel::named("", None) };
    (0..4).for_each(|_| _ = network.add_channel(&typed, true));
    for checked in run_on(network, &hours(2000), &columns).both() {
        for (row, value) in checked.fused[0].values.iter().enumerate().skip(500) {
            assert!((0.0..=70.0).contains(value) && (daily(row) > 0.0 || *value == 0.0), "{value} at {row}");
        }
    }
}

#[test]
fn declared_groups_hold_whatever_the_data_say() {
    let (mut columns, mut network) = (thermometers(4, 800, 19).1, network(0));
    columns.extend([weather(800, &mut Random::new(20)), vec![NAN; 800]]);
    for group in ["in", "in", "out", "out", "in", "out"] {
        network.add_channel(&Channel { group: Some(group.into()), ..Channel::named("", None) }, true);
    }
    let run = run_on(network, &hours(800), &columns);
    assert_eq!(run.groups(), [[0, 1, 4], [2, 3, 5]]);
    assert_eq!(Vec::from_iter(run.hindsight.fused.iter().map(|fused| &fused.members[..])), [[0, 1], [2, 3]]);
}
