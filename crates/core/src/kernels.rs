//! Vectorised loops over series. Sums run in fixed lanes, so every processor gives the same bits.

use alloc::{vec, vec::Vec};
use core::iter::Sum;
use core::ops::{Add, Mul};

use fearless_simd::{f32x16, prelude::*};

use crate::{float::sqrtf, simd::LANES, vectorised};

/// `out[i] = f(out[i], a[i])`. The loop is vectorised only if `f` owns what it uses, as a `move` closure does.
pub fn update<A: Copy>(out: &mut [f32], a: &[A], f: impl Fn(f32, A) -> f32 + Copy) {
    vectorised!(_ => {
        // A copy that the writes to `out` cannot reach.
        let own = f;
        for (out, &a) in out.iter_mut().zip(a) {
            *out = own(*out, a);
        }
    });
}

/// `f` of every value.
pub fn map<A: Copy>(a: &[A], f: impl Fn(A) -> f32 + Copy) -> Vec<f32> {
    let mut out = vec![0.0; a.len()];
    update(&mut out, a, move |_, a| f(a));
    out
}

/// `f` of every pair, as far as the shorter series goes.
pub fn zip(a: &[f32], b: &[f32], f: impl Fn(f32, f32) -> f32 + Copy) -> Vec<f32> {
    let mut out = a[..a.len().min(b.len())].to_vec();
    update(&mut out, b, f);
    out
}

/// `f` of every triple, from series of one length.
pub fn zip3(a: &[f32], b: &[f32], c: &[f32], f: impl Fn(f32, f32, f32) -> f32 + Copy) -> Vec<f32> {
    let mut out = a.to_vec();
    vectorised!(_ => {
        let own = f;
        out.iter_mut().zip(b).zip(c).for_each(|((out, &b), &c)| *out = own(*out, b, c));
    });
    out
}

/// The sum of `columns`, each times its factor, over their first `rows` values.
pub fn combine(columns: &[(&[f32], f32)], rows: usize) -> Vec<f32> {
    let mut out = vec![0.0; rows];
    let (blocks, rest) = out.as_chunks_mut::<{ 4 * LANES }>();
    vectorised!(simd => for (block, out) in blocks.iter_mut().enumerate() {
        let mut totals = [f32x16::splat(simd, 0.0); 4];
        for &(column, factor) in columns {
            let values = column[block * 4 * LANES..][..4 * LANES].as_chunks().0;
            for (total, values) in totals.iter_mut().zip(values) {
                *total += f32x16::load_array_ref(simd, values) * factor;
            }
        }
        for (total, out) in totals.iter().zip(out.as_chunks_mut().0) {
            total.store_array(out);
        }
    });
    let done = rows - rest.len();
    vectorised!(_ => for &(column, factor) in columns {
        rest.iter_mut().zip(&column[done..]).for_each(|(out, value)| *out += value * factor);
    });
    out
}

/// The sum of `term` over the pairs, as far as the shorter series goes.
///
/// It is inlined and chooses no instructions at run time, which on short series costs more than it saves.
#[inline]
pub fn sum_over<T: Copy + Default + Add<Output = T> + Sum>(a: &[T], b: &[T], term: impl Fn(T, T) -> T) -> T {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<8>(), b[..length].as_chunks::<8>());
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
    if a.is_empty() {
        return rest;
    }
    let mut lanes = [T::default(); 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| lanes[lane] = lanes[lane] + term(a[lane], b[lane]));
    }
    (0..4).fold(rest, |sum, lane| sum + (lanes[lane] + lanes[lane + 4]))
}

/// The inner product, as far as the shorter series goes.
#[inline]
pub fn dot<T: Copy + Default + Add<Output = T> + Mul<Output = T> + Sum>(a: &[T], b: &[T]) -> T {
    sum_over(a, b, |a, b| a * b)
}

/// The sums of some terms over the pairs in which neither value is NaN, and how many those are.
///
/// A macro, because the terms are written in vectors whose type depends on the processor.
macro_rules! sums {
    ($left:expr, $right:expr, |$a:ident, $b:ident| [$($term:expr),*]) => {{
        let length = $left.len().min($right.len());
        let ((left, left_rest), (right, right_rest)) = ($left[..length].as_chunks(), $right[..length].as_chunks());
        let rest = [left_rest, right_rest].map(|rest| {
            let mut lanes = [f32::NAN; LANES];
            lanes[..rest.len()].copy_from_slice(rest);
            lanes
        });
        vectorised!(simd => {
            let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
            let (mut totals, mut count) = ([$({ stringify!($term); zero }),*], zero);
            for (left, right) in [(left, right), (&rest[..1], &rest[1..])] {
                for (a, b) in left.iter().zip(right) {
                    let ($a, $b) = (f32x16::load_array_ref(simd, a), f32x16::load_array_ref(simd, b));
                    let absent = ($a + $b).is_nan();
                    count += absent.select(zero, one);
                    for (total, term) in totals.iter_mut().zip([$($term),*]) {
                        *total += absent.select(zero, term);
                    }
                }
            }
            (totals.map(|total| fold(total.to_array())), fold(count.to_array()))
        })
    }};
}

/// The sum of the values that are not NaN, and how many those are.
pub fn total(values: &[f32]) -> (f32, usize) {
    let ([total], count) = sums!(values, values, |a, _b| [a]);
    (total, count as usize)
}

/// The mean of the values that are not NaN. Like every mean here, it is NaN if there are none.
pub fn mean(values: &[f32]) -> f32 {
    let (total, count) = total(values);
    total / count as f32
}

/// The mean absolute value, counting none for more than `cap`.
pub fn mean_size(values: &[f32], cap: f32) -> f32 {
    let ([total], count) = sums!(values, values, |a, _b| [a.abs().min(cap)]);
    total / count
}

/// The mean absolute change over `lag` steps, counting none for more than `cap`, and how many there were.
pub fn mean_change(values: &[f32], lag: usize, cap: f32) -> (f32, usize) {
    let later = values.get(lag..).unwrap_or_default();
    let ([total], count) = sums!(values, later, |a, b| [(a - b).abs().min(cap)]);
    (total / count, count as usize)
}

/// The correlation about zero over the pairs without a NaN, and how many those are.
pub fn correlation(left: &[f32], right: &[f32]) -> (f32, f32) {
    let ([ab, aa, bb], count) = sums!(left, right, |a, b| [a * b, a * a, b * b]);
    (ab / sqrtf(aa * bb).max(f32::MIN_POSITIVE), count)
}

/// The sum of the lanes, in a fixed order.
#[inline(always)]
fn fold(lanes: [f32; LANES]) -> f32 {
    let eight: [f32; 8] = core::array::from_fn(|i| lanes[i] + lanes[i + 8]);
    let four: [f32; 4] = core::array::from_fn(|i| eight[i] + eight[i + 4]);
    (four[0] + four[2]) + (four[1] + four[3])
}
