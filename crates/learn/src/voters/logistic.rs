//! Multinomial logistic regression, by Newton's method on a stream.
//!
//! A Newton step is a weighted ridge regression, so each class has a [`Linear`] member that learns what its
//! log-odds should have been. Each new row is followed by a remembered one, which mends what was learned from
//! it under worse weights.

use serde::{Deserialize, Serialize};

use super::{Voting, class};
use crate::math::lanes::{Lanes, MAX_BLOCKS, flat};
use crate::math::{Spread, softmax};
use crate::members::{Agent, history::History, linear::Linear};
use crate::{MOST_CLASSES, Random};

/// In rows of even odds: how many a class remembers, and how many say that every weight is zero.
const LOGISTIC_MEMORY: f32 = 2000.0;
const CAUTION: f32 = 4.0;
const REMEMBERED: usize = 4096;
/// A row that a class got this nearly right teaches it nothing.
const SETTLED: f32 = 0.002;
/// Newton's step overshoots from far on the wrong side, so it starts from no lower a probability than this.
const LEAST_RIGHT: f32 = 0.2;
/// A class learns only the rows near its edge, in which a feature may stand still. Its caution takes each
/// to have at least this share of its variance over all rows.
const LEAST_VARIANCE: f32 = 0.3;
/// The log-odds of a class that there is no room for.
const UNSEATED: f32 = -4.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Logistic {
    /// What a new class starts from.
    blank: Linear,
    lines: Vec<Linear>,
    history: History,
    random: Random,
    spreads: Vec<Spread>,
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

    fn scores(&self, row: &[Lanes], scores: &mut [f32]) {
        scores.fill(UNSEATED);
        scores.iter_mut().zip(&self.lines).for_each(|(score, line)| *score = line.propose(row));
        // Of two classes, one line says it all.
        if let [first, second] = scores {
            *second = -*first;
        }
    }

    /// Teaches `row` to its own class and to one rival, drawn by its probability.
    fn step(&mut self, row: &[Lanes]) {
        let (mut scores, mut probabilities) = ([0.0; MOST_CLASSES], [0.0; MOST_CLASSES]);
        let (scores, probabilities) = (&mut scores[..self.classes], &mut probabilities[..self.classes]);
        self.scores(row, scores);
        probabilities.copy_from_slice(scores);
        softmax(probabilities);
        let actual = class(row);
        let right = std::mem::take(&mut probabilities[actual]).max(1e-6);
        if right > 1.0 - SETTLED {
            return;
        }
        let mut left = self.random.uniform() as f32 * (1.0 - right);
        let rival = probabilities.iter().position(|share| {
            left -= share;
            left < 0.0
        });
        let assumed = right.max(LEAST_RIGHT);
        let shortfall = (assumed / (1.0 - assumed) * (1.0 - right) / right).ln();
        // Each of the two goes half of the way.
        let (step, weight) = (0.5 * (shortfall + 1.0 / assumed), 4.0 * assumed * (1.0 - assumed));
        let learners = if self.classes == 2 { 1 } else { self.lines.len() };
        for (class, step) in [(Some(actual), step), (rival, -step)] {
            if let Some(class) = class.filter(|&class| class < learners) {
                let lesson = &mut [Lanes::ZERO; MAX_BLOCKS][..row.len()];
                lesson.copy_from_slice(row);
                lesson[0].0[0] = scores[class] + step;
                self.lines[class].learn_weighted(lesson, weight, &self.variances);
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
        self.scores(row, probabilities);
        softmax(probabilities);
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
        self.spreads.resize(width, Spread::default());
        self.variances.resize(width, 0.0);
        self.seat();
        self.lines.iter_mut().for_each(|line| line.widen(width));
    }

    fn forget(&mut self, lane: usize) {
        self.history.forget(lane);
        self.spreads[lane] = Spread::default();
        self.lines.iter_mut().for_each(|line| line.forget(lane));
    }

    fn footprint(&self) -> usize {
        (1 + self.lines.len()) * self.blank.footprint() + self.history.footprint()
    }
}
