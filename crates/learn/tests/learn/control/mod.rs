//! Controllers, on simulated tasks.

mod behaviour;
mod conformance;

use std::collections::VecDeque;

use sensemble_learn::control::{Action, Actions, ControlOptions, Controller, Proposal};

fn controller(actions: &Actions) -> Controller {
    Controller::new(actions.clone(), &ControlOptions::default()).unwrap()
}

/// Proposes for every context, and settles each with its `reward`, given its round, `delay` rounds later.
fn play(
    controller: &mut Controller,
    contexts: &[Vec<f64>],
    delay: usize,
    mut reward: impl FnMut(usize, &[f64], &Action) -> f64,
) -> Vec<Proposal> {
    let mut pending = VecDeque::new();
    let round = |(round, context): (usize, &Vec<f64>)| {
        let (proposal, ticket) = controller.propose(context);
        pending.push_back((ticket, reward(round, context, &proposal.action)));
        if pending.len() > delay {
            let (ticket, reward) = pending.pop_front().unwrap();
            controller.settle(ticket, reward);
        }
        proposal
    };
    contexts.iter().enumerate().map(round).collect()
}

/// Independent standard normal inputs.
fn contexts(rounds: usize, inputs: usize, seed: u64) -> Vec<Vec<f64>> {
    crate::streams::stream(rounds, inputs, 0.0, 0.0, seed, |_| 0.0).into_iter().map(|(row, _)| row).collect()
}

/// Two choices and a setting.
fn mixed() -> Actions {
    Actions { choices: 2, ranges: vec![-3.0..=3.0] }
}

/// The best of [`mixed`] earns zero: the choice goes by the second input's sign, and the setting follows the first.
fn mixed_reward(_round: usize, context: &[f64], action: &Action) -> f64 {
    let wrong = action.choice != usize::from(context[1] > 0.0);
    -(action.settings[0] - context[0].tanh()).abs() - f64::from(wrong) * context[1].abs()
}

/// What the last thousand proposals lost on average, by [`mixed_reward`]. Chance loses about 2.
fn late_loss(contexts: &[Vec<f64>], proposals: &[Proposal]) -> f64 {
    let rounds = contexts.iter().zip(proposals).rev().take(1000);
    rounds.map(|(context, proposal)| -mixed_reward(0, context, &proposal.action)).sum::<f64>() / 1000.0
}
