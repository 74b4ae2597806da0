//! WyRand, the only source of randomness: seeded, and saved with whatever owns it.

use serde::{Deserialize, Serialize};

use crate::float::{cos, log, sqrt};

/// A seeded generator whose whole state is one number.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Random(u64);

impl Random {
    /// Equal seeds give equal sequences.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// Any 64 bits, for instance to seed another generator.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.draw(|rng| rng.u64(..))
    }

    /// Uniform in `0..count`. `count` must not be zero.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        self.draw(|rng| rng.u64(..count as u64)) as usize
    }

    /// Uniform in `[0, 1)`.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Standard normal, by the Box-Muller transform.
    #[inline]
    pub fn normal(&mut self) -> f64 {
        let radius = sqrt(-2.0 * log(1.0 - self.uniform()));
        radius * cos(core::f64::consts::TAU * self.uniform())
    }

    fn draw<T>(&mut self, draw: impl FnOnce(&mut fastrand::Rng) -> T) -> T {
        let mut rng = fastrand::Rng::with_seed(self.0);
        let value = draw(&mut rng);
        self.0 = rng.get_seed();
        value
    }
}
