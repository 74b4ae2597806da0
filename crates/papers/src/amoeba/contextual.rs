//! A simulated contextual bandit: five actions, each best in its own part of four inputs.

use sensemble_core::Random;
use sensemble_learn::control::{Actions, ControlOptions, Controller};
use serde::Serialize;

/// The rounds of one game.
pub const ROUNDS: usize = 20_000;
const ACTIONS: usize = 5;
const NOISE: f64 = 0.1;

/// One round. A player sees the inputs, and then the pay of its own action plus the noise.
#[derive(Clone, Debug, Serialize)]
pub struct Round {
    inputs: [f64; 4],
    pays: [f64; ACTIONS],
    noise: f64,
}

/// Draws the rounds of a game.
pub fn rounds(seed: u64) -> Vec<Round> {
    let mut random = Random::new(seed);
    let round = |_| {
        let x = [(); 4].map(|()| random.uniform());
        let pays = std::array::from_fn(|a| (3.0 * x[a % 4] + a as f64).sin() * x[(a + 1) % 4]);
        Round { inputs: x, pays, noise: NOISE * random.normal() }
    };
    (0..ROUNDS).map(round).collect()
}

/// The actions that a [`Controller`] takes, with its default options.
pub fn play(rounds: &[Round], seed: u64) -> Vec<usize> {
    let options = ControlOptions { seed: !seed, ..ControlOptions::default() };
    let mut controller = Controller::new(Actions::one_of(ACTIONS), &options).expect("the actions are valid");
    let play = |round: &Round| {
        let (proposal, ticket) = controller.propose(&round.inputs);
        controller.settle(ticket, round.pays[proposal.action.choice] + round.noise);
        proposal.action.choice
    };
    rounds.iter().map(play).collect()
}

/// Actions drawn by lot.
pub(super) fn guess(rounds: &[Round], seed: u64) -> Vec<usize> {
    let mut random = Random::new(!seed);
    rounds.iter().map(|_| random.below(ACTIONS)).collect()
}

/// After each round, what the best actions would have paid so far less what `actions` did, without the noise.
pub(super) fn regrets(rounds: &[Round], actions: &[usize]) -> Vec<f64> {
    let add = |regret: &mut f64, (round, &action): (&Round, &usize)| {
        *regret += round.pays.into_iter().fold(f64::MIN, f64::max) - round.pays[action];
        Some(*regret)
    };
    rounds.iter().zip(actions).scan(0.0, add).collect()
}
