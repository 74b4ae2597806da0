//! What is asked of every learner, asked of a controller.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sensemble_learn::control::ControlError;

use super::*;
use crate::conformance::any_number;
use crate::streams::saved;

#[test]
fn equal_seeds_give_equal_bits_and_asking_changes_nothing() {
    let run = |seed| {
        let mut controller =
            Controller::new(mixed(), &ControlOptions { seed, ..Default::default() }).unwrap();
        let proposals = play(&mut controller, &contexts(500, 2, 1), 0, mixed_reward);
        let before = saved(&controller);
        let (proposal, _) = controller.clone().propose(&[0.5, 0.5]);
        let expected = controller.expect(&[0.5, 0.5], &proposal.action).unwrap();
        assert!((expected - proposal.expected).abs() < 1e-3 && before == saved(&controller));
        saved(&proposals)
    };
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn saving_with_a_reward_pending_and_going_on_equals_an_unbroken_run() {
    let run = |cuts: &[usize]| {
        let (mut controller, mut proposals) = (controller(&mixed()), Vec::new());
        // Wide enough that inputs compete for lanes.
        for (round, context) in contexts(1500, 20, 2).iter().enumerate() {
            let (proposal, mut ticket) = controller.propose(context);
            if cuts.contains(&round) {
                (controller, ticket) = ciborium::from_reader(&saved(&(controller, ticket))[..]).unwrap();
            }
            controller.settle(ticket, mixed_reward(round, context, &proposal.action));
            proposals.push(proposal);
        }
        saved(&proposals)
    };
    assert_eq!(run(&[0, 3, 7, 150, 1300]), run(&[]));
}

/// Plays [`mixed`] with its inputs, setting and reward each in another unit, and converts the proposals back.
fn in_units(contexts: &[Vec<f64>], gains: [f64; 3], offset: f64) -> Vec<Proposal> {
    let [input, setting, reward] = gains;
    let actions = Actions { choices: 2, ranges: vec![offset - 3.0 * setting..=offset + 3.0 * setting] };
    let back =
        |action: &Action| Action { settings: vec![(action.settings[0] - offset) / setting], ..*action };
    let converted: Vec<Vec<f64>> =
        contexts.iter().map(|context| context.iter().map(|value| offset + input * value).collect()).collect();
    let proposals = play(&mut controller(&actions), &converted, 0, |round, _, action| {
        offset + reward * mixed_reward(round, &contexts[round], &back(action))
    });
    let back = |said: Proposal| Proposal {
        action: back(&said.action),
        expected: (said.expected - offset) / reward,
        ..said
    };
    proposals.into_iter().map(back).collect()
}

#[test]
fn a_change_of_units_changes_only_the_units() {
    let contexts = contexts(2500, 2, 3);
    let plain = in_units(&contexts, [1.0; 3], 0.0);
    assert_eq!(plain[5..], in_units(&contexts, [90, -40, -200].map(|power| 2f64.powi(power)), 0.0)[5..]);
    let ratio =
        late_loss(&contexts, &in_units(&contexts, [1013.0, 0.37, 1.8], 1.7e6)) / late_loss(&contexts, &plain);
    assert!((0.8..1.25).contains(&ratio), "{ratio}");
}

#[test]
fn awkward_inputs_do_little_harm() {
    type Extra = fn(usize) -> Option<f64>;
    let extras: [(&str, Extra); 6] = [
        ("always missing", |_| Some(f64::NAN)),
        ("constant", |_| Some(5.0)),
        ("new", |round| (round > 900).then(|| (round as f64).sin())),
        ("vanished", |round| (round < 900).then(|| (round as f64).sin())),
        ("a timestamp", |round| Some(1.7e18 + 6e10 * round as f64)),
        ("wild at times", |round| {
            Some([1e30, f64::INFINITY].get(round % 1000).map_or((round as f64).sin(), |wild| *wild))
        }),
    ];
    let loss = |contexts: &[Vec<f64>]| {
        late_loss(contexts, &play(&mut controller(&mixed()), contexts, 0, mixed_reward))
    };
    let clean = contexts(2500, 2, 4);
    let usual = loss(&clean);
    for (name, extra) in extras {
        let mut contexts = clean.clone();
        contexts.iter_mut().enumerate().for_each(|(round, context)| context.extend(extra(round)));
        let loss = loss(&contexts);
        assert!(loss < 2.0 * usual, "with an input that is {name}: {loss} against {usual}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_contexts_and_rewards_give_actions_within_any_bounds(
        choices in 1..4usize,
        ends in prop::collection::vec([any_number(), any_number()], 0..4),
        runs in prop::collection::vec((prop::collection::vec(any_number(), 0..20), any_number(), 1..12usize), 1..40),
        delay in 0..3usize,
    ) {
        let ranges = ends.iter().filter(|[a, b]| a.is_finite() && b.is_finite()).map(|&[a, b]| a.min(b)..=a.max(b));
        let actions = Actions { choices, ranges: ranges.collect() };
        let (contexts, rewards): (Vec<_>, Vec<_>) =
            runs.into_iter().flat_map(|(context, reward, times)| vec![(context, reward); times]).unzip();
        let proposals = play(&mut controller(&actions), &contexts, delay, |round, _, _| rewards[round]);
        prop_assert!(proposals.iter().all(|proposal| actions.contains(&proposal.action)));
        let mut expected = proposals.iter().map(|proposal| proposal.expected).skip_while(|value| value.is_nan());
        prop_assert!(expected.all(f64::is_finite));
    }
}

#[test]
fn memory_stays_within_its_budget() {
    let memory = 2 * ControlOptions::LEAST_MEMORY;
    let mut controller = Controller::new(Actions::one_of(2), &ControlOptions { memory, seed: 0 }).unwrap();
    for part in contexts(30_000, 40, 5).chunks(1000) {
        play(&mut controller, part, 0, |_, context, action| (2.0 * context[action.choice]).sin());
        assert!(controller.footprint() <= memory, "{}", controller.footprint());
    }
    assert!(saved(&controller).len() <= memory, "it holds more than it says");
}

#[test]
fn bad_actions_are_refused_by_name() {
    let refusal = |actions| Controller::new(actions, &ControlOptions::default()).unwrap_err();
    assert_eq!(refusal(Actions::one_of(0)), ControlError::NoChoice);
    assert_eq!(refusal(Actions::within(vec![0.0..=1.0; 9])), ControlError::TooManyRanges(9));
    for range in [2.0..=1.0, 0.0..=f64::INFINITY, f64::NAN..=1.0] {
        assert!(
            refusal(Actions::within([range.clone()]))
                .to_string()
                .starts_with(&format!("{range:?} is no range"))
        );
    }
    assert!(matches!(refusal(Actions::one_of(usize::MAX)), ControlError::TooLittleMemory { .. }));

    let mut controller = controller(&mixed());
    let before = saved(&controller);
    for (choice, settings) in [(2, vec![0.0]), (0, vec![3.1]), (0, vec![f64::NAN]), (0, vec![])] {
        let refused = controller.observe(&[1.0], &Action { choice, settings }, 1.0);
        assert!(matches!(refused, Err(ControlError::OutOfBounds(..))));
    }
    assert_eq!(before, saved(&controller));
}
