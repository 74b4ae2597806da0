//! Ridge regression from exponentially weighted co-moments.
//!
//! A row holds the label in column 0 and the inputs after it. The co-moments are the lower triangle,
//! line after line, each line padded to whole [`Lanes`]. Unlike recursive least squares they cannot wind
//! up while an input stands still.

use fearless_simd::prelude::*;

use crate::simd::{LANES, Lanes, dot, flat, flat_mut, flush};

/// The widest row, in [`Lanes`].
pub const MAX_BLOCKS: usize = 8;

/// One in the label's column.
const LABEL: Lanes = Lanes::starting_with(&[1.0]);

/// Where line `index` of the triangle starts, which is also the size of the lines before it.
#[inline(always)]
pub const fn start(index: usize) -> usize {
    let block = index / LANES;
    (block + 1) * (block * LANES / 2 + index % LANES)
}

/// The variance of one column.
#[inline(always)]
pub fn variance(triangle: &[Lanes], column: usize) -> f32 {
    triangle[start(column) + column / LANES].0[column % LANES]
}

/// Moves the mean and the first `width` lines of the triangle towards `row`, which becomes its deviation.
#[inline(always)]
pub fn add<S: Simd>(
    simd: S,
    mean: &mut [Lanes],
    triangle: &mut [Lanes],
    width: usize,
    row: &mut [Lanes],
    rate: f32,
) {
    for block in 0..row.len() {
        let deviation = row[block].load(simd) - mean[block].load(simd);
        mean[block].store(flush(mean[block].load(simd) + deviation * rate));
        row[block].store(deviation);
    }
    let keep = 1.0 - rate;
    add_outer(simd, triangle, width, keep, row, rate * keep);
}

/// `triangle = keep * triangle + scale * vector * vectorᵀ` over the first `width` lines.
#[inline(always)]
fn add_outer<S: Simd>(
    simd: S,
    triangle: &mut [Lanes],
    width: usize,
    keep: f32,
    vector: &[Lanes],
    scale: f32,
) {
    for block in 0..vector.len() {
        let lines = (width - block * LANES).min(LANES);
        for other in 0..block + 1 {
            let scaled = vector[other].load(simd) * scale;
            let mut at = start(block * LANES) + other;
            for factor in &vector[block].0[..lines] {
                triangle[at].store(triangle[at].load(simd) * keep + scaled * *factor);
                at += block + 1;
            }
        }
    }
}

/// Solves for `weights`, each pulled by its `penalty` towards the value it comes in with.
/// `work` is as long as the triangle. Column 0 of the result is zero.
#[inline(always)]
pub fn solve<S: Simd>(
    simd: S,
    triangle: &mut [Lanes],
    work: &mut [Lanes],
    width: usize,
    penalty: &[Lanes],
    weights: &mut [Lanes],
) {
    for at in 0..start(width) {
        triangle[at].store(flush(triangle[at].load(simd)));
        work[at] = triangle[at];
    }
    // Eliminate from the last input down, then substitute back up.
    let mut inverses = [0.0; MAX_BLOCKS * LANES];
    let blocks = weights.len();
    let (weights, penalty) = (flat_mut(weights), flat(penalty));
    for column in (1..width).rev() {
        let (above, line) = work.split_at_mut(start(column));
        let line = &mut line[..(column / LANES + 1).min(blocks)];
        line[0].store(line[0].load(simd) + LABEL.load(simd) * (penalty[column] * weights[column]));
        inverses[column] = 1.0 / (flat(line)[column].max(0.0) + penalty[column]);
        add_outer(simd, above, column, 1.0, line, -inverses[column]);
    }
    weights[0] = 0.0;
    for column in 1..width {
        let line = flat(&work[start(column)..]);
        let mut rest = line[0];
        for known in 1..column {
            rest -= line[known] * weights[known];
        }
        weights[column] = rest * inverses[column];
    }
}

/// The intercept that takes a fit through the mean.
#[inline(always)]
pub fn intercept<S: Simd>(simd: S, mean: &[Lanes], weights: &[Lanes]) -> f32 {
    mean[0].0[0] - dot(simd, mean, weights)
}

/// Makes it as if `column` had always been zero.
pub fn forget(mean: &mut [Lanes], triangle: &mut [Lanes], width: usize, column: usize) {
    flat_mut(mean)[column] = 0.0;
    triangle[start(column)..start(column + 1)].fill(Lanes::ZERO);
    for line in column..width {
        flat_mut(&mut triangle[start(line)..])[column] = 0.0;
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use proptest::prelude::*;

    use super::*;
    use crate::Random;

    /// Fits `label = 3 + Σ slope(column) * input` on correlated inputs, pulled towards weights of one.
    fn fit(level: Level, width: usize, pull: f32, seed: u64) -> (Vec<f32>, f32) {
        let (blocks, mut random) = (width.div_ceil(LANES), Random::new(seed));
        let (mut mean, mut triangle) = (vec![Lanes::ZERO; blocks], vec![Lanes::ZERO; start(width)]);
        for count in 1..=600 {
            let (mut row, common) = (vec![Lanes::ZERO; blocks], random.normal());
            for column in 1..width {
                let input = (common + random.normal()) as f32;
                flat_mut(&mut row)[column] = input;
                row[0].0[0] += slope(column) * input;
            }
            row[0].0[0] += 3.0;
            dispatch!(level, simd => add(simd, &mut mean, &mut triangle, width, &mut row, 1.0 / count as f32));
        }
        let (mut work, penalty) = (triangle.clone(), vec![Lanes([pull; LANES]); blocks]);
        let mut weights = vec![Lanes::ZERO; blocks];
        flat_mut(&mut weights)[1..width].fill(1.0);
        dispatch!(level, simd => solve(simd, &mut triangle, &mut work, width, &penalty, &mut weights));
        (flat(&weights)[..width].to_vec(), dispatch!(level, simd => intercept(simd, &mean, &weights)))
    }

    fn slope(column: usize) -> f32 {
        (column % 5) as f32 - 2.0
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_exact_line_is_recovered(width in 2..=MAX_BLOCKS * LANES, seed: u64) {
            let (weights, intercept) = fit(Level::new(), width, 1e-6, seed);
            prop_assert!((intercept - 3.0).abs() < 0.01);
            prop_assert!((1..width).all(|column| (weights[column] - slope(column)).abs() < 0.01));
        }

        #[test]
        fn a_strong_pull_keeps_the_prior(width in 2..40usize, seed: u64) {
            prop_assert!(fit(Level::new(), width, 1e6, seed).0[1..].iter().all(|weight| (weight - 1.0).abs() < 0.01));
        }

        #[test]
        fn vector_width_changes_no_bit(width in 2..70usize, seed: u64) {
            prop_assert_eq!(fit(Level::baseline(), width, 0.1, seed), fit(Level::new(), width, 0.1, seed));
        }
    }
}
