//! Faults are found, named and measured, and leave the neighbours alone.

use sensemble_core::Channel;
use std::ops::Range;

use sensemble_engine::network::{Fault, Flag};
use sensemble_learn::Random;

use crate::support::*;

const SPAN: Range<usize> = 900..1100;

fn spoil(column: &mut [f64], kind: Fault, random: &mut Random) {
    let held = column[SPAN.start];
    for (age, value) in column[SPAN].iter_mut().enumerate() {
        *value = match kind {
            Fault::Stuck => held,
            Fault::Offset => *value - 5.0,
            Fault::Gain => 1.8 * *value + 32.0,
            Fault::Drift => *value + 0.05 * age as f64,
            _ => *value + 5.0 * random.normal(),
        };
    }
}

#[test]
fn each_kind_is_named_measured_and_blamed_on_its_channel() {
    for (kind, size) in [
        (Fault::Stuck, None),
        (Fault::Offset, Some(-5.0)),
        (Fault::Gain, Some(1.8)),
        (Fault::Drift, None),
        (Fault::Noise, Some(5.0)),
    ] {
        for seed in 0..6 {
            let (truth, mut columns) = thermometers(5, 1500, seed);
            spoil(&mut columns[2], kind, &mut Random::new(99));
            let run = run(&columns);
            for (checked, slack) in [(&run.hindsight, 4), (&run.causal, 12)] {
                let [episode] = &checked.episodes[..] else {
                    panic!("{kind:?}, seed {seed}: {:?}", checked.episodes)
                };
                let (found, late) = (rows(episode), if kind == Fault::Drift { 80 } else { slack });
                assert_eq!((episode.channel, episode.kind), (2, kind), "seed {seed}");
                assert!(
                    found.start.abs_diff(SPAN.start) <= late && found.end.abs_diff(SPAN.end) <= slack,
                    "{kind:?} {found:?}"
                );
                assert!(size.is_none_or(|size| (episode.size / size - 1.0).abs() < 0.15), "{episode:?}");
                assert!(
                    episode.detected >= episode.start
                        && (kind == Fault::Stuck || episode.witnesses.len() == 4),
                    "{episode:?}"
                );
                assert_eq!(flagged(checked, 2, SPAN.end + 20..1500), 0, "it is trusted again");
                // The faulty sensor neither misleads its neighbours nor its own estimate.
                assert!(error(checked, 0, &truth, 1000..1300) < 0.3, "{kind:?}, seed {seed}");
                assert!(
                    error(checked, 2, &truth, 1000..1100) < if kind == Fault::Drift { 1.5 } else { 0.6 },
                    "{kind:?}, seed {seed}"
                );
            }
            assert!(
                run.hindsight.channels[2].flags[1000..1095].iter().all(|&flag| flag == Flag::Failed),
                "{kind:?}, seed {seed}"
            );
        }
    }
}

#[test]
fn a_spike_is_failed_and_replaced() {
    let (truth, mut columns) = thermometers(4, 600, 1);
    columns[1][400] += 30.0;
    for checked in run(&columns).both() {
        let [episode] = &checked.episodes[..] else { panic!("{:?}", checked.episodes) };
        assert_eq!((episode.channel, episode.kind, rows(episode)), (1, Fault::Spike, 400..401));
        assert!((episode.size - 30.0).abs() < 2.0);
        assert!((checked.channels[1].cleaned(400, columns[1][400]) - truth[400]).abs() < 1.0);
        assert!(error(checked, 0, &truth, 400..402) < 0.6);
    }
}

#[test]
fn sound_sensors_raise_no_alarm() {
    for seed in 0..12 {
        let run = run(&thermometers(1 + seed as usize % 6, 3000, seed).1);
        assert!(
            run.both().iter().all(|checked| checked.episodes.is_empty()),
            "seed {seed}: {:?}",
            run.both().map(|c| &c.episodes)
        );
    }
}

#[test]
fn unrelated_channels_judge_nobody() {
    let mut random = Random::new(2);
    let columns: Vec<_> = (0..24).map(|k| wander(3000, [0.0, 0.9, 0.999][k % 3], &mut random)).collect();
    let run = run(&columns);
    assert_eq!(run.groups(), Vec::<Vec<usize>>::new());
    assert!(
        run.both().iter().all(|checked| checked.episodes.is_empty()),
        "{:?}",
        run.both().map(|c| &c.episodes)
    );
}

#[test]
fn a_proved_shift_stays_a_fault_and_is_replaced_to_the_end() {
    for (change, gain, offset) in [(1000, 1.0, 15.0), (2800, 1.0, 15.0), (1000, 1.8, 32.0), (2800, 1.8, 32.0)]
    {
        let (truth, mut columns) = thermometers(4, 7000, 3);
        columns[0][change..].iter_mut().for_each(|value| *value = gain * *value + offset);
        for (pass, checked) in run(&columns).both().into_iter().enumerate() {
            let case = format!("pass {pass}, change at {change}, gain {gain}: {:?}", checked.episodes);
            let [episode] = &checked.episodes[..] else { panic!("{case}") };
            assert!(
                episode.channel == 0 && rows(episode).start.abs_diff(change) <= 4 && episode.end.is_none(),
                "{case}"
            );
            assert_eq!(episode.kind, if gain == 1.0 { Fault::Offset } else { Fault::Gain }, "{case}");
            assert!(
                failed(checked) > (7000 - change) * 98 / 100 && flagged(checked, 0, 0..change - 2) == 0,
                "{case}"
            );
            assert!(error(checked, 0, &truth, 6000..7000) < 0.5, "{case}");
        }
    }
}

#[test]
fn an_offset_is_faulty_for_its_whole_length_and_the_recovery_is_sound_at_once() {
    // The middle of this record is the border of two windows.
    for (span, offset) in
        [(1000..1900, 5.0), (3850..4200, 5.0), (1500..7000, 8.0), (0..3000, 8.0), (2000..5000, 60.0)]
    {
        let (_, mut columns) = thermometers(4, 8000, 4);
        columns[3][span.clone()].iter_mut().for_each(|value| *value += offset);
        let run = run(&columns);
        assert_eq!(found(&run.hindsight), [(3, Fault::Offset, span.clone())]);
        assert!((run.hindsight.episodes[0].size / offset - 1.0).abs() < 0.05);
        assert!(flagged(&run.causal, 3, span.end..8000) <= 12, "{span:?}: {:?}", run.causal.episodes);
    }
}

#[test]
fn a_slow_drift_that_never_ends_is_found() {
    let (_, mut columns) = thermometers(5, 4000, 5);
    columns[0][3200..].iter_mut().zip(0..).for_each(|(value, age)| *value += 0.012 * f64::from(age));
    let episodes = run(&columns).hindsight.episodes;
    assert!(
        matches!(&episodes[..], [e] if e.kind == Fault::Drift && e.channel == 0 && e.end.is_none()),
        "{episodes:?}"
    );
}

#[test]
fn a_change_of_unit_is_sized_well_enough_to_be_named() {
    for seed in 0..8 {
        let mut random = Random::new(seed);
        let wind: Vec<f64> = wander(1500, 0.9, &mut random).iter().map(|w| 18.0 * (0.4 * w).exp()).collect();
        let mut columns: Vec<Vec<f64>> = (0..5).map(|_| noisy(&wind, 1.0, &mut random)).collect();
        columns[0][SPAN].iter_mut().for_each(|speed| *speed *= 0.621);
        let episodes = run(&columns).hindsight.episodes;
        assert!(
            episodes.iter().any(|e| e.kind == Fault::Gain && (e.size - 0.621).abs() < 0.012),
            "{episodes:?}"
        );
    }
}

#[test]
fn a_fault_goes_on_across_blocks() {
    let (_, mut columns) = thermometers(4, 1010, 5);
    columns[1][900..].iter_mut().for_each(|value| *value += 8.0);
    let (times, mut network) = (hours(1010), network(4));
    let whole = block(&times, &columns);
    network.advance(&whole.rows(0..1000));
    let causal = network.advance(&whole.rows(1000..1010));
    let checked = network.hindsight(&whole.rows(1000..1010), causal);
    assert_eq!(
        checked.episodes.iter().map(|e| (e.channel, rows(e))).collect::<Vec<_>>(),
        [(1, 900..usize::MAX)]
    );
    assert_eq!([0, 1].map(|channel| flagged(&checked, channel, 0..10)), [0, 10]);
}

#[test]
fn two_sensors_disagree_and_neither_is_blamed() {
    for with_copy in [false, true] {
        let (_, mut columns) = thermometers(2, 1500, 6);
        spoil(&mut columns[0], Fault::Offset, &mut Random::new(0));
        // A copy of one of them is no third opinion.
        columns.extend(with_copy.then(|| columns[1].iter().map(|value| 1.8 * value + 32.0).collect()));
        for checked in run(&columns).both() {
            assert!(
                checked.episodes.iter().all(|episode| episode.kind == Fault::Disagreement),
                "{:?}",
                checked.episodes
            );
            assert!(
                [0, 1].iter().all(|&channel| flagged(checked, channel, SPAN) > 160),
                "{:?}",
                checked.episodes
            );
            assert_eq!(failed(checked), 0);
        }
    }
}

#[test]
fn other_quantities_cast_doubt_on_a_reading_but_never_replace_it() {
    let (_, mut columns) = thermometers(4, 1500, 1);
    columns[0][900..960].iter_mut().for_each(|reading| *reading += 12.0);
    let mut gases = network(0);
    for name in ["CO", "NO2", "SO2", "PM10"] {
        gases.add_channel(&Channel::named(name, None), true);
    }
    assert!(run(&columns).both().iter().all(|checked| failed(checked) > 40));
    for checked in run_on(gases, &hours(1500), &columns).both() {
        assert!(flagged(checked, 0, 900..960) > 40 && failed(checked) == 0);
    }
}

#[test]
fn a_moderate_change_against_other_quantities_alone_is_no_fault() {
    let (_, mut columns) = thermometers(4, 1500, 1);
    columns[0][SPAN].iter_mut().for_each(|reading| *reading += 3.7);
    let mut gases = network(0);
    for name in ["CO", "NO2", "SO2", "PM10"] {
        gases.add_channel(&Channel::named(name, None), true);
    }
    assert!(run(&columns).both().iter().all(|checked| flagged(checked, 0, SPAN) > 150));
    assert!(
        run_on(gases, &hours(1500), &columns).both().iter().all(|checked| flagged(checked, 0, SPAN) == 0)
    );
}

#[test]
fn a_shift_that_nobody_can_prove_becomes_the_new_normal() {
    let (_, mut columns) = thermometers(2, 5000, 2);
    columns[0][2000..].iter_mut().for_each(|reading| *reading += 5.0);
    let causal = run(&columns).causal;
    assert!(flagged(&causal, 0, 2000..2500) > 450 && flagged(&causal, 0, 3600..5000) + failed(&causal) == 0);
}

#[test]
fn the_causal_pass_is_quick_to_find_noise_and_to_let_go() {
    for seed in 0..6 {
        let (_, mut columns) = thermometers(5, 1500, seed);
        spoil(&mut columns[0], Fault::Noise, &mut Random::new(99 + seed));
        columns[1][1300..1400].iter_mut().for_each(|reading| *reading += 12.0);
        let causal = run(&columns).causal;
        assert!(
            flagged(&causal, 0, SPAN) > 175 && flagged(&causal, 1, 1400..1500) == 0,
            "seed {seed}: {:?}",
            causal.episodes
        );
    }
}
