//! Where to divide a context: the purest of a few random cuts on every lane at once.

#![allow(clippy::needless_range_loop, reason = "see `sensemble_core::simd`")]

use fearless_simd::{f32x16, prelude::*};
use sensemble_core::{
    Random,
    simd::{LANES, Lanes},
    vectorised,
};

use super::population::Note;
use crate::members::history::History;

/// The most rows that judge a cut.
const JURY: usize = 64;
/// A context with more rows than this tries as many cuts again.
const ROWS_PER_TRY: usize = 16;
const MOST_TRIES: usize = 3;

/// The lane and the value to cut at, unless the rows are all alike.
pub fn choose(notes: &[Note], history: &History, random: &mut Random) -> Option<(usize, f32)> {
    let (mut jury, size) = ([Note::default(); JURY], notes.len().min(JURY));
    let jury = &mut jury[..size];
    if notes.len() > JURY {
        jury.fill_with(|| notes[random.below(notes.len())]);
        // In a nearly pure context, a sample would miss the few rows that a cut is for.
        let (start, common) = (random.below(notes.len()), jury[1].class());
        jury[0] = *notes[start..].iter().chain(notes).find(|note| note.class() != common)?;
    } else {
        jury.copy_from_slice(notes);
    }
    gather_classes(jury);
    let (mut best, mut purest) = (None, 0.0);
    for _ in 0..(1 + size / ROWS_PER_TRY).min(MOST_TRIES) {
        // Between two rows of different classes.
        let first = jury[random.below(size)];
        let start = random.below(size);
        let second = *jury[start..].iter().chain(&*jury).find(|note| note.class() != first.class())?;
        let (first, second) = (history.row(first.serial()), history.row(second.serial()));
        let share = 0.1 + 0.8 * random.uniform() as f32;
        vectorised!(simd => for block in 0..first.len() {
            let (a, b) = (first[block].load(simd), second[block].load(simd));
            let cuts = a + (b - a) * share;
            let mut purity = Lanes::ZERO;
            purity.store(gini(simd, jury, history, block, cuts));
            if block == 0 {
                purity.0[0] = 0.0;
            }
            let highest = purity.load(simd).reduce_max();
            if highest > purest {
                // Small contexts are divided equally well by many lanes, and none may be favoured.
                let (turn, ties) = (random.below(LANES), purity.load(simd).simd_eq(highest).to_bitmask() as u16);
                let lane = (ties.rotate_right(turn as u32).trailing_zeros() as usize + turn) % LANES;
                (best, purest) = (Some((block * LANES + lane, cuts.to_array()[lane])), highest * (1.0 - 1e-5 * (share - 0.5)));
            }
        });
    }
    best
}

/// Puts the notes of each class together. With a few classes, that is much quicker than sorting.
fn gather_classes(mut notes: &mut [Note]) {
    while let Some(class) = notes.first().map(|note| note.class()) {
        let mut gathered = 0;
        for index in 0..notes.len() {
            let belongs = notes[index].class() == class;
            notes.swap(gathered, index);
            gathered += usize::from(belongs);
        }
        notes = &mut notes[gathered..];
    }
}

/// For each lane, the rows of the `jury` less their Gini impurity once cut, or zero if one side is empty.
#[inline(always)]
fn gini<S: Simd>(simd: S, jury: &[Note], history: &History, block: usize, cuts: f32x16<S>) -> f32x16<S> {
    let zero = f32x16::splat(simd, 0.0);
    let (mut above, mut above_squares, mut below_squares) = (zero, zero, zero);
    let (mut of_class, mut start) = (zero, 0);
    for index in 0..jury.len() {
        of_class +=
            history.row(jury[index].serial())[block].load(simd).simd_gt(cuts).select(zero + 1.0, zero);
        if index + 1 == jury.len() || jury[index + 1].class() != jury[index].class() {
            let below = zero + (index + 1 - start) as f32 - of_class;
            above += of_class;
            above_squares += of_class * of_class;
            below_squares += below * below;
            (of_class, start) = (zero, index + 1);
        }
    }
    let below = zero + jury.len() as f32 - above;
    (above * below).simd_gt(0.0).select(above_squares / above + below_squares / below, zero)
}
