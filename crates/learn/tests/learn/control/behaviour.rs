//! What a controller finds, and finds again.

use sensemble_learn::Random;
use sensemble_learn::control::Amoeba;

use super::*;

fn share(proposals: &[Proposal], wanted: impl Fn(&Action) -> bool) -> f64 {
    proposals.iter().filter(|proposal| wanted(&proposal.action)).count() as f64 / proposals.len() as f64
}

#[test]
fn a_choice_and_a_setting_are_learned_together_however_late_the_rewards() {
    let contexts = contexts(3000, 2, 1);
    for delay in [0, 10, 300] {
        let loss = late_loss(&contexts, &play(&mut controller(&mixed()), &contexts, delay, mixed_reward));
        assert!(loss < 0.2, "{loss} with rewards {delay} late");
    }
}

#[test]
fn it_can_learn_from_a_log_before_it_acts() {
    let (mut controller, mut random) = (controller(&mixed()), Random::new(1));
    for context in contexts(3000, 2, 2) {
        let action = Action { choice: random.below(2), settings: vec![6.0 * random.uniform() - 3.0] };
        controller.observe(&context, &action, mixed_reward(0, &context, &action)).unwrap();
    }
    let contexts = contexts(1000, 2, 3);
    let loss = late_loss(&contexts, &play(&mut controller, &contexts, 0, |_, _, _| f64::NAN));
    assert!(loss < 0.25, "{loss}");
}

#[test]
fn a_best_setting_at_the_bound_is_reached_exactly() {
    let mut controller = controller(&Actions::within([0.1..=0.7]));
    let proposals = play(&mut controller, &contexts(600, 0, 0), 0, |_, _, action| action.settings[0]);
    assert!(share(&proposals[300..], |action| (action.settings[0] - 0.7).abs() < 1e-12) > 0.8);
}

#[test]
fn a_stale_choice_that_has_become_best_is_found_though_nothing_got_worse() {
    let reward =
        |round, _: &[f64], action: &Action| [1.0, 0.5, if round < 2000 { 0.0 } else { 2.0 }][action.choice];
    let proposals = play(&mut controller(&Actions::one_of(3)), &contexts(6000, 0, 0), 0, reward);
    assert!(share(&proposals[500..2000], |action| action.choice == 0) > 0.97);
    assert!(share(&proposals[5000..], |action| action.choice == 2) > 0.97);
}

#[test]
fn a_lost_peak_is_searched_for_and_the_search_given_up_if_there_is_none() {
    for moved_to in [Some(0.55), None] {
        let reward = |round, _: &[f64], action: &Action| {
            let near = |peak: f64| f64::from((action.settings[0] - peak).abs() < 0.04);
            near(0.15) + 2.0 * if round < 1500 { near(0.85) } else { moved_to.map_or(0.0, near) }
        };
        let proposals =
            play(&mut controller(&Actions::within([0.0..=1.0])), &contexts(3000, 0, 0), 0, reward);
        let at = |peak: f64| move |action: &Action| (action.settings[0] - peak).abs() < 0.04;
        assert!(share(&proposals[1200..1500], at(0.85)) > 0.9);
        match moved_to {
            Some(peak) => assert!(share(&proposals[1800..], at(peak)) > 0.9),
            // It still looks around now and then, as what it knows grows stale.
            None => assert!(share(&proposals[2000..], at(0.15)) > 0.7),
        }
    }
}

#[test]
fn the_papers_rule_goes_by_staleness_then_utility_then_distance() {
    let goal = |visits: &[(f64, f64, usize)]| {
        let mut amoeba = Amoeba::new([0.0..=100.0]).unwrap();
        for &(position, utility, times) in visits {
            (0..times).for_each(|_| amoeba.observe(&[position], utility).unwrap());
        }
        amoeba.goal().map(|goal| goal[0].round())
    };
    assert_eq!(goal(&[]), None);
    assert_eq!(goal(&[(10.0, 1.0, 1), (40.0, 9.0, 1), (90.0, 0.0, 5)]), Some(10.0));
    assert_eq!(goal(&[(10.0, 9.0, 1), (40.0, 1.0, 1), (90.0, 0.0, 50)]), Some(10.0));
    assert_eq!(goal(&[(10.0, 9.0, 1), (40.0, 8.8, 1), (90.0, 0.0, 50)]), Some(40.0));
}

#[test]
fn a_slow_input_never_raises_hopes_that_keep_it_searching() {
    for seed in 0..8 {
        let mut contexts = contexts(1500, 2, seed);
        contexts
            .iter_mut()
            .enumerate()
            .for_each(|(round, context)| context.push((round as f64 / 60.0).sin()));
        let mut controller =
            Controller::new(mixed(), &ControlOptions { seed, ..Default::default() }).unwrap();
        let loss = late_loss(&contexts, &play(&mut controller, &contexts, 0, mixed_reward));
        assert!(loss < 0.5, "{loss} with seed {seed}");
    }
}
