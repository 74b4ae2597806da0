//! Overmind on a stream: specialists fitted to a reservoir sample of the history.
//!
//! Fitting costs far more than any other member's learning, so beside other members the specialists sleep. They
//! are tried at ever longer intervals and when a new input comes, and stay awake for as long as they earn it.
//!
//! Column 1 of a row is the other members' answer, and the label is its error.

use sensemble_core::Random;
use sensemble_core::simd::{Lanes, flat};
use serde::{Deserialize, Serialize};

use crate::overmind::{Adoption, Boosting, Method, Overmind, Plan};
use crate::rows::Rows;

/// The column of the first input.
pub const FIRST_INPUT: usize = 2;

const MAX_SAMPLE: usize = 2048;
/// A full sample still takes one row in this many, so that it follows drift.
const MAX_STRIDE: u64 = 4;
/// In labels. Asleep, each trial comes at four times the age of the last.
const FIRST_FIT: u64 = 16_384;
const MAX_SLEEP: u64 = 1 << 18;
/// Awake, they are fitted again when their age has doubled or after this many labels.
const MAX_REFIT_INTERVAL: u64 = 8192;
/// Every so many labels they must have removed this share of the others' squared error.
const REVIEW_EVERY: u32 = 512;
const MIN_SKILL: f32 = 0.02;
/// A new input is judged once it has this many labelled rows, or as many as the history.
const TRIAL_ROWS: usize = 200;
const ADOPTIONS_KEPT: usize = 256;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Specialists {
    /// With no other member, they never sleep.
    alone: bool,
    bytes: usize,
    width: usize,
    labels: u64,
    next_fit: u64,
    sample: Rows,
    /// Inputs that came after the sample began and have not been read yet.
    unread: Vec<usize>,
    /// The rows since a new input was first read, and how many more are needed to judge it.
    trial: Rows,
    trial_left: usize,
    pub adoptions: Vec<Adoption>,
    /// Absent while asleep.
    awake: Option<Box<Overmind>>,
    skill: Skill,
    random: Random,
}

/// How the specialists' departures from the others' answer have matched the others' errors.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Skill {
    count: u32,
    agreement: f32,
    departure: f32,
    error: f32,
}

impl Skill {
    fn add(&mut self, departure: f32, error: f32) {
        let keep = 1.0 - 1.0 / REVIEW_EVERY as f32;
        self.count = self.count.wrapping_add(1);
        self.agreement = keep * self.agreement + departure * error;
        self.departure = keep * self.departure + departure * departure + 1e-12;
        self.error = keep * self.error + error * error + 1e-12;
    }

    /// The share of a departure that is worth following.
    fn weight(&self) -> f32 {
        let penalty = 8.0 * self.error / self.count.clamp(1, REVIEW_EVERY) as f32 + 1e-12;
        (self.agreement / (self.departure + penalty)).clamp(0.0, 1.0)
    }

    fn has_failed(&self) -> bool {
        self.count.is_multiple_of(REVIEW_EVERY) && self.weight() * self.agreement < MIN_SKILL * self.error
    }
}

impl Specialists {
    pub fn new(alone: bool, bytes: usize, seed: u64) -> Self {
        let next_fit = if alone { Overmind::FEWEST_ROWS as u64 } else { FIRST_FIT };
        Self { alone, bytes, next_fit, random: Random::new(seed), ..Self::default() }
    }

    pub fn is_awake(&self) -> bool {
        self.awake.is_some()
    }

    /// The specialists at work, or those that would wake now.
    pub fn overmind(&self) -> Option<Overmind> {
        self.awake.as_deref().cloned().or_else(|| self.fit())
    }

    fn fit(&self) -> Option<Overmind> {
        let method = Method::Trees(Boosting { trees: 40, rate: 0.2, depth: 5 });
        Overmind::fit(
            self.sample.clone(),
            Plan { method, seed: self.random.clone().bits(), ..Plan::default() },
        )
        .ok()
    }

    /// The sample, the specialists' copy of it and a trial's rows all fit the budget.
    fn capacity(&self) -> usize {
        (self.bytes / (4 * size_of::<f64>() * (self.width + 2))).clamp(Overmind::FEWEST_ROWS, MAX_SAMPLE)
    }

    fn inputs(&self, row: &[Lanes]) -> Vec<f64> {
        let mut inputs: Vec<f64> =
            flat(row)[FIRST_INPUT..][..self.width].iter().map(|&value| value.into()).collect();
        self.unread.iter().for_each(|&input| inputs[input] = f64::NAN);
        inputs
    }

    fn departure(&self, row: &[Lanes]) -> Option<f32> {
        Some(self.awake.as_ref()?.predict(&self.inputs(row)) as f32 - row[0].0[1])
    }

    /// Gives every row the same chance of being in the sample, until that chance would be too small.
    fn draw(&mut self, row: &[Lanes], label: f64) {
        let size = self.sample.len();
        if size < self.capacity() {
            return self.sample.push(&self.inputs(row), label);
        }
        let slot = self.random.below(self.labels.min(MAX_STRIDE * size as u64) as usize);
        if slot < size {
            self.sample.set(slot, &self.inputs(row), label);
        }
    }

    /// Offers the new inputs to the specialists. The sample keeps what was imputed, so later fits build on it.
    fn end_trial(&mut self) {
        let trial = std::mem::take(&mut self.trial);
        self.trial_left = 0;
        let Some(mut overmind) = self.fit() else { return };
        let adoptions = overmind.learn(&trial);
        self.sample = overmind.history().thinned(self.capacity());
        if self.is_awake() || adoptions.iter().any(|adoption| adoption.helps) {
            self.wake(Some(overmind));
        }
        self.adoptions.extend(adoptions);
        self.adoptions.drain(..self.adoptions.len().saturating_sub(ADOPTIONS_KEPT));
    }

    fn wake(&mut self, overmind: Option<Overmind>) {
        if !self.is_awake() {
            self.skill = Skill::default();
        }
        self.awake = overmind.map(Box::new);
        self.next_fit = self.labels + self.labels.min(MAX_REFIT_INTERVAL);
    }

    fn sleep(&mut self) {
        self.awake = None;
        self.next_fit = self.labels + (3 * self.labels).min(MAX_SLEEP);
    }

    pub fn propose(&self, row: &[Lanes]) -> f32 {
        self.departure(row).map_or(0.0, |departure| self.skill.weight() * departure)
    }

    pub fn learn(&mut self, row: &[Lanes]) {
        let (error, label) = (row[0].0[0], f64::from(row[0].0[0] + row[0].0[1]));
        self.labels += 1;
        if let Some(departure) = self.departure(row) {
            self.skill.add(departure, error);
            if !self.alone && self.skill.has_failed() {
                self.sleep();
            }
        }
        // Rows from before an input came hold zero for it.
        let unread = self.unread.len();
        self.unread.retain(|&input| flat(row)[FIRST_INPUT + input] == 0.0);
        if self.unread.len() < unread {
            self.trial_left = TRIAL_ROWS.min(self.sample.len());
        }
        if self.trial_left > 0 {
            self.trial.push(&self.inputs(row), label);
            self.trial_left -= 1;
            if self.trial_left == 0 || self.trial.len() >= self.capacity() {
                self.end_trial();
            }
        } else {
            self.draw(row, label);
            if self.labels >= self.next_fit {
                self.wake(self.fit());
            }
        }
    }

    pub fn widen(&mut self, width: usize) {
        let width = width.saturating_sub(FIRST_INPUT);
        if self.sample.len() >= Overmind::FEWEST_ROWS {
            self.unread.extend(self.width..width);
        }
        self.width = width;
        self.sample = self.sample.thinned(self.capacity());
        self.sample.widen(width);
    }

    pub fn footprint(&self) -> usize {
        self.sample.footprint()
            + self.trial.footprint()
            + self.awake.as_ref().map_or(0, |overmind| overmind.footprint())
    }
}
