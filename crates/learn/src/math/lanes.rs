//! Sixteen `f32`s as the unit of all vector work.
//!
//! The width is logical: every processor adds the same lanes in the same order and rounds alike, so results
//! are equal to the bit whatever instructions are chosen at run time.
//!
//! Kernels loop over indices: iterator adaptors are not reliably inlined into a function that has its own
//! target features, and then cost several times the arithmetic.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, prelude::*};

pub const LANES: usize = 16;

/// The widest row that a member can be given, in [`Lanes`].
pub const MAX_BLOCKS: usize = 8;

/// One cache line of numbers.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    pub const ZERO: Self = Self([0.0; LANES]);

    /// `values`, then zeros.
    pub const fn starting_with(values: &[f32]) -> Self {
        let mut lanes = Self::ZERO;
        lanes.0.split_at_mut(values.len()).0.copy_from_slice(values);
        lanes
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, vector: f32x16<S>) {
        vector.store_array(&mut self.0);
    }
}

/// Evaluates an expression with the processor's best vector instructions. Whatever it calls must be
/// `#[inline(always)]` to be compiled with them.
macro_rules! vectorised {
    ($simd:pat => $work:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $work)
    };
}
pub(crate) use vectorised;

#[inline(always)]
pub fn flat(blocks: &[Lanes]) -> &[f32] {
    bytemuck::cast_slice(blocks)
}

#[inline(always)]
pub fn flat_mut(blocks: &mut [Lanes]) -> &mut [f32] {
    bytemuck::cast_slice_mut(blocks)
}

#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[Lanes], b: &[Lanes]) -> f32 {
    let mut sum = a[0].load(simd) * b[0].load(simd);
    for block in 1..a.len() {
        sum += a[block].load(simd) * b[block].load(simd);
    }
    sum.reduce_sum()
}

/// Rounds what has all but decayed to zero, before it becomes subnormal and slow.
#[inline(always)]
pub fn flush<T: std::ops::Add<f32, Output = T> + std::ops::Sub<f32, Output = T>>(value: T) -> T {
    const TINY: f32 = 1.0 / (1 << 24) as f32;
    value + TINY - TINY
}
