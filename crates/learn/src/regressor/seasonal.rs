//! Seasonal autoregression of the residuals: errors that return each day, or at the same place in each batch.
//!
//! No period is named or sought. Every lag at which errors have resembled each other beyond chance has a say in
//! a prediction from the past errors, and the answer follows that as far as that has paid.

#![allow(clippy::needless_range_loop, reason = "see `sensemble_core::simd`")]

use fearless_simd::{f32x16, prelude::*};
use sensemble_core::simd::{LANES, Lanes, flat, flat_mut, flush};
use sensemble_core::stats::RunningMean;
use sensemble_core::{packed, vectorised};
use serde::{Deserialize, Serialize};

/// The longest lag, which is a week of half hours and more.
const LAGS: usize = 32 * LANES;
const MEMORY: f32 = 4000.0;
/// A correlation counts for what it has beyond this many of its standard errors.
const SIGNIFICANCE: f32 = 2.0;
const REFIT_EVERY: u64 = 64;
/// Errors are measured in the typical one of this many labels, and clipped at so many.
const SCALE_MEMORY: f64 = 500.0;
const CLIP: f32 = 3.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SeasonalResidual {
    /// The errors of the last steps in a ring, written twice so that they can be read in one piece.
    #[serde(with = "packed")]
    past: Vec<f32>,
    /// The step after the latest of them.
    next: u64,
    /// The mean product of two errors at each lag, the longest first, and the say that it gives.
    #[serde(with = "packed")]
    products: Vec<Lanes>,
    #[serde(with = "packed")]
    coefficients: Vec<Lanes>,
    scale: f64,
    power: RunningMean,
    /// How the predictions have matched the errors, and their own size.
    agreement: f32,
    energy: f32,
}

/// The predicted error of one step, and what was added to the answer for it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SeasonalTerm {
    predicted: f32,
    pub added: f32,
}

impl SeasonalResidual {
    pub fn new() -> Self {
        let zeros = vec![Lanes::ZERO; LAGS / LANES];
        Self { past: vec![0.0; 2 * LAGS], products: zeros.clone(), coefficients: zeros, ..Self::default() }
    }

    /// The predicted error at `step`, if the step before has its label. Errors that are heard of later last so long
    /// that they resemble each other at every lag.
    pub fn cycle(&self, step: u64) -> Option<SeasonalTerm> {
        let past = (step == self.next).then(|| window(&self.past, step))?;
        let predicted = vectorised!(simd => {
            let mut sum = Lanes::ZERO.load(simd);
            for block in 0..LAGS / LANES {
                sum += f32x16::load_array_ref(simd, &past[block]) * self.coefficients[block].load(simd);
            }
            sum.reduce_sum()
        });
        let trust = (self.agreement / (self.energy + 1.0)).clamp(0.0, 1.0);
        Some(SeasonalTerm { predicted, added: trust * predicted * self.scale.sqrt() as f32 })
    }

    /// Learns the `error` of the answer at `step`, which had this `cycle` added.
    pub fn learn(&mut self, step: u64, cycle: Option<SeasonalTerm>, error: f32) {
        if step < self.next {
            return;
        }
        let error = cycle.map_or(0.0, |cycle| self.compare(step, cycle.predicted, error + cycle.added));
        for at in self.next.max(step.saturating_sub(LAGS as u64))..=step {
            let (scaled, error) = (at as usize % LAGS, if at == step { error } else { 0.0 });
            (self.past[scaled], self.past[scaled + LAGS]) = (error, error);
        }
        self.next = step + 1;
    }

    /// Compares `error` with its prediction and with the past ones, and gives it in their unit.
    fn compare(&mut self, step: u64, predicted: f32, error: f32) -> f32 {
        let rate = 1.0 / f64::from(self.power.count + 1.0).min(SCALE_MEMORY);
        self.scale += rate * (f64::from(error).powi(2) + 1e-20 - self.scale);
        let error = (error / self.scale.sqrt() as f32).clamp(-CLIP, CLIP);
        self.agreement = flush(0.999 * self.agreement + predicted * error);
        self.energy = flush(0.999 * self.energy + predicted * predicted);
        let (rate, past) = (self.power.add(error * error, MEMORY), window(&self.past, step));
        vectorised!(simd => for block in 0..LAGS / LANES {
            let product = &mut self.products[block];
            let term = f32x16::load_array_ref(simd, &past[block]) * (rate * error);
            product.store(flush(product.load(simd) * (1.0 - rate) + term));
        });
        if step.is_multiple_of(REFIT_EVERY) {
            let (inverse, threshold) = (1.0 / (self.power.mean + 1e-6), SIGNIFICANCE * rate.sqrt());
            for (coefficient, product) in
                flat_mut(&mut self.coefficients).iter_mut().zip(flat(&self.products))
            {
                *coefficient = (product * inverse - threshold).max(0.0);
            }
        }
        error
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.past[..]) + 2 * size_of_val(&self.products[..])
    }
}

/// The errors before `step`, the oldest first.
fn window(past: &[f32], step: u64) -> &[[f32; LANES]] {
    past[step as usize % LAGS..][..LAGS].as_chunks().0
}
