//! Logistic regression of each class against the rest, by Newton's method on a stream.
//!
//! A Newton step is a weighted ridge regression, so each class has a [`Linear`] member that learns what its
//! log-odds should have been. Each new row is followed by a remembered one, which mends what was learned from
//! it under worse weights.

use sensemble_core::Random;
use sensemble_core::linalg::ridge::MAX_BLOCKS;
use sensemble_core::simd::{Lanes, flat};
use sensemble_core::stats::RunningVariance;
use serde::{Deserialize, Serialize};

use crate::math::{normalise, sigmoid};
use crate::models::{class, linear::Linear, replay::ReplayBuffer};

/// In rows of even odds: how many a class remembers, and how many say that every weight is zero.
const MEMORY: f32 = 2000.0;
const PRIOR_ROWS: f32 = 4.0;
const REMEMBERED: usize = 4096;
/// A row is sure to be learned if it is this wrong. Many classes must be sparing.
const SAMPLED: f32 = 0.1;
const SAMPLED_OF_TWO: f32 = 0.01;
/// Newton's step overshoots from far on the wrong side, so it starts from no lower log-odds than this.
const MIN_MARGIN: f32 = -1.5;
/// A class learns only the rows near its edge, in which a feature may stand still. Its ridge penalty takes each
/// to have at least this share of its variance over all rows.
const MIN_VARIANCE: f32 = 0.3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Logistic {
    /// What a new class starts from.
    blank: Linear,
    lines: Vec<Linear>,
    history: ReplayBuffer,
    random: Random,
    spreads: Vec<RunningVariance>,
    variances: Vec<f32>,
    classes: usize,
    bytes: usize,
}

impl Logistic {
    pub fn new(bytes: usize, seed: u64) -> Self {
        let (blank, history) = (Linear::new(MEMORY, PRIOR_ROWS), ReplayBuffer::new(REMEMBERED));
        Self { blank, history, random: Random::new(seed), bytes, ..Self::default() }
    }

    /// Of two classes, one line says it all.
    fn lines_in_use(&self) -> usize {
        if self.classes == 2 { 1 } else { self.lines.len() }
    }

    fn step(&mut self, row: &[Lanes]) {
        let (actual, in_use) = (class(row), self.lines_in_use());
        for (class, line) in self.lines[..in_use].iter_mut().enumerate() {
            let side = if class == actual { 1.0 } else { -1.0 };
            let margin = (side * line.propose(row)).max(MIN_MARGIN);
            let wrong = sigmoid(-margin);
            // Rows that it nearly got right are many and say little, so a sample of them stands for all.
            let sampled = if in_use == 1 { SAMPLED_OF_TWO } else { SAMPLED };
            if wrong > sampled * self.random.uniform() as f32 {
                let working = &mut [Lanes::ZERO; MAX_BLOCKS][..row.len()];
                working.copy_from_slice(row);
                working[0].0[0] = side * (margin + 1.0 / (1.0 - wrong));
                line.learn_weighted(working, 4.0 * wrong.max(sampled) * (1.0 - wrong), &self.variances);
            }
        }
    }

    fn resize_lines(&mut self) {
        let affordable = (self.bytes / 2 / self.blank.footprint()).saturating_sub(1).max(1);
        self.lines.resize(self.classes.min(affordable), self.blank.clone());
    }

    pub fn vote(&self, row: &[Lanes], probabilities: &mut [f32]) -> Option<f32> {
        let lines = &self.lines[..self.lines_in_use()];
        probabilities.iter_mut().zip(lines).for_each(|(share, line)| *share = sigmoid(line.propose(row)));
        if let [first, second] = probabilities {
            *second = 1.0 - *first;
        }
        normalise(probabilities);
        None
    }

    pub fn learn(&mut self, row: &mut [Lanes]) {
        if class(row) >= self.classes {
            self.classes = class(row) + 1;
            self.resize_lines();
        }
        for ((spread, variance), &value) in self.spreads.iter_mut().zip(&mut self.variances).zip(flat(row)) {
            spread.add(value, REMEMBERED as f32);
            *variance = MIN_VARIANCE * spread.variance;
        }
        self.history.push(row);
        self.step(row);
        row.copy_from_slice(self.history.row(self.history.draw(usize::MAX, &mut self.random)));
        self.step(row);
    }

    pub fn widen(&mut self, width: usize) {
        self.blank.widen(width);
        self.history.widen_within(width, self.bytes / 2);
        self.spreads.resize(width, RunningVariance::default());
        self.variances.resize(width, 0.0);
        self.resize_lines();
        self.lines.iter_mut().for_each(|line| line.widen(width));
    }

    pub fn forget(&mut self, column: usize) {
        self.history.forget(column);
        self.spreads[column] = RunningVariance::default();
        self.lines.iter_mut().for_each(|line| line.forget(column));
    }

    pub fn footprint(&self) -> usize {
        (1 + self.lines.len()) * self.blank.footprint() + self.history.footprint()
    }
}
