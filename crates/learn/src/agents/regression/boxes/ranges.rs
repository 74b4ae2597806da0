//! A context's validity ranges: a box, with one side for each column.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use sensemble_core::simd::Lanes;

/// A shrinking range stops this share of its width short of the row that it shuts out.
const CLEARANCE: f32 = 0.05;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Ranges {
    pub low: Lanes,
    pub high: Lanes,
}

impl Ranges {
    pub fn around(row: &Lanes, reach: &Lanes) -> Self {
        let side = |sign: f32| Lanes(std::array::from_fn(|column| row.0[column] + sign * reach.0[column]));
        Self { low: side(-1.0), high: side(1.0) }
    }

    /// The squared distance to `row`, with each column times its `scale`. It is zero where the context is valid.
    #[inline(always)]
    pub fn miss<S: Simd>(&self, simd: S, row: &Lanes, scale: &Lanes) -> f32 {
        let row = row.load(simd);
        let gap = (self.low.load(simd) - row).max(row - self.high.load(simd)).max(0.0) * scale.load(simd);
        (gap * gap).reduce_sum()
    }

    pub fn include(&mut self, row: &Lanes) {
        for (column, &value) in row.0.iter().enumerate() {
            self.low.0[column] = self.low.0[column].min(value);
            self.high.0[column] = self.high.0[column].max(value);
        }
    }

    /// Shuts `row` out along whichever of `columns` loses the least volume, and returns that column.
    pub fn exclude(&mut self, row: &Lanes, columns: impl Iterator<Item = usize>) -> Option<usize> {
        let depth = |column: usize| (row.0[column] - self.low.0[column]) / self.width(column);
        let loss = |column: usize| depth(column).min(1.0 - depth(column));
        let column = columns
            .filter(|&column| self.width(column) > 0.0)
            .min_by(|&a, &b| loss(a).total_cmp(&loss(b)))?;
        let clearance = CLEARANCE * self.width(column);
        if depth(column) < 0.5 {
            self.low.0[column] = row.0[column] + clearance;
        } else {
            self.high.0[column] = row.0[column] - clearance;
        }
        Some(column)
    }

    pub fn width(&self, column: usize) -> f32 {
        self.high.0[column] - self.low.0[column]
    }
}
