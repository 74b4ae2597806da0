//! The arithmetic of dense layers of 32 units.

#![allow(clippy::needless_range_loop, reason = "see `sensemble_core::simd`")]

use fearless_simd::{f32x16, prelude::*};
use sensemble_core::simd::{LANES, Lanes, flat, flat_mut};

/// Unit 0 of a layer, like column 0 of the input, is the constant one.
pub const UNITS: usize = 2 * LANES;

/// A number for each unit of a layer.
pub type Units = [Lanes; 2];

/// `out = rows × weights`, `TILE` rows at a time so that each weight is loaded once for all of them.
#[inline(always)]
pub fn multiply<S: Simd, const TILE: usize>(simd: S, rows: &[Lanes], weights: &[Units], out: &mut [Units]) {
    let (stride, rows) = (rows.len() / out.len() * LANES, flat(rows));
    for tile in 0..out.len() / TILE {
        let mut tiled = [rows; TILE];
        for row in 0..TILE {
            tiled[row] = &rows[(tile * TILE + row) * stride..][..weights.len()];
        }
        let mut sums = [[f32x16::splat(simd, 0.0); 2]; TILE];
        for column in 0..weights.len() {
            for row in 0..TILE {
                accumulate(simd, &mut sums[row], tiled[row][column], &weights[column]);
            }
        }
        store(&sums, &mut out[tile * TILE..]);
    }
}

/// `out = rowsᵀ × delta`, for a multiple of four lines.
#[inline(always)]
pub fn correlate<S: Simd>(simd: S, rows: &[Lanes], delta: &[Units], out: &mut [Units]) {
    let (stride, rows) = (rows.len() / delta.len() * LANES, flat(rows));
    for tile in 0..out.len() / 4 {
        let mut sums = [[f32x16::splat(simd, 0.0); 2]; 4];
        for row in 0..delta.len() {
            let factors = &rows[row * stride + 4 * tile..][..4];
            for column in 0..4 {
                accumulate(simd, &mut sums[column], factors[column], &delta[row]);
            }
        }
        store(&sums, &mut out[4 * tile..]);
    }
}

#[inline(always)]
pub fn accumulate<S: Simd>(simd: S, sum: &mut [f32x16<S>; 2], factor: f32, line: &Units) {
    sum[0] = line[0].load(simd).mul_add_precise(factor, sum[0]);
    sum[1] = line[1].load(simd).mul_add_precise(factor, sum[1]);
}

#[inline(always)]
fn store<S: Simd, const TILE: usize>(sums: &[[f32x16<S>; 2]; TILE], out: &mut [Units]) {
    for row in 0..TILE {
        out[row][0].store(sums[row][0]);
        out[row][1].store(sums[row][1]);
    }
}

/// Applies a rectifier whose corner is rounded by a parabola, and notes its slope.
#[inline(always)]
pub fn activate<S: Simd>(simd: S, layers: &mut [Units], slopes: &mut [Units]) {
    for row in 0..layers.len() {
        for half in 0..2 {
            let sum = layers[row][half].load(simd);
            let slope = (sum * 0.5 + 0.5).max(0.0).min(1.0);
            layers[row][half].store(slope * slope + (sum - 1.0).max(0.0) - 0.25);
            slopes[row][half].store(slope);
        }
        (layers[row][0].0[0], slopes[row][0].0[0]) = (1.0, 0.0);
    }
}

pub fn transpose(square: &[Units], out: &mut [Units]) {
    let (square, out) = (&square[..UNITS], &mut out[..UNITS]);
    for from in 0..UNITS {
        for to in 0..UNITS {
            flat_mut(&mut out[to])[from] = flat(&square[from])[to];
        }
    }
}
