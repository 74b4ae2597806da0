//! Extremely randomised splits by variance reduction, tried on every column at once.

use fearless_simd::{f32x16, prelude::*};
use sensemble_core::simd::{LANES, Lanes};
use sensemble_core::{Random, vectorised};

use super::context::Context;

pub const MAX_BIRTH_ROWS: usize = 128;

/// Cuts tried on each column. More would make the populations alike, and their mean no better than one.
const TRIES: usize = 3;
/// The least share of the rows that each side must get.
const MIN_SIDE: f32 = 0.15;
/// A linear fit leaves errors that hardly differ between two sides. Leaving this much of the fit in them
/// favours the inputs that matter, along which a bend is likeliest.
const FIT_KEPT: f32 = 0.3;

/// The column and the value to cut at, unless no column varies enough.
pub fn choose(
    context: &Context,
    rows: &[Lanes],
    gains: &mut [f32; LANES],
    random: &mut Random,
) -> Option<(usize, f32)> {
    let mut errors = [0.0; MAX_BIRTH_ROWS];
    let errors = &mut errors[..rows.len()];
    vectorised!(simd => for index in 0..rows.len() {
        errors[index] = rows[index].0[0] - (1.0 - FIT_KEPT) * context.propose(simd, &rows[index]);
    });
    let count = rows.len() as f32;
    let mean = errors.iter().sum::<f32>() / count;
    errors.iter_mut().for_each(|error| *error -= mean);
    let variance = errors.iter().map(|error| error * error).sum::<f32>() / count + f32::MIN_POSITIVE;

    let mut best: Option<(usize, f32, f32)> = None;
    for _ in 0..TRIES {
        let [a, b] = [(); 2].map(|()| &rows[random.below(rows.len())].0);
        let cuts = Lanes(std::array::from_fn(|column| 0.5 * (a[column] + b[column])));
        let (above, sums) = vectorised!(simd => tally(simd, rows, errors, &cuts));
        for column in
            (1..LANES).filter(|&column| above[column].min(count - above[column]) >= MIN_SIDE * count)
        {
            let gain =
                sums[column] * sums[column] * count / (above[column] * (count - above[column]) * variance);
            gains[column] += 0.02 * (gain - gains[column]);
            // A few dozen rows say little alone, so the column's past gains count as much.
            let score = gain + gains[column];
            if gain > 0.0 && best.is_none_or(|(.., best)| score > best) {
                best = Some((column, cuts.0[column], score));
            }
        }
    }
    best.map(|(column, cut, _)| (column, cut))
}

/// For each column, how many rows lie above its cut and the sum of their errors.
#[inline(always)]
fn tally<S: Simd>(simd: S, rows: &[Lanes], errors: &[f32], cuts: &Lanes) -> ([f32; LANES], [f32; LANES]) {
    let zero = f32x16::splat(simd, 0.0);
    let (mut above, mut sums) = (zero, zero);
    for index in 0..rows.len() {
        let side = rows[index].load(simd).simd_gt(cuts.load(simd)).select(zero + 1.0, zero);
        above += side;
        sums += side * errors[index];
    }
    (above.to_array(), sums.to_array())
}
