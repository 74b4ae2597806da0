//! Blocked Cholesky factorisation: symmetric matrices and their factors, in panels of sixteen columns.

use alloc::{vec, vec::Vec};
use core::array::from_fn;

use fearless_simd::{f64x8, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{float::sqrt, packed, vectorised};

/// The columns in a panel. A matrix's size is a multiple of it.
pub const PANEL: usize = 16;

/// One row of a panel.
pub type Strip = [f64; PANEL];

/// The upper triangle of a matrix: each panel holds its rows down to the end of its block on the diagonal.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Triangle {
    panels: usize,
    #[serde(with = "packed")]
    strips: Vec<Strip>,
}

#[inline]
fn start(panel: usize) -> usize {
    PANEL * panel * (panel + 1) / 2
}

impl Triangle {
    /// The bytes that a matrix of `size` rows takes.
    pub fn bytes(size: usize) -> usize {
        start(size.div_ceil(PANEL)) * size_of::<Strip>()
    }

    /// Makes this a matrix of `size` rows, from each panel's number and row.
    pub fn fill(&mut self, size: usize, mut strip: impl FnMut(usize, usize) -> Strip) {
        self.panels = size.div_ceil(PANEL);
        self.strips.clear();
        self.strips.reserve_exact(start(self.panels));
        for panel in 0..self.panels {
            self.strips.extend((0..PANEL * (panel + 1)).map(|row| strip(panel, row)));
        }
    }

    /// Its rows, padding included.
    #[inline]
    pub fn size(&self) -> usize {
        PANEL * self.panels
    }

    /// The rows of one panel.
    #[inline]
    pub fn panel(&self, panel: usize) -> &[Strip] {
        &self.strips[start(panel)..start(panel + 1)]
    }

    /// Its diagonal, padding included.
    pub fn diagonal(&self) -> impl Iterator<Item = f64> {
        (0..self.size()).map(|row| self.panel(row / PANEL)[row][row % PANEL])
    }

    /// This symmetric matrix times `vector`.
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.size()];
        vectorised!(simd => for panel in 0..self.panels {
            let (strips, above) = (self.panel(panel), PANEL * panel);
            product[above..][..PANEL].copy_from_slice(&combine(simd, strips, vector));
            for row in 0..above {
                product[row] += dot(simd, &strips[row], &vector.as_chunks().0[panel]);
            }
        });
        product
    }

    /// Turns a positive definite matrix into the upper triangle `U` for which it is `UᵀU`.
    pub fn factorise(&mut self) {
        vectorised!(simd => for panel in 0..self.panels {
            let (done, rest) = self.strips.split_at_mut(start(panel));
            let (above, block) = rest[..PANEL * (panel + 1)].split_at_mut(PANEL * panel);
            substitute(simd, done, 0, above);
            subtract_products(simd, block, above, above);
            for row in 0..PANEL {
                let pivot = sqrt(block[row][row].max(f64::MIN_POSITIVE));
                let strip: Strip = from_fn(|column| if column < row { 0.0 } else { block[row][column] / pivot });
                block[row] = strip;
                eliminate(&mut block[row + 1..], &strip[row + 1..], &strip);
            }
        });
    }

    /// Solves `Uᵀx = vector` in place, for this factor `U`.
    pub fn forward(&self, vector: &mut [f64]) {
        vectorised!(simd => for panel in 0..self.panels {
            let (above, block) = self.panel(panel).split_at(PANEL * panel);
            let mut known = combine(simd, above, vector);
            for row in 0..PANEL {
                let value = (vector[above.len() + row] - known[row]) / block[row][row];
                vector[above.len() + row] = value;
                known = from_fn(|column| known[column] + value * block[row][column]);
            }
        });
    }

    /// Solves `Ux = vector` in place, for this factor `U`.
    pub fn backward(&self, vector: &mut [f64]) {
        vectorised!(simd => for panel in (0..self.panels).rev() {
            let (strips, above, mut solved) = (self.panel(panel), PANEL * panel, [0.0; PANEL]);
            for row in (0..PANEL).rev() {
                let strip = &strips[above + row];
                solved[row] = (vector[above + row] - dot(simd, strip, &solved)) / strip[row];
            }
            vector[above..][..PANEL].copy_from_slice(&solved);
            for row in 0..above {
                vector[row] -= dot(simd, &strips[row], &solved);
            }
        });
    }

    /// Turns this factor `U` into the inverse of `UᵀU`.
    pub fn invert(&mut self) {
        // The panels of the lower triangle `U⁻ᵀ`, each from its block on the diagonal down.
        let identity = |row| from_fn(|column| f64::from(row == column));
        let mut lower: Vec<Vec<Strip>> =
            (0..self.panels).map(|panel| (0..self.size() - PANEL * panel).map(identity).collect()).collect();
        vectorised!(simd => {
            for (panel, strips) in lower.iter_mut().enumerate() {
                substitute(simd, &self.strips, panel, strips);
            }
            for panel in 0..self.panels {
                for other in 0..=panel {
                    let mut block = [[0.0; PANEL]; PANEL];
                    subtract_products(simd, &mut block, &lower[other][PANEL * (panel - other)..], &lower[panel]);
                    let negated = block.map(|strip| strip.map(|value| -value));
                    self.strips[start(panel) + PANEL * other..][..PANEL].copy_from_slice(&negated);
                }
            }
        });
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, strip: &Strip) -> [f64x8<S>; 2] {
    [f64x8::from_slice(simd, &strip[..8]), f64x8::from_slice(simd, &strip[8..])]
}

#[inline(always)]
fn store<S: Simd>(vectors: [f64x8<S>; 2], strip: &mut Strip) {
    vectors[0].store_slice(&mut strip[..8]);
    vectors[1].store_slice(&mut strip[8..]);
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &Strip, b: &Strip) -> f64 {
    let (a, b) = (load(simd, a), load(simd, b));
    (a[0] * b[0] + a[1] * b[1]).reduce_sum()
}

/// The sum of `strips`, each times its weight.
#[inline(always)]
fn combine<S: Simd>(simd: S, strips: &[Strip], weights: &[f64]) -> Strip {
    let mut total = [0.0; PANEL];
    let mut sum = load(simd, &total);
    for row in 0..strips.len() {
        let strip = load(simd, &strips[row]);
        sum = [sum[0] + strip[0] * weights[row], sum[1] + strip[1] * weights[row]];
    }
    store(sum, &mut total);
    total
}

/// Takes from each of `strips` its multiple of `pivot`.
#[inline(always)]
fn eliminate(strips: &mut [Strip], multiples: &[f64], pivot: &Strip) {
    for row in 0..strips.len() {
        for column in 0..PANEL {
            strips[row][column] -= multiples[row] * pivot[column];
        }
    }
}

/// `block -= leftᵀ right`, four rows at a time, which stay in registers. Nearly all the time is spent here.
#[inline(always)]
fn subtract_products<S: Simd>(simd: S, block: &mut [Strip], left: &[Strip], right: &[Strip]) {
    let left = &left[..right.len()];
    for top in [0, 4, 8, 12] {
        let mut sums = [[f64x8::splat(simd, 0.0); 2]; 4];
        for row in 0..4 {
            sums[row] = load(simd, &block[top + row]);
        }
        for k in 0..right.len() {
            let strip = load(simd, &right[k]);
            for row in 0..4 {
                let factor = left[k][top + row];
                sums[row] = [sums[row][0] - strip[0] * factor, sums[row][1] - strip[1] * factor];
            }
        }
        for row in 0..4 {
            store(sums[row], &mut block[top + row]);
        }
    }
}

/// Solves `UᵀX = strips` in place. The strips start at the top of block `first`, and all above them are zero.
#[inline(always)]
fn substitute<S: Simd>(simd: S, factor: &[Strip], first: usize, strips: &mut [Strip]) {
    for step in 0..strips.len() / PANEL {
        let (left, diagonal) = factor[start(first + step) + PANEL * first..].split_at(PANEL * step);
        let (solved, rest) = strips.split_at_mut(PANEL * step);
        subtract_products(simd, rest, left, solved);
        for row in 0..PANEL {
            let (inverse, [low, high]) = (1.0 / diagonal[row][row], load(simd, &rest[row]));
            store([low * inverse, high * inverse], &mut rest[row]);
            let pivot = rest[row];
            eliminate(&mut rest[row + 1..PANEL], &diagonal[row][row + 1..], &pivot);
        }
    }
}
