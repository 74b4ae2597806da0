//! Labels that are prompt, late, sparse, wild or gone.

use std::collections::VecDeque;

use sensemble_learn::{Learner, Options, Random, Regressor};

use crate::streams::*;

/// A linear relation, plus a slowly wandering part of deviation one that no input shows.
fn wandering(rows: usize) -> Stream {
    let mut stream = stream(rows, 3, 0.98, 0.05, 11, |x| 3.0 * x[0] - x[1] + x[2]);
    stream.iter_mut().for_each(|(inputs, _)| inputs.truncate(2));
    stream
}

#[test]
fn intervals_cover_nine_in_ten_at_any_delay() {
    let stream = wandering(12_000);
    for delay in [0, 10, 168] {
        let covered = coverage(&run(&mut Regressor::default(), &stream, delay), &stream, 1000);
        assert!((0.86..0.93).contains(&covered), "{covered} at a delay of {delay}");
    }
}

#[test]
fn intervals_follow_the_noise() {
    let (mut random, mut row) = (Random::new(1), 0);
    let stream = stream(6000, 2, 0.5, 0.0, 12, |x| {
        row += 1;
        x[0] + random.normal() * if row < 4000 { 0.1 } else { 1.0 }
    });
    let said = fresh_run(&Options::default(), &stream);
    let width = |rows: std::ops::Range<usize>| {
        said[rows].iter().map(|said| said.high - said.low).sum::<f64>() / 500.0
    };
    assert!((width(3400..3900) / 0.329 - 1.0).abs() < 0.15);
    assert!((width(4200..4700) / 3.29 - 1.0).abs() < 0.2, "{}", width(4200..4700));
}

#[test]
fn prompt_labels_are_used_and_late_ones_do_not_mislead() {
    let stream = wandering(12_000);
    let error = |delay| rmse(&run(&mut Regressor::default(), &stream, delay), &stream, 2000);
    assert!(error(0) < 0.25, "{}", error(0));
    assert!(error(300) < 1.25, "{}", error(300));
}

#[test]
fn when_labels_stop_the_last_correction_fades_and_the_interval_opens() {
    let mut stream = wandering(12_000);
    // Stop while the unseen part is far out, where keeping the correction would cost the most.
    let unseen = |(inputs, label): &(Vec<f64>, f64)| label - 3.0 * inputs[0] + inputs[1];
    let stop = (6000..).find(|&row| unseen(&stream[row]).abs() > 2.0).unwrap();
    let said = fresh_run(&Options::default(), &labelled(&stream, |row| row <= stop));
    assert!(rmse(&said, &stream, stop + 300) < 1.25);
    assert!(coverage(&said, &stream, stop + 300) > 0.85);
    stream.truncate(stop + 4);
    assert!(rmse(&said[..stop + 4], &stream, stop + 1) < 0.6);
    assert!(said[stop + 500].high - said[stop + 500].low > 3.0 * (said[stop].high - said[stop].low));
}

#[test]
fn a_daily_lab_value_teaches_every_hour() {
    let stream = easy(24 * 100, 13);
    let said = run(&mut Regressor::default(), &labelled(&stream, |row| row % 24 == 0), 48);
    assert!(rmse(&said, &stream, 24 * 50) < 0.65, "{}", rmse(&said, &stream, 24 * 50));
    assert!(coverage(&said, &stream, 24 * 50) > 0.8);
}

#[test]
fn a_target_that_lags_its_input_is_followed_without_fresh_labels() {
    let mut pipe = VecDeque::from(vec![0.0; 10]);
    let stream = stream(8000, 2, 0.95, 0.05, 14, |x| {
        pipe.push_back(x[0]);
        pipe.pop_front();
        pipe.iter().take(6).sum::<f64>() / 6.0
    });
    let said = fresh_run(&Options::default(), &labelled(&stream, |row| row < 4000));
    assert!(rmse(&said, &stream, 4500) < 0.25, "the present input alone leaves 0.6");
}

#[test]
fn a_wild_label_is_soon_forgotten_and_a_real_jump_soon_followed() {
    let clean = easy(3000, 15);
    for (row, wild) in [(0, 4000.0), (1500, 1e30)] {
        let mut stream = clean.clone();
        stream[row].1 = wild;
        assert!(rmse(&fresh_run(&Options::default(), &stream), &clean, row + 300) < 0.45);
    }
    let mut stream = clean;
    stream[1500..].iter_mut().for_each(|(_, label)| *label += 1000.0);
    let said = fresh_run(&Options::default(), &stream);
    assert!(rmse(&said[..1700], &stream, 1550) < 30.0, "{}", rmse(&said[..1700], &stream, 1550));
}

#[test]
fn the_first_labels_are_repeated_and_a_constant_is_kept() {
    let mut model = Regressor::default();
    assert!(model.predict(&[1.0]).value.is_nan());
    for row in 0..300 {
        model.learn(&[f64::from(row).sin()], 21.5);
        let said = model.predict(&[0.0]);
        assert_eq!([said.low, said.value, said.high], [21.5; 3]);
    }
}

#[test]
fn nothing_is_predicted_below_a_floor() {
    let clipped = stream(3000, 2, 0.9, 0.0, 16, |x| (x[0] - 7.0).max(-7.0));
    assert!(fresh_run(&Options::default(), &clipped)[200..].iter().all(|said| said.low >= -7.0));
    let concentration = stream(3000, 2, 0.9, 0.0, 17, |x| (x[0] + x[1]).exp());
    assert!(fresh_run(&Options::default(), &concentration)[200..].iter().all(|said| said.low >= 0.0));
}

#[test]
fn a_first_frost_can_be_predicted() {
    let mut model = Regressor::default();
    run(&mut model, &stream(2000, 1, 0.0, 0.05, 18, |x| 8.0 + 2.0 * x[0]), 0);
    assert!(model.predict(&[-5.0]).value < 0.0);
}

#[test]
fn far_from_the_labelled_inputs_the_answer_follows_a_line() {
    let mut stream = stream(6000, 2, 0.9, 0.2, 19, |x| 30.0 + 2.0 * x[0] - x[1]);
    for (inputs, label) in &mut stream[3000..] {
        (inputs[0], inputs[1], *label) = (inputs[0] + 5.0, inputs[1] + 7.0, *label + 3.0);
    }
    let error = |learners: &[&str]| {
        let options =
            Options { learners: learners.iter().map(|&name| name.into()).collect(), ..Options::default() };
        rmse(&fresh_run(&options, &labelled(&stream, |row| row < 3000)), &stream, 3500)
    };
    assert!(
        error(&[]) < 0.25 && error(&["contexts", "neural"]) > 0.4,
        "{} {}",
        error(&[]),
        error(&["contexts", "neural"])
    );
}

#[test]
fn members_that_lost_all_trust_win_it_back_when_the_world_changes() {
    let mut step = 0;
    let stream = stream(16_000, 3, 0.0, 0.05, 31, |x| {
        step += 1;
        if step < 8000 { 2.0 * x[0] - x[1] } else { x[0] * x[1] + x[2].abs() }
    });
    // With labels this late, only the lasting members can follow. A line errs by 1.2.
    let error = rmse(&run(&mut Regressor::default(), &stream, 300), &stream, 14_000);
    assert!(error < 0.5, "{error}");
}

#[test]
fn the_networks_go_on_improving_for_a_while_after_labels_stop() {
    let stream = stream(4000, 6, 0.0, 0.02, 32, |x| (x[0] + x[1] * x[2]).sin() + x[3] * x[4].tanh());
    let mut model = Regressor::default();
    run(&mut model, &stream[..3000], 0);
    let mut error_after = |steps: usize| {
        stream[..steps].iter().for_each(|(inputs, _)| _ = model.issue(inputs));
        stream[3000..]
            .iter()
            .map(|(inputs, label)| (model.predict(inputs).value - label).powi(2))
            .sum::<f64>()
    };
    let (at_first, rested) = (error_after(190), error_after(600));
    assert!(rested < 0.9 * at_first, "{rested} after {at_first}");
}

#[test]
fn a_cycle_that_no_input_shows_is_learned_from_prompt_labels() {
    for period in [7, 24, 96] {
        let mut random = Random::new(period);
        let mut cycle = Vec::from_iter((0..period).map(|_| random.normal())).into_iter().cycle();
        let stream = stream(6000, 2, 0.9, 0.2, 33, |x| x[0] + cycle.next().unwrap());
        let said = fresh_run(&Options::default(), &stream);
        // The cycle's own deviation is one.
        assert!(rmse(&said, &stream, 3000) < 0.45, "{period}: {}", rmse(&said, &stream, 3000));
        assert!((0.87..0.93).contains(&coverage(&said, &stream, 3000)));
    }
}
