//! One ridge regression over everything in view.

use fearless_simd::prelude::*;
use sensemble_core::linalg::ridge::{self, MAX_BLOCKS};
use sensemble_core::simd::{LANES, Lanes, dot, flat, flat_mut};
use sensemble_core::{packed, vectorised};
use serde::{Deserialize, Serialize};

use super::{Agent, FLOOR, LEAST_PENALTY};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Linear {
    memory: f32,
    caution: f32,
    count: f32,
    until_refit: u32,
    width: usize,
    intercept: f32,
    #[serde(with = "packed")]
    weights: Vec<Lanes>,
    #[serde(with = "packed")]
    mean: Vec<Lanes>,
    #[serde(with = "packed")]
    triangle: Vec<Lanes>,
    #[serde(skip)]
    work: Vec<Lanes>,
}

impl Linear {
    /// It remembers about `memory` labels, and `caution` labels' worth of evidence says that every weight is zero.
    pub fn new(memory: f32, caution: f32) -> Self {
        Self { memory, caution, ..Self::default() }
    }

    /// A regression on all of `rows` at once.
    pub fn fit(rows: impl Iterator<Item = Vec<Lanes>>, width: usize) -> Self {
        let mut line = Self::new(f32::MAX, 1.0);
        line.widen(width);
        rows.for_each(|mut row| line.learn(&mut row));
        vectorised!(simd => line.refit(simd, &[]));
        line
    }

    /// Learns `row` as if it came `weight` times. Its caution takes each lane to vary by at least `variances`.
    pub fn learn_weighted(&mut self, row: &mut [Lanes], weight: f32, variances: &[f32]) {
        self.count = (self.count + weight).min(self.memory);
        vectorised!(simd => {
            ridge::add(simd, &mut self.mean, &mut self.triangle, self.width, row, weight / self.count);
            match self.until_refit {
                0 => self.refit(simd, variances),
                _ => self.until_refit -= 1,
            }
        });
    }

    /// Its answer without the intercept.
    pub fn slope(&self, row: &[Lanes]) -> f32 {
        vectorised!(simd => dot(simd, row, &self.weights))
    }

    /// The squared Mahalanobis distance of `row` from the rows learned, for each input.
    pub fn strangeness(&self, row: &mut [Lanes]) -> f32 {
        // Solving with the row's deviation in place of the label's co-moments applies the inverse covariance.
        let (mut triangle, mut work) = (self.triangle.clone(), self.triangle.clone());
        let deviation = flat_mut(row);
        for lane in 1..self.width {
            deviation[lane] -= flat(&self.mean)[lane];
            triangle[ridge::start(lane)].0[0] = deviation[lane];
        }
        let (penalty, weights) = (self.penalty(&[]), &mut [Lanes::ZERO; MAX_BLOCKS][..row.len()]);
        vectorised!(simd => {
            ridge::solve(simd, &mut triangle, &mut work, self.width, &penalty, weights);
            dot(simd, row, weights) / self.width as f32
        })
    }

    fn penalty(&self, variances: &[f32]) -> [Lanes; MAX_BLOCKS] {
        let (mut penalty, share) =
            ([Lanes::ZERO; MAX_BLOCKS], self.caution / self.count.max(1.0) + LEAST_PENALTY);
        for lane in 0..self.width {
            let variance =
                ridge::variance(&self.triangle, lane).max(variances.get(lane).copied().unwrap_or(0.0));
            flat_mut(&mut penalty)[lane] = variance * share + FLOOR;
        }
        penalty
    }

    #[inline(always)]
    fn refit<S: Simd>(&mut self, simd: S, variances: &[f32]) {
        let penalty = self.penalty(variances);
        self.work.resize(self.triangle.len(), Lanes::ZERO);
        self.weights.fill(Lanes::ZERO);
        ridge::solve(simd, &mut self.triangle, &mut self.work, self.width, &penalty, &mut self.weights);
        self.intercept = ridge::intercept(simd, &self.mean, &self.weights);
        // The wait grows with the width, as the cost of a refit does.
        self.until_refit =
            (self.count / 16.0).min(4.0 * self.width as f32).max((variances.len() / 8) as f32) as u32;
    }
}

impl Agent for Linear {
    fn propose(&self, row: &[Lanes]) -> f32 {
        self.intercept + self.slope(row)
    }

    fn learn(&mut self, row: &mut [Lanes]) {
        self.learn_weighted(row, 1.0, &[]);
    }

    fn widen(&mut self, width: usize) {
        self.width = width;
        self.weights.resize(width.div_ceil(LANES), Lanes::ZERO);
        self.mean.resize(width.div_ceil(LANES), Lanes::ZERO);
        self.triangle.resize(ridge::start(width), Lanes::ZERO);
    }

    fn forget(&mut self, lane: usize) {
        flat_mut(&mut self.weights)[lane] = 0.0;
        ridge::forget(&mut self.mean, &mut self.triangle, self.width, lane);
        self.intercept = vectorised!(simd => ridge::intercept(simd, &self.mean, &self.weights));
    }

    fn footprint(&self) -> usize {
        2 * size_of_val(&self.triangle[..]) + 2 * size_of_val(&self.mean[..])
    }
}
