//! Online ridge regression with exponential forgetting.

use fearless_simd::prelude::*;
use sensemble_core::linalg::ridge::{self, MAX_BLOCKS};
use sensemble_core::simd::{LANES, Lanes, dot, flat, flat_mut};
use sensemble_core::{packed, vectorised};
use serde::{Deserialize, Serialize};

use super::{MIN_PENALTY, VARIANCE_FLOOR};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Linear {
    memory: f32,
    prior_rows: f32,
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
    /// It remembers about `memory` labels, and `prior_rows` labels' worth of evidence says that every weight is zero.
    pub fn new(memory: f32, prior_rows: f32) -> Self {
        Self { memory, prior_rows, ..Self::default() }
    }

    /// A regression on all of `rows` at once.
    pub fn fit(rows: impl Iterator<Item = Vec<Lanes>>, width: usize) -> Self {
        let mut line = Self::new(f32::MAX, 1.0);
        line.widen(width);
        rows.for_each(|mut row| line.learn(&mut row));
        vectorised!(simd => line.refit(simd, &[]));
        line
    }

    /// Learns `row` as if it came `weight` times. Its ridge penalty takes each column to vary by at least `variances`.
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
    pub fn mahalanobis(&self, row: &mut [Lanes]) -> f32 {
        // Solving with the row's deviation in place of the label's co-moments applies the inverse covariance.
        let (mut triangle, mut work) = (self.triangle.clone(), self.triangle.clone());
        let deviation = flat_mut(row);
        for column in 1..self.width {
            deviation[column] -= flat(&self.mean)[column];
            triangle[ridge::start(column)].0[0] = deviation[column];
        }
        let (penalty, weights) = (self.penalty(&[]), &mut [Lanes::ZERO; MAX_BLOCKS][..row.len()]);
        vectorised!(simd => {
            ridge::solve(simd, &mut triangle, &mut work, self.width, &penalty, weights);
            dot(simd, row, weights) / self.width as f32
        })
    }

    fn penalty(&self, variances: &[f32]) -> [Lanes; MAX_BLOCKS] {
        let (mut penalty, share) =
            ([Lanes::ZERO; MAX_BLOCKS], self.prior_rows / self.count.max(1.0) + MIN_PENALTY);
        for column in 0..self.width {
            let variance =
                ridge::variance(&self.triangle, column).max(variances.get(column).copied().unwrap_or(0.0));
            flat_mut(&mut penalty)[column] = variance * share + VARIANCE_FLOOR;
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

    pub fn propose(&self, row: &[Lanes]) -> f32 {
        self.intercept + self.slope(row)
    }

    pub fn learn(&mut self, row: &mut [Lanes]) {
        self.learn_weighted(row, 1.0, &[]);
    }

    pub fn widen(&mut self, width: usize) {
        self.width = width;
        self.weights.resize(width.div_ceil(LANES), Lanes::ZERO);
        self.mean.resize(width.div_ceil(LANES), Lanes::ZERO);
        self.triangle.resize(ridge::start(width), Lanes::ZERO);
    }

    pub fn forget(&mut self, column: usize) {
        flat_mut(&mut self.weights)[column] = 0.0;
        ridge::forget(&mut self.mean, &mut self.triangle, self.width, column);
        self.intercept = vectorised!(simd => ridge::intercept(simd, &self.mean, &self.weights));
    }

    pub fn footprint(&self) -> usize {
        2 * size_of_val(&self.triangle[..]) + 2 * size_of_val(&self.mean[..])
    }
}
