//! Fills, their intervals and the self-test.

use sensemble_learn::Random;

use crate::support::*;

#[test]
fn fills_are_close_and_intervals_hold_nine_in_ten() {
    let (mut random, (truth, mut columns)) = (Random::new(1), thermometers(6, 4000, 1));
    // Each place has weather of its own on top.
    for column in &mut columns {
        column
            .iter_mut()
            .zip(wander(4000, 0.8, &mut random))
            .for_each(|(value, local)| *value += 0.5 * local);
    }
    let (read, mut hidden) = (columns.clone(), Vec::new());
    for _ in 0..240 {
        let (channel, start) = (random.below(6), 400 + random.below(truth.len() - 450));
        let gap = start..start + [1, 1, 5, 40][random.below(4)];
        columns[channel][gap.clone()].fill(NAN);
        hidden.extend(gap.map(|row| (channel, row)));
    }
    let errors = run(&columns).both().map(|checked| {
        let (mut error, mut inside) = (0.0, 0.0);
        for &(channel, row) in &hidden {
            let filled = &checked.channels[channel];
            let miss = read[channel][row] - filled.estimates[row];
            error += miss.abs() / hidden.len() as f64;
            inside += f64::from((-filled.below[row]..=filled.above[row]).contains(&(miss as f32)))
                / hidden.len() as f64;
        }
        assert!((0.85..0.95).contains(&inside), "{inside}");
        error
    });
    // Knowing the common weather exactly would leave 0.47.
    assert!(errors[0] < errors[1] && errors[1] < 0.58, "{errors:?}");
}

#[test]
fn there_is_no_fill_without_skill() {
    let mut random = Random::new(2);
    let mut columns = vec![wander(2000, 0.0, &mut random), wander(2000, 0.9, &mut random)];
    columns.iter_mut().for_each(|column| column[1000..1200].fill(NAN));
    for checked in run(&columns).both() {
        assert!(checked.channels[0].estimates[1000..1200].iter().all(|fill| fill.is_nan()));
        assert!(
            checked.channels[1].estimates[1000].is_finite() && checked.channels[1].estimates[1100].is_nan()
        );
    }
}

#[test]
fn a_short_cycle_is_not_taken_for_a_steady_level() {
    let sawtooth = (0..500).map(|row| if row < 400 { NAN } else { f64::from(row % 5) }).collect();
    for checked in run(&[sawtooth]).both() {
        assert!(checked.channels[0].estimates[..380].iter().all(|fill| fill.is_nan()));
    }
}

#[test]
fn intervals_widen_when_the_whole_network_is_out() {
    let (_, mut columns) = thermometers(4, 1500, 3);
    columns[0][900..906].fill(NAN);
    columns.iter_mut().for_each(|column| column[1200..1206].fill(NAN));
    for checked in run(&columns).both() {
        assert!(checked.channels[0].above[1203] > 2.0 * checked.channels[0].above[903]);
    }
}

#[test]
fn a_jump_in_time_is_a_gap() {
    let (_, mut columns) = thermometers(3, 1000, 4);
    columns[0][600..604].fill(NAN);
    let mut blanked = columns.clone();
    blanked.iter_mut().for_each(|column| column[580..600].fill(NAN));
    let mut times = hours(1000);
    times.drain(580..600);
    columns.iter_mut().for_each(|column| _ = column.drain(580..600));
    for (jumped, blanked) in run_on(network(3), &times, &columns).both().into_iter().zip(run(&blanked).both())
    {
        assert_eq!(jumped.channels[0].estimates[580..], blanked.channels[0].estimates[600..]);
    }
}

#[test]
fn a_counter_never_runs_backwards_and_a_skewed_channel_never_below_zero() {
    let mut random = Random::new(5);
    let mut total = 1e9;
    let mut count = |_| {
        total += 10.0 * random.uniform();
        total
    };
    let counter: Vec<f64> = (0..1000).map(&mut count).collect();
    let dust = wander(1000, 0.95, &mut random).iter().map(|w| (1.2 * w).exp()).collect();
    let mut columns = vec![counter.clone(), dust];
    columns.iter_mut().for_each(|column| column[700..720].fill(NAN));
    for checked in run(&columns).both() {
        assert!(
            checked.channels[0].estimates[700..720].is_sorted()
                && (counter[699]..counter[720]).contains(&checked.channels[0].estimates[719])
        );
        let dust = &checked.channels[1];
        assert!(
            (100..1000).all(|row| dust.estimates[row].is_nan()
                || dust.estimates[row] - f64::from(dust.below[row]) > -1e-4)
        );
    }
}

#[test]
fn a_copy_is_filled_from_its_original() {
    let (_, mut columns) = thermometers(3, 900, 6);
    let fahrenheit: Vec<f64> = columns[0].iter().map(|value| 1.8 * value + 32.0).collect();
    columns.push(fahrenheit.clone());
    columns[3][700..760].fill(NAN);
    assert!(run(&columns).both().iter().all(|checked| error(checked, 3, &fahrenheit, 700..760) < 0.02));
}

#[test]
fn the_self_test_beats_interpolation_only_where_it_can() {
    let (_, mut columns) = thermometers(4, 2000, 7);
    columns.push(wander(2000, 0.999, &mut Random::new(70)));
    let run = run(&columns);
    let tests = run.network.self_test(&block(&hours(2000), &columns), &run.hindsight);
    assert_eq!(tests.len(), 5);
    for test in tests {
        let expected = if test.channel < 4 { 0.05..0.4 } else { 0.85..1.15 };
        assert!(expected.contains(&(test.error / test.interpolation_error)) && test.hidden > 80, "{test:?}");
        assert!(test.coverage > 0.75, "{test:?}");
    }
}

#[test]
fn a_noisy_witness_does_not_spoil_a_smooth_channel() {
    let mut random = Random::new(8);
    let mut level = 0.0;
    let mut drift = |speed: &f64| {
        level = 0.995 * level + speed;
        level
    };
    let smooth: Vec<f64> = wander(3000, 0.98, &mut random).iter().map(&mut drift).collect();
    let mut columns =
        vec![smooth.clone(), noisy(&smooth, 15.0, &mut random), noisy(&smooth, 15.0, &mut random)];
    let hidden = (1000..2990).step_by(13);
    hidden.clone().for_each(|row| columns[0][row] = NAN);
    let line: f64 =
        hidden.clone().map(|row| (smooth[row - 1].midpoint(smooth[row + 1]) - smooth[row]).abs()).sum();
    let held: f64 = hidden.clone().map(|row| (smooth[row - 1] - smooth[row]).abs()).sum();
    for (checked, naive) in run(&columns).both().into_iter().zip([line, held]) {
        let ours: f64 = hidden.clone().map(|row| error(checked, 0, &smooth, row..row + 1)).sum();
        assert!(ours < 1.25 * naive, "{ours} against {naive}");
    }
}

#[test]
fn a_channel_that_saturates_is_filled_along_its_curve() {
    let (truth, mut columns) = thermometers(4, 3000, 9);
    let curved: Vec<f64> = truth.iter().map(|celsius| ((celsius - 15.0) / 4.0).tanh()).collect();
    columns[0] = noisy(&curved, 0.01, &mut Random::new(90));
    columns[0][1000..1400].fill(NAN);
    // The best straight line is 0.13 off.
    assert!(error(&run(&columns).hindsight, 0, &curved, 1000..1400) < 0.08);
}

#[test]
fn the_few_that_survive_an_outage_fill_the_rest() {
    for seed in 0..4 {
        let (truth, mut columns) = thermometers(30, 1500, seed);
        columns[2..].iter_mut().for_each(|column| column[1000..1100].fill(NAN));
        for checked in run(&columns).both() {
            let mut errors: Vec<f64> =
                (2..30).map(|channel| error(checked, channel, &truth, 1000..1100)).collect();
            errors.retain(|&error| error < 0.6);
            assert!(errors.len() >= 22, "seed {seed}: {errors:?}");
            assert!(is_faultless(checked), "seed {seed}: {:?}", checked.episodes);
        }
    }
}

#[test]
fn a_lone_channels_intervals_hold_whether_it_is_smooth_or_cycles() {
    let smooth = |seed: u64| {
        let mut level = 0.0;
        let drift = |speed: f64| {
            level = 0.99 * level + speed;
            level
        };
        wander(2000, 0.95, &mut Random::new(seed)).into_iter().map(drift).collect()
    };
    let fridge =
        (0..2000).map(|row| (35.0 + 60.0 * (1.16 * f64::from(row)).sin()).clamp(0.0, 70.0)).collect();
    let coverage = |column: Vec<f64>| {
        let columns = [column];
        let run = run(&columns);
        run.network.self_test(&block(&hours(2000), &columns), &run.hindsight)[0].coverage
    };
    // One self-test has only a few outages, and each is held or missed as a whole.
    let held = [(0..12).map(smooth).map(coverage).sum::<f64>() / 12.0, coverage(fridge)];
    assert!(held.iter().all(|&share| share > 0.8), "{held:?}");
}
