//! Errors that come back: at the same hour of each day, or the same place in each batch.
//!
//! No period is named or sought. Every lag at which errors have resembled each other beyond chance has a say in
//! an *echo* of the past errors, and the answer follows the echo as far as that has paid.

#![allow(clippy::needless_range_loop, reason = "see `sensemble_core::simd`")]

use fearless_simd::{f32x16, prelude::*};
use sensemble_core::{
    packed,
    simd::{LANES, Lanes, flat, flat_mut, flush},
    stats::RunningMean,
    vectorised,
};
use serde::{Deserialize, Serialize};

/// The longest lag, which is a week of half hours and more.
const LAGS: usize = 32 * LANES;
const RHYTHM_MEMORY: f32 = 4000.0;
/// A correlation counts for what it has beyond this many of its standard errors.
const CHANCE: f32 = 2.0;
const REVIEW_EVERY: u64 = 64;
/// Errors are measured in the typical one of this many labels, and clipped at so many.
const SCALE_MEMORY: f64 = 500.0;
const WILDEST: f32 = 3.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rhythm {
    /// The errors of the last steps in a ring, written twice so that they can be read in one piece.
    #[serde(with = "packed")]
    past: Vec<f32>,
    /// The step after the latest of them.
    next: u64,
    /// The mean product of two errors at each lag, the longest first, and the say that it gives.
    #[serde(with = "packed")]
    products: Vec<Lanes>,
    #[serde(with = "packed")]
    says: Vec<Lanes>,
    scale: f64,
    power: RunningMean,
    /// How the echoes have matched the errors, and their own size.
    agreement: f32,
    loudness: f32,
}

/// The echo of one step, and what was added to the answer for it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Echo {
    heard: f32,
    pub added: f32,
}

impl Default for Rhythm {
    fn default() -> Self {
        Self {
            past: vec![0.0; 2 * LAGS],
            next: 0,
            products: vec![Lanes::ZERO; LAGS / LANES],
            says: vec![Lanes::ZERO; LAGS / LANES],
            scale: 0.0,
            power: RunningMean::default(),
            agreement: 0.0,
            loudness: 0.0,
        }
    }
}

impl Rhythm {
    /// The echo for `step`, if the step before has its label. Errors that are heard of later last so long that
    /// they resemble each other at every lag.
    pub fn echo(&self, step: u64) -> Option<Echo> {
        let past = (step == self.next).then(|| window(&self.past, step))?;
        let heard = vectorised!(simd => {
            let mut sum = Lanes::ZERO.load(simd);
            for block in 0..LAGS / LANES {
                sum += f32x16::load_array_ref(simd, &past[block]) * self.says[block].load(simd);
            }
            sum.reduce_sum()
        });
        let trust = (self.agreement / (self.loudness + 1.0)).clamp(0.0, 1.0);
        Some(Echo { heard, added: trust * heard * self.scale.sqrt() as f32 })
    }

    /// Learns the `error` of the answer at `step`, which had this `echo` added.
    pub fn learn(&mut self, step: u64, echo: Option<Echo>, error: f32) {
        if step < self.next {
            return;
        }
        let error = echo.map_or(0.0, |echo| self.compare(step, echo.heard, error + echo.added));
        for at in self.next.max(step.saturating_sub(LAGS as u64))..=step {
            let (place, error) = (at as usize % LAGS, if at == step { error } else { 0.0 });
            (self.past[place], self.past[place + LAGS]) = (error, error);
        }
        self.next = step + 1;
    }

    /// Compares `error` with its echo and with the past ones, and gives it in their unit.
    fn compare(&mut self, step: u64, heard: f32, error: f32) -> f32 {
        let rate = 1.0 / f64::from(self.power.count + 1.0).min(SCALE_MEMORY);
        self.scale += rate * (f64::from(error).powi(2) + 1e-20 - self.scale);
        let error = (error / self.scale.sqrt() as f32).clamp(-WILDEST, WILDEST);
        self.agreement = flush(0.999 * self.agreement + heard * error);
        self.loudness = flush(0.999 * self.loudness + heard * heard);
        let (rate, past) = (self.power.add(error * error, RHYTHM_MEMORY), window(&self.past, step));
        vectorised!(simd => for block in 0..LAGS / LANES {
            let product = &mut self.products[block];
            let news = f32x16::load_array_ref(simd, &past[block]) * (rate * error);
            product.store(flush(product.load(simd) * (1.0 - rate) + news));
        });
        if step.is_multiple_of(REVIEW_EVERY) {
            let (inverse, chance) = (1.0 / (self.power.mean + 1e-6), CHANCE * rate.sqrt());
            for (say, product) in flat_mut(&mut self.says).iter_mut().zip(flat(&self.products)) {
                *say = (product * inverse - chance).max(0.0);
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
