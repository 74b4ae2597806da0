//! What holds for any data: causality, repeatability, bounded memory, and no panic.

use sensemble_core::Channel;
use sensemble_engine::{
    Clock, Settings,
    network::{Checked, Flag, Network},
};
use sensemble_learn::Random;

use crate::support::*;

/// Two groups with copies, late channels, outages, faults and wild values, on times that jump.
fn eventful(rows: usize, seed: u64) -> (Vec<i64>, Vec<Vec<f64>>) {
    let (mut random, mut columns) = (Random::new(seed), thermometers(5, rows, seed).1);
    columns.extend(thermometers(3, rows, seed + 100).1);
    columns.push(columns[0].iter().map(|value| 2.0 * value).collect());
    columns[6][..random.below(rows / 2 + 1)].fill(NAN);
    for _ in 0..rows / 60 {
        let (channel, start) = (random.below(9), random.below(rows));
        let (kind, length) = (random.below(6), [1, 2, 30, 700][random.below(10) / 3]);
        for value in columns[channel][start..].iter_mut().take(length) {
            *value = [NAN, NAN, *value + 9.0, 12.0, -1e300, f64::INFINITY][kind];
        }
    }
    let mut time = 0;
    let mut tick = |_| {
        time += HOUR * if random.below(300) == 0 { 1 + random.below(90) as i64 } else { 1 };
        time
    };
    ((0..rows).map(&mut tick).collect(), columns)
}

/// Everything said about one channel, row by row, as bits.
fn said(checked: &Checked, channel: usize) -> Vec<(Flag, [u64; 3])> {
    let bits = |value: f64| if value.is_nan() { 0 } else { value.to_bits() };
    let c = &checked.channels[channel];
    (0..c.flags.len())
        .map(|row| (c.flags[row], [c.estimates[row], c.below[row].into(), c.above[row].into()].map(bits)))
        .collect()
}

#[test]
fn cuts_and_restarts_change_nothing() {
    for seed in 0..4 {
        let (times, columns) = eventful(2600, seed);
        let (whole, mut random) = (block(&times, &columns), Random::new(seed));
        let (mut unbroken, mut broken) = (network(9), network(9));
        let expected = unbroken.advance(&whole);
        let (mut start, mut rows, mut episodes) = (0, vec![Vec::new(); 9], Vec::new());
        while start < times.len() {
            let end = times.len().min(start + [0, 1, 1, 7, 400][random.below(5)]);
            let part = broken.advance(&whole.rows(start..end));
            (0..9).for_each(|channel| rows[channel].extend(said(&part, channel)));
            for (fused, row) in part.fused.iter().flat_map(|fused| (start..end).map(move |row| (fused, row)))
            {
                let same = expected.fused.iter().find(|other| other.members[0] == fused.members[0]).unwrap();
                assert_eq!(format!("{}", fused.values[row - start]), format!("{}", same.values[row]));
            }
            episodes.extend(part.episodes);
            let mut saved = Vec::new();
            ciborium::into_writer(&broken, &mut saved).unwrap();
            (broken, start) = (ciborium::from_reader(&saved[..]).unwrap(), end);
        }
        assert!((0..9).all(|channel| rows[channel] == said(&expected, channel)), "seed {seed}");
        assert!(episodes == expected.episodes && episodes.len() > 3, "seed {seed}");
        assert_eq!(broken.groups(), unbroken.groups());
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let (times, columns) = eventful(6000, 5);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let run = pool.install(|| run_on(network(9), &times, &columns));
        run.both().map(|checked| {
            ((0..9).map(|channel| said(checked, channel)).collect::<Vec<_>>(), checked.episodes.clone())
        })
    });
    assert!(one == three);
}

#[test]
fn a_target_bears_on_no_other_channel() {
    for seed in 0..4 {
        let (times, mut columns) = eventful(2600, seed);
        let others = |columns: &[Vec<f64>]| {
            let mut network = Network::new(CLOCK, 0);
            (0..9).for_each(|channel| _ = network.add_channel(&Channel::named("", None), channel != 1));
            run_on(network, &times, columns).both().map(|checked| {
                let rows: Vec<_> =
                    (0..9).filter(|&channel| channel != 1).map(|channel| said(checked, channel)).collect();
                let episodes: Vec<_> =
                    checked.episodes.iter().filter(|episode| episode.channel != 1).collect();
                (rows, format!("{episodes:?} {:?}", checked.fused))
            })
        };
        let before = others(&columns);
        columns[1] = columns[6].iter().map(|value| value + 1.0).collect();
        assert!(others(&columns) == before, "seed {seed}");
    }
}

#[test]
fn any_readings_give_finite_answers() {
    for (seed, rows) in (0..40).zip([1, 2, 3, 9, 17, 50, 300, 1200].into_iter().cycle()) {
        let ((times, mut columns), mut random) = (eventful(rows, seed), Random::new(seed));
        for value in &mut columns[random.below(9)] {
            *value = [0.0, 1.0, f64::MAX, f64::MIN, 5e-324, NAN][random.below(1 + seed as usize % 6)];
        }
        let mut network = Network::new([CLOCK, Clock::Rows][seed as usize % 3 / 2], seed);
        (0..9).for_each(|_| _ = network.add_channel(&Channel::named("", None), true));
        let times = if seed % 3 == 2 { (0..rows as i64).collect() } else { times };
        let run = run_on(network, &times, &columns);
        run.network.self_test(&block(&times, &columns), &run.hindsight);
        assert!(
            run.network
                .groups()
                .iter()
                .flat_map(|group| &group.members)
                .all(|m| (m.gain + m.offset).is_finite()),
            "seed {seed}"
        );
        for (checked, column) in run.both().iter().flat_map(|checked| checked.channels.iter().zip(&columns)) {
            for (row, reading) in column.iter().enumerate() {
                assert_eq!(checked.flags[row] == Flag::Missing, !reading.is_finite(), "seed {seed}");
                let (estimate, reach) = (checked.estimates[row], [checked.below[row], checked.above[row]]);
                assert!(
                    estimate.is_nan()
                        || (estimate.is_finite() && reach.iter().all(|r| (0.0..=f32::MAX).contains(r))),
                    "seed {seed}: {estimate} {reach:?}"
                );
            }
        }
    }
}

#[test]
fn a_channel_can_be_added_at_any_time() {
    let ((truth, columns), times, mut network) = (thermometers(4, 1500, 6), hours(1500), network(3));
    network.advance(&block(&times, &columns[..3]).rows(0..1000));
    assert_eq!(network.add_channel(&Channel::named("late", None), true), 3);
    let causal = network.advance(&block(&times, &columns).rows(1000..1500));
    assert!(error(&causal, 3, &truth[1000..], 150..500) < 0.3);
    assert_eq!(network.groups()[0].members.len(), 4);
}

#[test]
fn memory_stays_flat_over_two_million_rows() {
    let ((_, columns), mut network) = (thermometers(3, 50_000, 7), network(3));
    let footprints = (0..42).map(|lap| {
        let times: Vec<i64> = hours(50_000).iter().map(|time| time + lap * 50_000 * HOUR).collect();
        assert_eq!(failed(&network.advance(&block(&times, &columns))), 0);
        network.footprint()
    });
    assert!(footprints.max() < Some(100_000));
}

#[test]
fn a_small_memory_shortens_the_past_and_holds_even_when_half_the_sensors_stick() {
    let (truth, mut columns) = thermometers(40, 6000, 8);
    columns[20..].iter_mut().for_each(|column| column[3000..].fill(15.2));
    // What each of 10,000 channels has by default, and then less than half of that.
    for each in [Settings::MEMORY / 10_000, 11_000] {
        let (times, mut whole) = (hours(6000), network(40).within(40 * each));
        let mut stepped = whole.clone();
        let expected = whole.advance(&block(&times, &columns));
        for row in 0..6000 {
            let checked = stepped.advance(&block(&times, &columns).rows(row..row + 1));
            assert_eq!(
                checked.channels[0].estimates[0].to_bits(),
                expected.channels[0].estimates[row].to_bits()
            );
            assert!(stepped.footprint() <= 40 * each, "{} bytes each at {row}", stepped.footprint() / 40);
        }
        assert!(error(&expected, 0, &truth, 500..6000) < 0.15);
    }
}

#[test]
fn channels_that_join_later_make_room_for_themselves() {
    let ((_, columns), mut network) = (thermometers(3, 2500, 9), network(3).within(1_200_000));
    network.advance(&block(&hours(2500), &columns));
    for _ in 3..100 {
        network.add_channel(&Channel::named("", None), true);
        assert!(network.footprint() <= 1_200_000);
    }
}
