//! Vectorised loops over series. Sums run in sixteen fixed lanes, so every processor gives the same bits.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

const LANES: usize = 16;

/// `out[i] = f(out[i], a[i])`.
pub fn update<A: Copy>(out: &mut [f32], a: &[A], f: impl Fn(f32, A) -> f32) {
    dispatch!(Level::new(), _ => for (out, &a) in out.iter_mut().zip(a) {
        *out = f(*out, a);
    });
}

/// `f` of every value.
pub fn map<A: Copy>(a: &[A], f: impl Fn(A) -> f32) -> Vec<f32> {
    zip(a, a, |a, _| f(a))
}

/// `f` of every pair, as far as the shorter series goes.
pub fn zip<A: Copy, B: Copy>(a: &[A], b: &[B], f: impl Fn(A, B) -> f32) -> Vec<f32> {
    let mut out = vec![0.0; a.len().min(b.len())];
    dispatch!(Level::new(), _ => for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        *out = f(a, b);
    });
    out
}

/// The sums of `f` over the pairs in which neither value is NaN, and how many those are.
pub fn sums<const K: usize>(a: &[f32], b: &[f32], f: impl Fn(f32, f32) -> [f32; K]) -> ([f32; K], f32) {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<LANES>(), b[..length].as_chunks::<LANES>());
    let pad = |rest: &[f32]| std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f32::NAN));
    let rest: ([f32; LANES], [f32; LANES]) = (pad(a_rest), pad(b_rest));
    dispatch!(Level::new(), simd => {
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let (mut totals, mut count) = ([zero; K], zero);
        for (a, b) in a.iter().zip(b).chain([(&rest.0, &rest.1)]) {
            let absent = (f32x16::load_array_ref(simd, a) + f32x16::load_array_ref(simd, b)).is_nan();
            count += absent.select(zero, one);
            for (k, total) in totals.iter_mut().enumerate() {
                let mut terms = [0.0; LANES];
                for lane in 0..LANES {
                    terms[lane] = f(a[lane], b[lane])[k];
                }
                *total += absent.select(zero, f32x16::load_array(simd, terms));
            }
        }
        (totals.map(|total| fold(total.to_array())), fold(count.to_array()))
    })
}

/// The mean of `f` over the pairs without a NaN; NaN if there are none.
pub fn mean(a: &[f32], b: &[f32], f: impl Fn(f32, f32) -> f32) -> f32 {
    let ([total], count) = sums(a, b, |a, b| [f(a, b)]);
    total / count
}

/// The correlation about zero over the pairs without a NaN, and how many those are.
pub fn correlation(a: &[f32], b: &[f32]) -> (f32, f32) {
    let ([ab, aa, bb], count) = sums(a, b, |a, b| [a * b, a * a, b * b]);
    (ab / (aa * bb).sqrt().max(f32::MIN_POSITIVE), count)
}

/// Every weighted inner product of `columns`, as a square matrix by rows.
pub fn gram(columns: &[&[f32]], weights: &[f32]) -> Vec<f64> {
    // Rows are taken in batches that stay in the cache, columns in tiles that stay in registers.
    const BATCH: usize = 1024;
    const TILE: usize = 4;
    let size = columns.len();
    let mut matrix = vec![0.0; size * size];
    let vectors = weights.len().min(BATCH).div_ceil(LANES);
    let mut packed = vec![[[0.0; LANES]; TILE]; size.div_ceil(TILE) * vectors];
    for (batch, weights) in weights.chunks(BATCH).enumerate() {
        let roots = map(weights, f32::sqrt);
        let (roots, last_roots) = roots.as_chunks::<LANES>();
        let used = weights.len().div_ceil(LANES);
        dispatch!(Level::new(), simd => {
            for (c, column) in columns.iter().enumerate() {
                let (values, last) = column[batch * BATCH..][..weights.len()].as_chunks::<LANES>();
                let tile = &mut packed[c / TILE * vectors..][..used];
                for ((slot, values), roots) in tile.iter_mut().zip(values).zip(roots) {
                    (f32x16::load_array_ref(simd, values) * f32x16::load_array_ref(simd, roots))
                        .store_array(&mut slot[c % TILE]);
                }
                if !last.is_empty() {
                    tile[used - 1][c % TILE] =
                        std::array::from_fn(|lane| last.get(lane).map_or(0.0, |v| v * last_roots[lane]));
                }
            }
            for (i, left) in packed.chunks_exact(vectors).enumerate() {
                for (j, right) in packed.chunks_exact(vectors).enumerate().take(i + 1) {
                    let mut totals = [[f32x16::splat(simd, 0.0); TILE]; TILE];
                    for (left, right) in left[..used].iter().zip(right) {
                        for (totals, left) in totals.iter_mut().zip(left) {
                            for (total, right) in totals.iter_mut().zip(right) {
                                *total += f32x16::load_array_ref(simd, left) * f32x16::load_array_ref(simd, right);
                            }
                        }
                    }
                    for (row, totals) in (i * TILE..size).zip(&totals) {
                        for (column, total) in (j * TILE..=row).zip(totals) {
                            matrix[row * size + column] += f64::from(fold(total.to_array()));
                        }
                    }
                }
            }
        });
    }
    for row in 0..size {
        for column in 0..row {
            matrix[column * size + row] = matrix[row * size + column];
        }
    }
    matrix
}

#[inline(always)]
fn fold(lanes: [f32; LANES]) -> f32 {
    let eight: [f32; 8] = std::array::from_fn(|i| lanes[i] + lanes[i + 8]);
    let four: [f32; 4] = std::array::from_fn(|i| eight[i] + eight[i + 4]);
    (four[0] + four[2]) + (four[1] + four[3])
}

/// Solves `matrix * x = right` for a positive definite matrix, given by rows `stride` apart.
pub fn solve(matrix: &mut [f64], stride: usize, mut right: Vec<f64>) -> Vec<f64> {
    let size = right.len();
    dispatch!(Level::new(), _ => for k in 0..size {
        let (above, below) = matrix.split_at_mut((k + 1) * stride);
        let pivot = &mut above[k * stride..][..size];
        // Rounding can leave nothing of a column that repeats others; it then gets no weight.
        pivot[k] = if pivot[k] > 1e-12 { pivot[k].recip() } else { 0.0 };
        for (row, i) in below.chunks_exact_mut(stride).zip(k + 1..size) {
            let factor = pivot[i] * pivot[k];
            right[i] -= factor * right[k];
            for (value, &pivot) in row[i..size].iter_mut().zip(&pivot[i..]) {
                *value -= factor * pivot;
            }
        }
    });
    for k in (0..size).rev() {
        let row = &matrix[k * stride..][..size];
        let known: f64 = row[k + 1..].iter().zip(&right[k + 1..]).map(|(a, x)| a * x).sum();
        right[k] = (right[k] - known) * row[k];
    }
    right
}
