//! What the committee for classes promises beyond the conformance suite, on simulated streams.

use std::collections::VecDeque;

use sensemble_learn::{Classifier, Learner, MOST_CLASSES, Opinion, Options, Random};

use crate::streams::{Stream, labelled, saved, stream};

/// Predicts every row, knowing the classes of the rows more than `delay` before it.
fn run(model: &mut Classifier, stream: &[(Vec<f64>, f64)], delay: usize) -> Vec<Opinion> {
    let mut pending = VecDeque::new();
    let step = |(inputs, class): &(Vec<f64>, f64)| {
        let (opinion, ticket) = model.issue(inputs);
        pending.push_back((ticket, *class));
        if let Some((ticket, class)) =
            (pending.len() > delay).then(|| pending.pop_front().unwrap()).filter(|due| due.1.is_finite())
        {
            model.settle(ticket, class as usize);
        }
        opinion
    };
    stream.iter().map(step).collect()
}

fn error(opinions: &[Opinion], stream: &Stream, rows: std::ops::Range<usize>) -> f64 {
    let wrong = rows.clone().filter(|&row| opinions[row].best().unwrap().0 != stream[row].1 as usize);
    wrong.count() as f64 / rows.len() as f64
}

fn only(learner: &str) -> Classifier {
    Classifier::new(&Options { learners: vec![learner.into()], ..Options::default() }).unwrap()
}

#[test]
fn probabilities_are_calibrated_whatever_the_delay() {
    let mut random = Random::new(1);
    let rows = stream(12_000, 3, 0.5, 0.0, 2, |x| {
        (x[0] * x[1] + x[2] + random.normal()).round().clamp(-1.0, 1.0) + 1.0
    });
    for delay in [0, 200] {
        let mut bins = [[0.0; 3]; 5];
        for (opinion, (_, actual)) in
            run(&mut Classifier::default(), &rows, delay).iter().zip(&rows).skip(2000)
        {
            for (class, &share) in opinion.probabilities.iter().enumerate() {
                let [count, said, came] = &mut bins[(share * 4.999) as usize];
                (*count, *said, *came) =
                    (*count + 1.0, *said + share, *came + f64::from(class as f64 == *actual));
            }
        }
        for [count, said, came] in bins {
            assert!(
                count > 1000.0 && (said - came).abs() < 0.035 * count,
                "{said} said and {came} came of {count}"
            );
        }
    }
}

#[test]
fn a_class_that_comes_late_is_first_novel_and_soon_known() {
    let mut rows = stream(3600, 2, 0.0, 0.0, 3, |x| f64::from(x[0] > 0.0));
    // Within the range of each input, but where no row has been.
    rows.iter_mut().for_each(|(inputs, _)| inputs[0] += 4.0 * inputs[0].signum());
    for (inputs, class) in rows[3000..].iter_mut().step_by(10) {
        (inputs[0], *class) = (0.02 * inputs[0], 2.0);
    }
    let opinions = run(&mut Classifier::default(), &rows, 0);
    assert!(opinions[3000].novel && opinions[3000].probabilities.len() == 2);
    assert!(opinions[500..3000].iter().filter(|opinion| opinion.novel).count() < 50);
    assert!(
        opinions[3400..].iter().step_by(10).all(|opinion| !opinion.novel && opinion.best().unwrap().0 == 2)
    );
}

#[test]
fn an_input_far_out_of_range_is_novel_to_any_learner() {
    let mut model = only("linear");
    run(&mut model, &stream(500, 2, 0.0, 0.0, 4, |x| f64::from(x[0] > 0.0)), 0);
    assert!(model.predict(&[0.5, 40.0]).novel && !model.predict(&[0.5, 2.0]).novel);
}

#[test]
fn it_follows_a_rule_that_turns_round() {
    let mut rows = stream(8000, 3, 0.0, 0.0, 5, |x| f64::from(x[0] + x[1] > 0.0));
    rows[6000..].iter_mut().for_each(|(_, class)| *class = 1.0 - *class);
    for delay in [0, 100] {
        let late = error(&run(&mut Classifier::default(), &rows, delay), &rows, 6700..8000);
        assert!(late < 0.08, "{late}");
    }
}

#[test]
fn it_uses_the_inputs_history() {
    let mut past = VecDeque::from([0.0; 30]);
    let rows = stream(6000, 2, 0.9, 0.0, 6, |x| {
        past.rotate_left(1);
        past[29] = x[0];
        f64::from(x[0] > past.iter().sum::<f64>() / 30.0)
    });
    let late = error(&run(&mut Classifier::default(), &rows, 100), &rows, 3000..6000);
    assert!(late < 0.04, "{late}");
}

#[test]
fn the_last_label_helps_until_labels_stop_and_then_does_no_harm() {
    // The class stays for long, and a noisy input hints at it.
    let (mut random, mut class) = (Random::new(7), 0.0);
    let mut row = |_| {
        class = if random.below(100) == 0 { 1.0 - class } else { class };
        (vec![class + random.normal()], class)
    };
    let rows: Stream = (0..9000).map(&mut row).collect();
    let opinions = run(&mut Classifier::default(), &labelled(&rows, |row| row < 6000), 0);
    let (with, without) = (error(&opinions, &rows, 2000..6000), error(&opinions, &rows, 6000..9000));
    assert!(with < 0.015 && without < 0.15, "{with} and {without}");
}

#[test]
fn an_input_beyond_the_lanes_wins_a_place() {
    let rows = stream(3000, 200, 0.0, 0.0, 8, |x| (1.5 * x[190]).round().clamp(-1.0, 1.0) + 1.0);
    let late = error(&run(&mut Classifier::default(), &rows, 0), &rows, 2000..3000);
    assert!(late < 0.05, "{late}");
}

#[test]
fn the_most_classes_fit_the_least_memory() {
    let memory = Options::LEAST_MEMORY;
    let mut model = Classifier::new(&Options { memory, ..Options::default() }).unwrap();
    let rows = stream(3000, 20, 0.0, 0.0, 9, |x| (128.0 + 60.0 * x[0]).clamp(0.0, 300.0).floor());
    run(&mut model, &rows, 0);
    assert_eq!(model.classes(), MOST_CLASSES);
    assert!(model.footprint() <= memory && saved(&model).len() <= memory, "{}", model.footprint());
}

#[test]
fn explanations_and_rules_name_the_input_that_decides_in_its_own_unit() {
    let mut rows = stream(2000, 3, 0.0, 0.0, 10, |x| f64::from(x[1] > 0.5));
    rows.iter_mut().for_each(|(inputs, _)| inputs[1] = 1000.0 + 20.0 * inputs[1]);
    let mut model = only("c45");
    run(&mut model, &rows, 0);
    let (_, ticket) = model.issue(&[0.0, 1030.0, 0.0]);
    let strongest = &model.explain(&ticket).unwrap().inputs[0];
    assert!(strongest.input == 1 && strongest.effect > 0.8, "{strongest:?}");
    let trees = model.trees();
    let condition = trees[0].1.0[1].condition.unwrap();
    assert!(condition.input == 1 && (condition.up_to.unwrap() - 1010.0).abs() < 0.2, "{condition:?}");
}
