//! Extremely randomised splits by Gini impurity, tried on every column at once.

#![allow(clippy::needless_range_loop, reason = "see `sensemble_core::simd`")]

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, prelude::*};
use sensemble_core::simd::{LANES, Lanes};
use sensemble_core::{Random, vectorised};

use crate::models::{class, replay::ReplayBuffer};

/// The most rows that judge a cut.
const MAX_SAMPLE: usize = 64;
/// A context with more rows than this tries as many cuts again.
const ROWS_PER_TRY: usize = 16;
const MAX_TRIES: usize = 3;

/// The class of a remembered row in the low byte, and the low bits of its serial number above it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct RowRef(u32);

impl RowRef {
    pub fn of(history: &ReplayBuffer, serial: u64) -> Self {
        Self((serial as u32) << 8 | class(history.row(serial)) as u32)
    }

    #[inline(always)]
    pub fn class(self) -> usize {
        (self.0 & 0xff) as usize
    }

    /// As much of the serial number as finds the row in a history.
    #[inline(always)]
    pub fn serial(self) -> u64 {
        (self.0 >> 8).into()
    }

    pub fn is_in(self, history: &ReplayBuffer) -> bool {
        (history.count().wrapping_sub(self.serial()) & 0xff_ffff) as usize <= history.len()
    }
}

/// The column and the value to cut at, unless the rows are all alike.
pub fn choose(row_refs: &[RowRef], history: &ReplayBuffer, random: &mut Random) -> Option<(usize, f32)> {
    let (mut sample, size) = ([RowRef::default(); MAX_SAMPLE], row_refs.len().min(MAX_SAMPLE));
    let sample = &mut sample[..size];
    if row_refs.len() > MAX_SAMPLE {
        sample.fill_with(|| row_refs[random.below(row_refs.len())]);
        // In a nearly pure context, a sample would miss the few rows that a cut is for.
        let (start, common) = (random.below(row_refs.len()), sample[1].class());
        sample[0] = *row_refs[start..].iter().chain(row_refs).find(|row_ref| row_ref.class() != common)?;
    } else {
        sample.copy_from_slice(row_refs);
    }
    gather_classes(sample);
    let (mut best, mut purest) = (None, 0.0);
    for _ in 0..(1 + size / ROWS_PER_TRY).min(MAX_TRIES) {
        // Between two rows of different classes.
        let first = sample[random.below(size)];
        let start = random.below(size);
        let second =
            *sample[start..].iter().chain(&*sample).find(|row_ref| row_ref.class() != first.class())?;
        let (first, second) = (history.row(first.serial()), history.row(second.serial()));
        let share = 0.1 + 0.8 * random.uniform() as f32;
        vectorised!(simd => for block in 0..first.len() {
            let (a, b) = (first[block].load(simd), second[block].load(simd));
            let cuts = a + (b - a) * share;
            let mut purity = Lanes::ZERO;
            purity.store(gini(simd, sample, history, block, cuts));
            if block == 0 {
                purity.0[0] = 0.0;
            }
            let highest = purity.load(simd).reduce_max();
            if highest > purest {
                // Small contexts are divided equally well by many columns, and none may be favoured.
                let (turn, ties) = (random.below(LANES), purity.load(simd).simd_eq(highest).to_bitmask() as u16);
                let column = (ties.rotate_right(turn as u32).trailing_zeros() as usize + turn) % LANES;
                (best, purest) = (Some((block * LANES + column, cuts.to_array()[column])), highest * (1.0 - 1e-5 * (share - 0.5)));
            }
        });
    }
    best
}

/// Puts the rows of each class together. With a few classes, that is much quicker than sorting.
fn gather_classes(mut row_refs: &mut [RowRef]) {
    while let Some(class) = row_refs.first().map(|row_ref| row_ref.class()) {
        let mut gathered = 0;
        for index in 0..row_refs.len() {
            let belongs = row_refs[index].class() == class;
            row_refs.swap(gathered, index);
            gathered += usize::from(belongs);
        }
        row_refs = &mut row_refs[gathered..];
    }
}

/// For each column, the rows of the `sample` less their Gini impurity once cut, or zero if one side is empty.
#[inline(always)]
fn gini<S: Simd>(
    simd: S,
    sample: &[RowRef],
    history: &ReplayBuffer,
    block: usize,
    cuts: f32x16<S>,
) -> f32x16<S> {
    let zero = f32x16::splat(simd, 0.0);
    let (mut above, mut above_squares, mut below_squares) = (zero, zero, zero);
    let (mut of_class, mut start) = (zero, 0);
    for index in 0..sample.len() {
        of_class +=
            history.row(sample[index].serial())[block].load(simd).simd_gt(cuts).select(zero + 1.0, zero);
        if index + 1 == sample.len() || sample[index + 1].class() != sample[index].class() {
            let below = zero + (index + 1 - start) as f32 - of_class;
            above += of_class;
            above_squares += of_class * of_class;
            below_squares += below * below;
            (of_class, start) = (zero, index + 1);
        }
    }
    let below = zero + sample.len() as f32 - above;
    (above * below).simd_gt(0.0).select(above_squares / above + below_squares / below, zero)
}
