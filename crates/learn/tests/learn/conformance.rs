//! What every registered learner must do. A learner is enrolled by being in the registry.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sensemble_learn::{Classifier, Options, OptionsError, Prediction, Regressor, Task};

use crate::streams::*;
use crate::subject::{Subject, everyone};

#[test]
fn predicting_changes_nothing_and_says_what_is_then_issued() {
    for subject in everyone() {
        let mut model = subject.model();
        for (row, (inputs, label)) in easy(400, 1).iter().enumerate() {
            let before = (row % 100 == 0).then(|| saved(&model));
            let predicted = model.predict(inputs);
            assert!(before.is_none_or(|before| before == saved(&model)));
            let (issued, ticket) = model.issue(inputs);
            assert_eq!(bits(&[predicted]), bits(&[issued]), "{subject:?}");
            model.settle(ticket, *label);
        }
    }
}

#[test]
fn equal_seeds_give_equal_bits() {
    let stream = easy(1500, 2);
    for subject in everyone() {
        assert_eq!(bits(&subject.run(&stream)), bits(&subject.run(&stream)), "{subject:?}");
    }
    for task in [Task::Regression, Task::Classification] {
        let seeded =
            |seed| bits(&Subject { task, options: Options { seed, ..Options::default() } }.run(&stream));
        assert_ne!(seeded(1), seeded(2));
    }
}

#[test]
fn saving_loading_and_going_on_equals_an_unbroken_run() {
    // Wide enough that features compete for lanes, and with an outage of labels around one of the cuts.
    let stream =
        labelled(&stream(2000, 30, 0.8, 0.3, 3, |x| x[0] * x[29] + x[20]), |row| !(880..920).contains(&row));
    for subject in everyone() {
        let (mut model, mut resumed) = (subject.model(), Vec::new());
        for part in [0..3, 3..7, 7..150, 150..900, 900..2000] {
            resumed.extend(run(&mut model, &stream[part], 0));
            model = ciborium::from_reader(&saved(&model)[..]).unwrap();
        }
        assert_eq!(bits(&resumed), bits(&subject.run(&stream)), "{subject:?}");
    }
}

fn converted(stream: &Stream, input: impl Fn(usize, f64) -> f64, label: impl Fn(f64) -> f64) -> Stream {
    let inputs = |row: &[f64]| row.iter().enumerate().map(|(index, &value)| input(index, value)).collect();
    stream.iter().map(|(row, value)| (inputs(row), label(*value))).collect()
}

#[test]
fn units_that_are_powers_of_two_change_no_bit() {
    let stream = easy(1500, 4);
    for subject in everyone() {
        let gain = subject.gain(2f64.powi(-70));
        let scaled =
            converted(&stream, |input, value| value * 2f64.powi([90, -3, -200][input]), |label| label * gain);
        let back = |said: &Prediction| Prediction {
            value: said.value / gain,
            low: said.low / gain,
            high: said.high / gain,
        };
        let answers: Vec<_> = subject.run(&scaled).iter().map(back).collect();
        assert_eq!(bits(&answers[1..]), bits(&subject.run(&stream)[1..]), "{subject:?}");
    }
}

#[test]
fn any_change_of_units_changes_only_the_units() {
    let stream = easy(1500, 5);
    for subject in everyone() {
        let gain = subject.gain(1.8);
        let other = converted(
            &stream,
            |input, value| 1.7e9 + value * [0.37, 1013.0, 3.6][input],
            |label| gain * (label + 40.0) - 40.0,
        );
        let ratio = rmse(&subject.run(&other), &other, 300) / rmse(&subject.run(&stream), &stream, 300);
        assert!((ratio / gain - 1.0).abs() < 0.02, "{subject:?}: {ratio}");
    }
}

#[test]
fn awkward_inputs_do_little_harm() {
    type Extra = fn(usize) -> Option<f64>;
    let extras: [(&str, Extra); 8] = [
        ("always missing", |_| Some(f64::NAN)),
        ("infinite at times", |row| Some(if row % 9 == 0 { f64::INFINITY } else { (row as f64).sin() })),
        ("constant", |_| Some(5.0)),
        ("constant, then changing", |row| Some(if row < 900 { 0.0 } else { 70.0 * (row as f64).sin() })),
        ("new", |row| (row > 900).then(|| (row as f64).sin())),
        ("vanished", |row| (row < 900).then(|| (row as f64).sin())),
        ("a timestamp", |row| Some(1.7e18 + 6e10 * row as f64)),
        ("wild at first and once more", |row| Some(if row % 1000 == 0 { 1e30 } else { (row as f64).sin() })),
    ];
    let clean = easy(2000, 6);
    for subject in everyone() {
        let usual = rmse(&subject.run(&clean), &clean, 300);
        for (name, extra) in extras {
            let mut stream = clean.clone();
            stream.iter_mut().enumerate().for_each(|(row, (inputs, _))| inputs.extend(extra(row)));
            let error = rmse(&subject.run(&stream), &stream, 300);
            assert!(
                error < 1.25 * usual,
                "{subject:?} with an input that is {name}: {error} against {usual}"
            );
        }
    }
}

pub fn any_number() -> impl Strategy<Value = f64> {
    let extremes = vec![0.0, f64::NAN, f64::INFINITY, f64::MAX, f64::MIN, 5e-324];
    prop_oneof![6 => -3.0..3.0, 1 => prop::sample::select(extremes), 1 => prop::num::f64::ANY]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_rows_give_finite_answers_once_a_label_is_known(
        runs in prop::collection::vec((prop::collection::vec(any_number(), 0..20), any_number(), 1..30usize), 1..40),
        delay in 0..3usize,
    ) {
        let stream: Stream = runs.into_iter().flat_map(|(inputs, label, times)| vec![(inputs, label); times]).collect();
        let known = stream.iter().position(|(_, label)| label.is_finite()).map_or(usize::MAX, |row| row + delay + 1);
        for subject in everyone() {
            for said in run(&mut subject.model(), &stream, delay).iter().skip(known) {
                prop_assert!(said.low.is_finite() && said.high.is_finite(), "{subject:?}: {said:?}");
                prop_assert!(said.low <= said.value && said.value <= said.high, "{subject:?}: {said:?}");
            }
        }
    }
}

#[test]
fn memory_stays_within_its_budget() {
    let stream = stream(30_000, 40, 0.5, 0.1, 7, |x| (2.0 * x[0]).sin() * x[1]);
    for subject in everyone() {
        let memory = Options::LEAST_MEMORY;
        let mut model = Subject { options: Options { memory, ..subject.options.clone() }, ..subject }.model();
        for part in stream.chunks(1000) {
            run(&mut model, part, 0);
            assert!(model.footprint() <= memory, "{subject:?}: {}", model.footprint());
        }
        assert!(saved(&model).len() <= memory, "{subject:?} holds more than it says");
    }
}

#[test]
fn each_beats_the_last_label_on_an_easy_stream() {
    // Read to one decimal, as real sensors are, so that values recur.
    let stream = converted(
        &stream(4000, 3, 0.95, 1.0, 8, |x| 2.0 * x[0]),
        |_, value| (10.0 * value).round(),
        |label| label,
    );
    let squares = stream.windows(2).skip(999).map(|pair| (pair[1].1 - pair[0].1).powi(2));
    let naive = (squares.sum::<f64>() / 3000.0).sqrt();
    for subject in everyone() {
        let error = rmse(&subject.run(&stream), &stream, 1000);
        assert!(error < 0.95 * naive, "{subject:?}: {error} against {naive}");
    }
}

#[test]
fn bad_options_are_refused_by_name() {
    let refusal = |options| Regressor::new(&options).unwrap_err();
    let unknown = refusal(Options { learners: vec!["forest".into()], ..Options::default() }).to_string();
    assert!(unknown.contains("'forest'") && unknown.contains("contexts"), "{unknown}");
    let other_task = Classifier::new(&Options { learners: vec!["lookup".into()], ..Options::default() })
        .unwrap_err()
        .to_string();
    assert!(
        other_task.contains("'lookup' for classification") && other_task.contains("i2nn"),
        "{other_task}"
    );
    assert_eq!(refusal(Options { memory: 1000, ..Options::default() }), OptionsError::TooLittleMemory(1000));
}
