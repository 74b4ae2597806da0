//! Random search with local refinement, for the action with the greatest score.

use sensemble_core::Random;

use super::actions::{Actions, EDGE};
use super::adaptation::{Estimate, RewardModel};
use super::landmarks::Query;
use crate::models::Scratch;

/// What full uncertainty is worth, in the reward model's mean errors.
const BONUS: f32 = 1.5;
/// Crossing a setting's whole range costs this much uncertainty, so the nearest of equals is tried first.
const MOVE_COST: f32 = 0.5;
/// Moving costs less while exploring.
const EXPLORING_MOVE_COST: f32 = 0.125;
/// Exploration picks at random among the actions whose uncertainty is within this of the greatest.
const TIE_NOISE: f32 = 0.05;
/// The candidates for continuous settings: remembered ones, even draws, then ever smaller steps from the best.
const REMEMBERED: usize = 4;
const DRAWS: usize = 24;
const STEPS: [f32; 3] = [0.6, 0.25, 0.1];
const TRIES_PER_STEP: usize = 6;

/// What a search is after.
#[derive(Clone, Copy)]
pub enum Goal {
    /// The least known action, whatever it is expected to earn.
    Explore,
    /// Expected reward and a bonus for uncertainty, which `shortfall_bonus` adds to.
    Exploit { shortfall_bonus: f32 },
}

/// An action, and its estimate.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub choice: usize,
    /// Its settings, then zeros.
    pub settings: [f32; Actions::MOST_RANGES],
    pub estimate: Estimate,
    score: f32,
}

pub struct Search<'a> {
    pub goal: Goal,
    /// The context. Its features start with the settings now in force.
    pub query: Query<'a>,
    /// How many settings an action has.
    pub settings: usize,
    pub random: &'a mut Random,
    pub scratch: &'a mut Scratch,
}

/// What a search has met so far.
pub struct Best {
    /// The greatest score.
    pub best: Candidate,
    /// The greatest expected reward.
    pub most_rewarding: Estimate,
}

impl Best {
    fn join(&mut self, other: Self) {
        if other.best.score > self.best.score {
            self.best = other.best;
        }
        if other.most_rewarding.reward > self.most_rewarding.reward {
            self.most_rewarding = other.most_rewarding;
        }
    }
}

impl Search<'_> {
    /// There is a reward model for each choice, and at least one.
    pub fn run(mut self, models: &[RewardModel]) -> Best {
        let features = &mut self.query.features.to_vec();
        let mut found = self.search_choice(0, &models[0], features);
        for (choice, model) in models.iter().enumerate().skip(1) {
            found.join(self.search_choice(choice, model, features));
        }
        found
    }

    fn search_choice(&mut self, choice: usize, model: &RewardModel, features: &mut [f32]) -> Best {
        let count = self.settings;
        features[..count].copy_from_slice(&self.query.features[..count]);
        let mut found = self.evaluate(choice, model, features);
        if count == 0 {
            return found;
        }
        for first in 0..REMEMBERED {
            model.landmarks.most_rewarding(first, REMEMBERED, &mut features[..count]);
            found.join(self.evaluate(choice, model, features));
        }
        for _ in 0..DRAWS {
            features[..count].fill_with(|| self.draw(EDGE));
            found.join(self.evaluate(choice, model, features));
        }
        for step in STEPS.into_iter().flat_map(|step| [step; TRIES_PER_STEP]) {
            for (setting, best) in features[..count].iter_mut().zip(found.best.settings) {
                *setting = (best + self.draw(step)).clamp(-EDGE, EDGE);
            }
            found.join(self.evaluate(choice, model, features));
        }
        found
    }

    fn draw(&mut self, reach: f32) -> f32 {
        reach * (2.0 * self.random.uniform() as f32 - 1.0)
    }

    fn evaluate(&mut self, choice: usize, model: &RewardModel, features: &[f32]) -> Best {
        let estimate = model.estimate(Query { features, ..self.query }, self.scratch);
        let (mut settings, mut square) = ([0.0; Actions::MOST_RANGES], 0.0);
        for (index, &setting) in features[..self.settings].iter().enumerate() {
            settings[index] = setting;
            square += (setting - self.query.features[index]).powi(2);
        }
        let distance = square.sqrt() / (2.0 * EDGE);
        let score = match self.goal {
            Goal::Explore => {
                estimate.uncertainty - EXPLORING_MOVE_COST * distance
                    + TIE_NOISE * self.random.uniform() as f32
            }
            Goal::Exploit { shortfall_bonus } => {
                let worth = BONUS * estimate.error + estimate.disagreement + shortfall_bonus;
                estimate.reward + (estimate.uncertainty - MOVE_COST * distance) * worth
            }
        };
        Best { best: Candidate { choice, settings, estimate, score }, most_rewarding: estimate }
    }
}
