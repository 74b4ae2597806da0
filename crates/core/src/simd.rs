//! Portable SIMD: sixteen `f32`s as the unit of all vector work.
//!
//! The width is logical: every processor adds the same lanes in the same order and rounds alike, so results
//! are equal to the bit whatever instructions are chosen at run time.
//!
//! Kernels loop over indices: iterator adaptors are not reliably inlined into a function that has its own
//! target features, and then cost several times the arithmetic.

use bytemuck::{Pod, Zeroable};
#[doc(hidden)]
pub use fearless_simd::dispatch;
use fearless_simd::{Level, f32x16, prelude::*};

/// The numbers in one vector.
pub const LANES: usize = 16;

/// One cache line of numbers.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    /// Zero in every lane.
    pub const ZERO: Self = Self([0.0; LANES]);

    /// `values`, then zeros.
    #[inline]
    pub const fn starting_with(values: &[f32]) -> Self {
        let mut lanes = Self::ZERO;
        lanes.0.split_at_mut(values.len()).0.copy_from_slice(values);
        lanes
    }

    /// Into registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    /// From registers.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, vector: f32x16<S>) {
        vector.store_array(&mut self.0);
    }
}

/// The best vector instructions that the processor is known to have.
#[inline]
pub fn level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

/// Evaluates an expression with the processor's best vector instructions. Whatever it calls must be
/// `#[inline(always)]` to be compiled with them.
#[macro_export]
macro_rules! vectorised {
    ($simd:pat => $work:expr) => {
        $crate::simd::dispatch!($crate::simd::level(), $simd => $work)
    };
}

/// The numbers of `blocks`, in order.
#[inline(always)]
pub fn flat(blocks: &[Lanes]) -> &[f32] {
    bytemuck::cast_slice(blocks)
}

/// As [`flat`], to change them.
#[inline(always)]
pub fn flat_mut(blocks: &mut [Lanes]) -> &mut [f32] {
    bytemuck::cast_slice_mut(blocks)
}

/// The inner product. `a` must not be empty, nor longer than `b`.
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
pub fn flush<T: core::ops::Add<f32, Output = T> + core::ops::Sub<f32, Output = T>>(value: T) -> T {
    const TINY: f32 = 1.0 / (1 << 24) as f32;
    value + TINY - TINY
}
