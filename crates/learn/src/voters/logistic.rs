//! Logistic regression of each class against the rest, by Newton's method on a stream.
//!
//! A Newton step is a weighted ridge regression, so each class has a [`Linear`] member that learns what its
//! log-odds should have been. Each new row is followed by a remembered one, which mends what was learned from
//! it under worse weights.

use sensemble_core::{
    Random,
    linalg::ridge::MAX_BLOCKS,
    simd::{Lanes, flat},
    stats::RunningVariance,
};
use serde::{Deserialize, Serialize};

use super::{Voting, class};
use crate::math::{normalise, quick};
use crate::members::{Agent, history::History, linear::Linear};

/// In rows of even odds: how many a class remembers, and how many say that every weight is zero.
const LOGISTIC_MEMORY: f32 = 2000.0;
const CAUTION: f32 = 4.0;
const REMEMBERED: usize = 4096;
/// A row is sure to be learned if it is this wrong. Many classes must be sparing.
const SAMPLED: f32 = 0.1;
const SAMPLED_OF_TWO: f32 = 0.01;
/// Newton's step overshoots from far on the wrong side, so it starts from no lower log-odds than this.
const LEAST_MARGIN: f32 = -1.5;
/// A class learns only the rows near its edge, in which a feature may stand still. Its caution takes each
/// to have at least this share of its variance over all rows.
const LEAST_VARIANCE: f32 = 0.3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Logistic {
    /// What a new class starts from.
    blank: Linear,
    lines: Vec<Linear>,
    history: History,
    random: Random,
    spreads: Vec<RunningVariance>,
    variances: Vec<f32>,
    classes: usize,
    bytes: usize,
}

impl Logistic {
    pub fn new(bytes: usize, seed: u64) -> Self {
        let (blank, history) = (Linear::new(LOGISTIC_MEMORY, CAUTION), History::new(REMEMBERED));
        let (lines, spreads, variances) = Default::default();
        Self { blank, lines, history, random: Random::new(seed), spreads, variances, classes: 0, bytes }
    }

    /// Of two classes, one line says it all.
    fn lines_in_use(&self) -> usize {
        if self.classes == 2 { 1 } else { self.lines.len() }
    }

    fn step(&mut self, row: &[Lanes]) {
        let (actual, in_use) = (class(row), self.lines_in_use());
        for (class, line) in self.lines[..in_use].iter_mut().enumerate() {
            let side = if class == actual { 1.0 } else { -1.0 };
            let margin = (side * line.propose(row)).max(LEAST_MARGIN);
            let wrong = sigmoid(-margin);
            // Rows that it nearly got right are many and say little, so a sample of them stands for all.
            let sampled = if in_use == 1 { SAMPLED_OF_TWO } else { SAMPLED };
            if wrong > sampled * self.random.uniform() as f32 {
                let lesson = &mut [Lanes::ZERO; MAX_BLOCKS][..row.len()];
                lesson.copy_from_slice(row);
                lesson[0].0[0] = side * (margin + 1.0 / (1.0 - wrong));
                line.learn_weighted(lesson, 4.0 * wrong.max(sampled) * (1.0 - wrong), &self.variances);
            }
        }
    }

    fn seat(&mut self) {
        let affordable = (self.bytes / 2 / self.blank.footprint()).saturating_sub(1).max(1);
        self.lines.resize(self.classes.min(affordable), self.blank.clone());
    }
}

impl Voting for Logistic {
    fn vote(&self, row: &[Lanes], probabilities: &mut [f32]) -> Option<f32> {
        let lines = &self.lines[..self.lines_in_use()];
        probabilities.iter_mut().zip(lines).for_each(|(share, line)| *share = sigmoid(line.propose(row)));
        if let [first, second] = probabilities {
            *second = 1.0 - *first;
        }
        normalise(probabilities);
        None
    }

    fn learn(&mut self, row: &mut [Lanes]) {
        if class(row) >= self.classes {
            self.classes = class(row) + 1;
            self.seat();
        }
        for ((spread, variance), &value) in self.spreads.iter_mut().zip(&mut self.variances).zip(flat(row)) {
            spread.add(value, REMEMBERED as f32);
            *variance = LEAST_VARIANCE * spread.variance;
        }
        self.history.push(row);
        self.step(row);
        row.copy_from_slice(self.history.row(self.history.draw(usize::MAX, &mut self.random)));
        self.step(row);
    }

    fn widen(&mut self, width: usize) {
        self.blank.widen(width);
        self.history.widen_within(width, self.bytes / 2);
        self.spreads.resize(width, RunningVariance::default());
        self.variances.resize(width, 0.0);
        self.seat();
        self.lines.iter_mut().for_each(|line| line.widen(width));
    }

    fn forget(&mut self, lane: usize) {
        self.history.forget(lane);
        self.spreads[lane] = RunningVariance::default();
        self.lines.iter_mut().for_each(|line| line.forget(lane));
    }

    fn footprint(&self) -> usize {
        (1 + self.lines.len()) * self.blank.footprint() + self.history.footprint()
    }
}

fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + quick::exp(-log_odds.max(-30.0)))
}
