//! Context agents as AMOEBA has them (Verstaevel et al., 2017, section 3.4.2): boxes that may overlap.
//!
//! A valid context refits after a small error and shrinks after a large one, and destroys itself when it has
//! become too small. A near miss that would have been right grows to take the row in. If none was right, a
//! context is born. Errors are judged against the population's own, so no threshold has a unit.
//!
//! Free boxes cover little of a space of many inputs, which is why the default [`contexts`](super::contexts)
//! nest. The local model is the same.

mod ranges;

use fearless_simd::prelude::*;
use sensemble_core::simd::{LANES, Lanes};
use sensemble_core::stats::{RunningMean, RunningVariance};
use sensemble_core::{packed, vectorised};
use serde::{Deserialize, Serialize};

use super::contexts::context::{Context, Moments, Prior};
use crate::models::{VARIANCE_FLOOR, reserve};
pub use ranges::Ranges;

/// An error is large beyond this many of the population's mean errors, which 2% of Gaussian errors are.
const LARGE_ERROR: f32 = 3.0;
const ERROR_MEMORY: f32 = 500.0;
/// Against a newborn's reach: how near a miss must be, and how narrow a range is too small.
const NEAR_MISS: f32 = 0.5;
const TOO_SMALL: f32 = 0.2;
/// Stands for the deviation of a column that has always been zero, so that contexts outlive its first move.
const UNKNOWN_SPREAD: f32 = 4.0;
const SPREAD_MEMORY: f32 = 4000.0;
/// Every context looks at every row, so this bounds the time that a row takes.
const MAX_BOXES: usize = 1024;
const BOX_SIZE: usize = size_of::<(Ranges, Context, Moments)>();

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Boxes {
    #[serde(with = "packed")]
    ranges: Vec<Ranges>,
    /// A model's `latest` is the last row at which its context was valid.
    #[serde(with = "packed")]
    models: Vec<Context>,
    #[serde(with = "packed")]
    moments: Vec<Moments>,
    spreads: [RunningVariance; LANES],
    error: RunningMean,
    reach: f32,
    rows: u64,
    capacity: usize,
    width: usize,
}

/// What one context knows.
pub struct BoxSummary {
    pub ranges: Ranges,
    pub centre: Lanes,
    /// Its answer at the centre.
    pub proposal: f32,
    /// The rows since it was last valid.
    pub staleness: u64,
}

impl Boxes {
    /// A newborn reaches `reach` of each input's deviations either side of its first row.
    pub fn new(reach: f32, bytes: usize) -> Self {
        // Until rows say otherwise, columns are in units near one.
        let spread = RunningVariance { centre: RunningMean { mean: 0.0, count: 4.0 }, variance: 1.0 };
        let capacity = (bytes / BOX_SIZE).clamp(1, MAX_BOXES);
        Self { spreads: [spread; LANES], reach, capacity, width: 1, ..Self::default() }
    }

    pub fn summaries(&self) -> impl Iterator<Item = BoxSummary> {
        self.ranges.iter().zip(&self.models).map(|(&ranges, model)| {
            let centre =
                Lanes(std::array::from_fn(|column| 0.5 * (ranges.low.0[column] + ranges.high.0[column])));
            let proposal = vectorised!(simd => model.propose(simd, &centre));
            BoxSummary { ranges, centre, proposal, staleness: self.rows - model.latest }
        })
    }

    /// `measure` of each input column's variance, and zero in the other columns.
    fn by_column(&self, measure: impl Fn(f32) -> f32) -> Lanes {
        let mut lanes = Lanes::ZERO;
        (1..self.width)
            .for_each(|column| lanes.0[column] = measure(self.spreads[column].variance + VARIANCE_FLOOR));
        lanes
    }

    fn newborn_reach(&self) -> Lanes {
        Lanes(self.spreads.map(|RunningVariance { centre, variance }| {
            self.reach * if centre.mean == 0.0 { UNKNOWN_SPREAD } else { (variance + VARIANCE_FLOOR).sqrt() }
        }))
    }

    /// The valid contexts answer, each by its experience, or else the nearest. Returns the answer and the nearest,
    /// and tells `close` of each context that is valid or a near miss, and whether it is valid.
    #[inline(always)]
    fn answer_and_nearest<S: Simd>(
        &self,
        simd: S,
        row: &Lanes,
        mut close: impl FnMut(usize, bool),
    ) -> (f32, Option<&Context>) {
        let scale = self.by_column(|variance| 1.0 / (self.reach * variance.sqrt()));
        let (mut sum, mut weight, mut nearest, mut least) = (0.0, 0.0, None, f32::INFINITY);
        for at in 0..self.ranges.len() {
            let (model, miss) = (&self.models[at], self.ranges[at].miss(simd, row, &scale));
            if miss == 0.0 {
                sum += model.count * model.propose(simd, row);
                weight += model.count;
            }
            if miss < NEAR_MISS * NEAR_MISS {
                close(at, miss == 0.0);
            }
            if miss < least {
                (nearest, least) = (Some(model), miss);
            }
        }
        match nearest {
            _ if weight > 0.0 => (sum / weight, nearest),
            Some(model) => (model.propose(simd, row), nearest),
            None => (0.0, None),
        }
    }

    #[inline(always)]
    fn adapt<S: Simd>(&mut self, simd: S, row: &Lanes) {
        let mut close = Vec::new();
        let (answer, nearest) = self.answer_and_nearest(simd, row, |at, valid| close.push((at, valid)));
        let slopes = nearest.map_or(Lanes::ZERO, |model| model.weights);
        let (label, tolerance, reach) = (row.0[0], LARGE_ERROR * self.error.mean, self.newborn_reach());
        self.error.add((answer - label).abs(), ERROR_MEMORY);

        let mut served = false;
        // From the last, as one that dies gives its place to the last.
        for (at, valid) in close.into_iter().rev() {
            if (self.models[at].propose(simd, row) - label).abs() <= tolerance {
                self.ranges[at].include(row);
                self.refit(simd, at, row);
                served = true;
            } else if valid {
                self.models[at].latest = self.rows;
                let column = self.ranges[at].exclude(row, 1..self.width);
                if column.is_none_or(|column| self.ranges[at].width(column) < TOO_SMALL * reach.0[column]) {
                    self.destroy(at);
                }
            }
        }
        if !served {
            self.give_birth(Ranges::around(row, &reach), slopes);
            self.refit(simd, self.models.len() - 1, row);
        }
    }

    /// A context has no parent, so it keeps its own slope along whatever it has not seen move.
    #[inline(always)]
    fn refit<S: Simd>(&mut self, simd: S, at: usize, row: &Lanes) {
        self.models[at].latest = self.rows;
        if self.models[at].add(simd, &mut self.moments[at], self.width, row) {
            let prior =
                Prior { weights: self.models[at].weights, variance: self.by_column(|variance| variance) };
            self.models[at].refit(simd, &mut self.moments[at], self.width, &prior);
        }
    }

    /// In a full population the stalest context makes room.
    fn give_birth(&mut self, ranges: Ranges, slopes: Lanes) {
        if self.models.len() == self.capacity {
            self.destroy((0..self.capacity).min_by_key(|&at| self.models[at].latest).unwrap_or(0));
        }
        reserve(&mut self.ranges, 1, self.capacity);
        reserve(&mut self.models, 1, self.capacity);
        reserve(&mut self.moments, 1, self.capacity);
        let mut model = Context::default();
        model.weights = slopes;
        self.ranges.push(ranges);
        self.models.push(model);
        self.moments.push(Moments::default());
    }

    fn destroy(&mut self, at: usize) {
        self.ranges.swap_remove(at);
        self.models.swap_remove(at);
        self.moments.swap_remove(at);
    }

    pub fn propose(&self, row: &[Lanes]) -> f32 {
        vectorised!(simd => self.answer_and_nearest(simd, &row[0], |_, _| {}).0)
    }

    pub fn learn(&mut self, row: &[Lanes]) {
        self.rows += 1;
        for column in 1..self.width {
            self.spreads[column].add(row[0].0[column], SPREAD_MEMORY);
        }
        vectorised!(simd => self.adapt(simd, &row[0]));
    }

    pub fn widen(&mut self, width: usize) {
        self.width = width;
    }

    pub fn forget(&mut self, column: usize) {
        let reach = self.reach * UNKNOWN_SPREAD;
        for (at, ranges) in self.ranges.iter_mut().enumerate() {
            (ranges.low.0[column], ranges.high.0[column]) = (-reach, reach);
            self.models[at].forget(&mut self.moments[at], column);
        }
    }

    pub fn footprint(&self) -> usize {
        self.models.len() * BOX_SIZE
    }
}

#[cfg(test)]
mod tests;
