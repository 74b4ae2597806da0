//! One context agent: a local ridge regression, shrunk towards its parent's.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use sensemble_core::linalg::ridge;
use sensemble_core::simd::{LANES, Lanes, flush};

use crate::models::{MIN_PENALTY, VARIANCE_FLOOR};

/// How many of its own rows a context remembers.
const CONTEXT_MEMORY: f32 = 1000.0;
/// How many rows' worth of evidence says that its model is its parent's.
const PRIOR_ROWS: f32 = 2.0;
/// A newborn's trust is this much its parent's, and otherwise one half: where narrower contexts have helped so
/// far, they are likely to help again.
const INHERITED_TRUST: f32 = 0.8;
/// How many of the parent's errors that first opinion is worth.
const PRIOR_ERRORS: f32 = 5.0;
/// How far its answer may pass the labels that it has seen, as a share of their range.
const REACH: f32 = 0.1;
/// It refits when its rows have grown by this share, or by [`MAX_REFIT_INTERVAL`].
const REFIT_GROWTH: f32 = 0.5;
const MAX_REFIT_INTERVAL: f32 = 64.0;

/// What a context needs to answer and to pass a row on: two cache lines.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Context {
    pub weights: Lanes,
    intercept: f32,
    /// The least and the greatest label that it has seen.
    lowest: f32,
    highest: f32,
    /// How far its parent's answer moves towards its own.
    pub trust: f32,
    /// The evidence for `trust`: how its departures from the parent's answer match the parent's errors.
    agreement: f32,
    departure: f32,
    /// Its mean squared error. It is only ever compared with its relatives', so no unit matters.
    pub error: f32,
    pub count: f32,
    until_refit: u32,
    /// The first of its two children, or zero.
    pub children: u32,
    /// Rows whose `column` is above `cut` belong to the second child.
    pub column: u32,
    pub cut: f32,
    /// How near the cut a row must be for the children to contest it.
    pub margin: f32,
    /// The rows gathered towards a birth.
    pub gathered: u32,
    /// The serial number of the last of them.
    pub latest: u64,
}

/// What a context needs only to learn.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Moments {
    mean: Lanes,
    /// The variance of each column at the last refit.
    pub variance: Lanes,
    triangle: [Lanes; LANES],
}

/// What a context takes from its parent.
#[derive(Default)]
pub struct Prior {
    pub weights: Lanes,
    pub variance: Lanes,
}

impl Context {
    /// The context that all others descend from.
    pub fn root() -> Self {
        Self { trust: 0.5, ..Self::default() }
    }

    /// A child of this context that has learned nothing yet.
    pub fn newborn(&self) -> Self {
        let (trust, weight) = (0.5 + INHERITED_TRUST * (self.trust - 0.5), PRIOR_ERRORS * self.error);
        Self { trust, agreement: trust * weight, departure: weight, error: self.error, ..Self::default() }
    }

    #[inline(always)]
    pub fn propose<S: Simd>(&self, simd: S, row: &Lanes) -> f32 {
        let value = self.intercept + (self.weights.load(simd) * row.load(simd)).reduce_sum();
        let reach = REACH * (self.highest - self.lowest);
        let (low, high) = (self.lowest - reach, self.highest + reach);
        let value = if value > low { value } else { low };
        if value < high { value } else { high }
    }

    #[inline(always)]
    pub fn beyond_cut(&self, row: &Lanes) -> f32 {
        row.0[self.column as usize % LANES] - self.cut
    }

    /// The child in whose ranges `row` lies.
    #[inline(always)]
    pub fn child(&self, row: &Lanes) -> usize {
        self.children as usize + usize::from(self.beyond_cut(row) > 0.0)
    }

    /// Records how its `own` answer compared with the `inherited` one, and returns their blend.
    #[inline(always)]
    pub fn update_trust(&mut self, own: f32, inherited: f32, label: f32) -> f32 {
        let departure = own - inherited;
        let blend = inherited + self.trust * departure;
        self.agreement = flush(self.agreement * 0.99 + departure * (label - inherited));
        self.departure = flush(self.departure * 0.99 + departure * departure);
        self.error = flush(self.error * 0.97 + (label - blend) * (label - blend) * 0.03);
        if self.departure > 0.0 {
            self.trust = (self.agreement / self.departure).clamp(0.0, 1.0);
        }
        blend
    }

    /// Adds `row` to its evidence, and says whether a refit is due.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, moments: &mut Moments, width: usize, row: &Lanes) -> bool {
        let label = row.0[0];
        if self.count == 0.0 || label < self.lowest {
            self.lowest = label;
        }
        if self.count == 0.0 || label > self.highest {
            self.highest = label;
        }
        self.count = (self.count + 1.0).min(CONTEXT_MEMORY);
        let mean = std::slice::from_mut(&mut moments.mean);
        ridge::add(simd, mean, &mut moments.triangle, width, &mut [*row], 1.0 / self.count);
        self.until_refit = self.until_refit.saturating_sub(1);
        self.until_refit == 0
    }

    /// Fits its model again. The penalty is in units of the parent's variances, so it needs no scaler, and
    /// a narrow context keeps its parent's slope along whatever it has not seen move.
    #[inline(always)]
    pub fn refit<S: Simd>(&mut self, simd: S, moments: &mut Moments, width: usize, parent: &Prior) {
        let width = width.min(LANES);
        for column in 0..width {
            moments.variance.0[column] = moments.triangle[column].0[column];
        }
        let (mut penalty, mut weights) = ([Lanes::ZERO], [parent.weights]);
        let variance = parent.variance.load(simd).max(moments.variance.load(simd));
        penalty[0].store(variance * (PRIOR_ROWS / self.count + MIN_PENALTY) + VARIANCE_FLOOR);
        ridge::solve(simd, &mut moments.triangle, &mut [Lanes::ZERO; LANES], width, &penalty, &mut weights);
        self.intercept = ridge::intercept(simd, &[moments.mean], &weights);
        self.weights = weights[0];
        self.until_refit = (self.count * REFIT_GROWTH).min(MAX_REFIT_INTERVAL) as u32;
    }

    pub fn forget(&mut self, moments: &mut Moments, column: usize) {
        self.intercept += std::mem::take(&mut self.weights.0[column]) * moments.mean.0[column];
        moments.variance.0[column] = 0.0;
        ridge::forget(std::slice::from_mut(&mut moments.mean), &mut moments.triangle, LANES, column);
    }
}
