//! Looks through the actions for the one with the greatest score.

use sensemble_core::Random;

use super::actions::{Actions, EDGE};
use super::adaptation::{Advice, Adviser};
use super::landmarks::Site;
use crate::committee::Row;

/// What full doubt is worth, in the adviser's mean errors.
const CURIOSITY: f32 = 1.5;
/// Crossing a setting's whole range costs this much doubt, so the nearest of equals is tried first.
const INERTIA: f32 = 0.5;
/// A scout roams more freely.
const SCOUT_INERTIA: f32 = 0.125;
/// A scout draws lots among the actions whose doubt is within this of the greatest.
const LOT: f32 = 0.05;
/// The candidates for continuous settings: remembered ones, even draws, then ever smaller steps from the best.
const REMEMBERED: usize = 4;
const DRAWS: usize = 24;
const STEPS: [f32; 3] = [0.6, 0.25, 0.1];
const TRIES_PER_STEP: usize = 6;

/// What a search is after.
#[derive(Clone, Copy)]
pub enum Aim {
    /// The least known action, whatever it is expected to earn.
    Scout,
    /// Expected reward and a bonus for doubt, which `unrest` adds to.
    Earn { unrest: f32 },
}

/// An action, and the advice on it.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub choice: usize,
    /// Its settings, then zeros.
    pub settings: [f32; Actions::MOST_RANGES],
    pub advice: Advice,
    score: f32,
}

pub struct Search<'a> {
    pub aim: Aim,
    /// The context. Its features start with the settings now in force.
    pub site: Site<'a>,
    /// How many settings an action has.
    pub settings: usize,
    pub random: &'a mut Random,
    pub space: &'a mut Row,
}

/// What a search has met so far.
pub struct Findings {
    /// The greatest score.
    pub best: Candidate,
    /// The greatest expected reward.
    pub richest: Advice,
}

impl Findings {
    fn join(&mut self, other: Self) {
        if other.best.score > self.best.score {
            self.best = other.best;
        }
        if other.richest.reward > self.richest.reward {
            self.richest = other.richest;
        }
    }
}

impl Search<'_> {
    /// There is an adviser for each choice, and at least one.
    pub fn run(mut self, advisers: &[Adviser]) -> Findings {
        let features = &mut self.site.features.to_vec();
        let mut findings = self.survey(0, &advisers[0], features);
        for (choice, adviser) in advisers.iter().enumerate().skip(1) {
            findings.join(self.survey(choice, adviser, features));
        }
        findings
    }

    fn survey(&mut self, choice: usize, adviser: &Adviser, features: &mut [f32]) -> Findings {
        let count = self.settings;
        features[..count].copy_from_slice(&self.site.features[..count]);
        let mut findings = self.weigh(choice, adviser, features);
        if count == 0 {
            return findings;
        }
        for first in 0..REMEMBERED {
            adviser.landmarks.richest(first, REMEMBERED, &mut features[..count]);
            findings.join(self.weigh(choice, adviser, features));
        }
        for _ in 0..DRAWS {
            features[..count].fill_with(|| self.draw(EDGE));
            findings.join(self.weigh(choice, adviser, features));
        }
        for step in STEPS.into_iter().flat_map(|step| [step; TRIES_PER_STEP]) {
            for (setting, best) in features[..count].iter_mut().zip(findings.best.settings) {
                *setting = (best + self.draw(step)).clamp(-EDGE, EDGE);
            }
            findings.join(self.weigh(choice, adviser, features));
        }
        findings
    }

    fn draw(&mut self, reach: f32) -> f32 {
        reach * (2.0 * self.random.uniform() as f32 - 1.0)
    }

    fn weigh(&mut self, choice: usize, adviser: &Adviser, features: &[f32]) -> Findings {
        let advice = adviser.advise(Site { features, ..self.site }, self.space);
        let (mut settings, mut square) = ([0.0; Actions::MOST_RANGES], 0.0);
        for (index, &setting) in features[..self.settings].iter().enumerate() {
            settings[index] = setting;
            square += (setting - self.site.features[index]).powi(2);
        }
        let distance = square.sqrt() / (2.0 * EDGE);
        let score = match self.aim {
            Aim::Scout => advice.doubt - SCOUT_INERTIA * distance + LOT * self.random.uniform() as f32,
            Aim::Earn { unrest } => {
                let worth = CURIOSITY * advice.error + advice.dissent + unrest;
                advice.reward + (advice.doubt - INERTIA * distance) * worth
            }
        };
        Findings { best: Candidate { choice, settings, advice, score }, richest: advice }
    }
}
