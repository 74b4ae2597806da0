//! Many inputs, new inputs, and which of them a prediction came from.

use sensemble_learn::{Options, Regressor};

use crate::streams::*;

#[test]
fn the_few_inputs_that_matter_are_found_among_hundreds() {
    let stream = stream(5000, 300, 0.0, 0.2, 21, |x| 2.0 * x[299] - x[170] + x[250].exp().min(4.0));
    let error = rmse(&fresh_run(&Options::default(), &stream), &stream, 3000);
    assert!(error < 0.45, "{error}");
}

#[test]
fn an_input_that_matters_only_through_a_symmetric_curve_is_found() {
    let stream = stream(5000, 200, 0.0, 0.1, 25, |x| x[190].abs() + x[3]);
    let error = rmse(&fresh_run(&Options::default(), &stream), &stream, 3000);
    // Without it the error is 0.6.
    assert!(error < 0.25, "{error}");
}

#[test]
fn a_new_input_is_taken_up() {
    let mut stream = stream(6000, 3, 0.0, 0.1, 22, |x| x[0] + x[1] * x[1] + 2.0 * x[2]);
    stream[..3000].iter_mut().for_each(|(inputs, _)| inputs.truncate(2));
    let said = fresh_run(&Options::default(), &stream);
    assert!(rmse(&said[..3000], &stream, 2000) > 1.8);
    assert!(rmse(&said, &stream, 4000) < 0.6, "{}", rmse(&said, &stream, 4000));
}

#[test]
fn an_explanation_names_the_inputs_and_the_contexts() {
    let stream = stream(4000, 3, 0.0, 0.05, 23, |x| 100.0 + 5.0 * x[2] - x[0].abs());
    let (mut model, row) = (Regressor::default(), [2.0, 1.0, 1.0]);
    run(&mut model, &stream, 0);
    let (said, ticket) = model.issue(&row);
    let explanation = model.explain(&ticket).unwrap();

    assert!((explanation.lasting + explanation.correction - said.value).abs() < 1e-9);
    assert!(explanation.members.iter().all(|member| member.name != "specialists"), "they are asleep");
    for lasting in [true, false] {
        let tier = explanation.members.iter().filter(|member| member.lasting == lasting);
        assert!((tier.map(|member| member.trust).sum::<f64>() - 1.0).abs() < 1e-3);
    }
    for (found, (input, effect)) in explanation.inputs.iter().zip([(2, 5.0), (0, -2.0), (1, 0.0)]) {
        assert!(found.input == input && (found.effect - effect).abs() < 0.4, "{found:?}");
    }
    let bounds: Vec<_> = explanation.contexts.iter().flat_map(|context| &context.bounds).collect();
    let present: Vec<_> = bounds
        .iter()
        .filter(|bound| !bound.smoothed)
        .filter_map(|bound| Some((row[bound.input?], bound)))
        .collect();
    assert!(!present.is_empty());
    assert!(present.iter().all(|(value, bound)| bound.low <= *value && *value <= bound.high));
}

#[test]
fn an_input_that_is_a_code_has_an_effect_for_each_value() {
    let effect = |code: f64| (code * 12.9898).sin() * 2.0;
    let mut stream = stream(8000, 2, 0.0, 0.1, 24, |x| x[0] + effect((50.0 * x[1]).round()));
    stream.iter_mut().for_each(|(inputs, _)| inputs[1] = (50.0 * inputs[1]).round());
    let error = rmse(&fresh_run(&Options::default(), &stream), &stream, 5000);
    assert!(error < 0.55, "{error}, where a smooth model leaves 1.4");
}
