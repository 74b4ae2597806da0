//! The weighted Gram matrix, from which least squares starts.

use alloc::{vec, vec::Vec};

use fearless_simd::{f32x16, prelude::*};

use crate::{float::sqrtf, kernels, simd::LANES, vectorised};

/// Rows are taken in batches that stay in the cache...
const BATCH: usize = 1024;
/// ...and columns in tiles that stay in registers.
const TILE: usize = 4;

/// Sixteen rows of a tile's columns.
#[derive(Clone)]
#[repr(align(64))]
struct Slot([[f32; LANES]; TILE]);

/// Every weighted inner product of `columns`, as a square matrix by rows.
pub fn gram(columns: &[&[f32]], weights: &[f32]) -> Vec<f64> {
    // Picking out the rows that count pays only if they are few.
    if 4 * weights.iter().map(|&weight| u32::from(weight != 0.0)).sum::<u32>() < weights.len() as u32 {
        let rows: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] != 0.0).collect();
        let pick = |column: &[f32]| rows.iter().map(|&row| column[row]).collect::<Vec<_>>();
        let picked: Vec<_> = columns.iter().map(|column| pick(column)).collect();
        return gram(&picked.iter().map(Vec::as_slice).collect::<Vec<_>>(), &pick(weights));
    }
    let size = columns.len();
    let mut matrix = vec![0.0; size * size];
    let mut slots = Vec::with_capacity(size.div_ceil(TILE) * weights.len().min(BATCH).div_ceil(LANES));
    let roots = kernels::map(weights, sqrtf);
    for (batch, roots) in roots.chunks(BATCH).enumerate() {
        slots.clear();
        vectorised!(simd => {
            for tile in columns.chunks(TILE) {
                let column = |k: usize| &tile[k.min(tile.len() - 1)][batch * BATCH..][..roots.len()];
                pack(simd, [column(0), column(1), column(2), column(3)], roots, &mut slots);
            }
            let tiles = || slots.chunks_exact(roots.len().div_ceil(LANES)).enumerate();
            for (i, left) in tiles() {
                for (j, right) in tiles().take(i + 1) {
                    for (row, products) in (i * TILE..size).zip(multiply(simd, left, right)) {
                        for (column, product) in (j * TILE..=row).zip(products) {
                            matrix[row * size + column] += f64::from(product);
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
fn pack<S: Simd>(simd: S, columns: [&[f32]; TILE], roots: &[f32], slots: &mut Vec<Slot>) {
    let (whole, rest) = roots.as_chunks::<LANES>();
    for (at, roots) in whole.iter().enumerate() {
        let mut slot = Slot([[0.0; LANES]; TILE]);
        for (lanes, column) in slot.0.iter_mut().zip(columns) {
            *lanes = (f32x16::from_slice(simd, &column[at * LANES..][..LANES])
                * f32x16::load_array_ref(simd, roots))
            .to_array();
        }
        slots.push(slot);
    }
    if !rest.is_empty() {
        let lane = |column: &[f32], lane: usize| {
            rest.get(lane).map_or(0.0, |root| root * column[whole.len() * LANES + lane])
        };
        slots.push(Slot(columns.map(|column| core::array::from_fn(|k| lane(column, k)))));
    }
}

/// Written out in full, because the compiler keeps an array that a loop indexes in memory.
#[inline(always)]
fn multiply<S: Simd>(simd: S, left: &[Slot], right: &[Slot]) -> [[f32; TILE]; TILE] {
    macro_rules! each {
        ($k:ident => $value:expr) => {
            [
                {
                    let $k = 0;
                    $value
                },
                {
                    let $k = 1;
                    $value
                },
                {
                    let $k = 2;
                    $value
                },
                {
                    let $k = 3;
                    $value
                },
            ]
        };
    }
    let mut totals = [[f32x16::splat(simd, 0.0); TILE]; TILE];
    for (left, right) in left.iter().zip(right) {
        let left = each!(k => f32x16::load_array_ref(simd, &left.0[k]));
        let right = each!(k => f32x16::load_array_ref(simd, &right.0[k]));
        totals = each!(i => each!(j => totals[i][j] + left[i] * right[j]));
    }
    // Adding neighbours four times over leaves each total in a lane of its own.
    macro_rules! halve {
        ($a:expr, $b:expr) => {{
            let (even, odd) = $a.deinterleave($b);
            even + odd
        }};
    }
    let rows = each!(i => halve!(halve!(totals[i][0], totals[i][1]), halve!(totals[i][2], totals[i][3])));
    let sums = halve!(halve!(rows[0], rows[1]), halve!(rows[2], rows[3])).to_array();
    each!(i => each!(j => sums[i * TILE + j]))
}
