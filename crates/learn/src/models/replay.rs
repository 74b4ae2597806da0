//! A replay buffer: the latest labelled rows, in a ring.

use sensemble_core::simd::{LANES, Lanes, flat_mut};
use sensemble_core::{Random, packed};
use serde::{Deserialize, Serialize};

use super::reserve;
use crate::rows::widened;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ReplayBuffer {
    /// A power of two.
    capacity: usize,
    blocks: usize,
    /// How many rows it was ever given. Each is known by its serial number, from zero.
    count: u64,
    #[serde(with = "packed")]
    rows: Vec<Lanes>,
}

impl ReplayBuffer {
    /// Holds at most `rows` rows.
    pub fn new(rows: usize) -> Self {
        Self { capacity: 1 << rows.ilog2(), blocks: 1, count: 0, rows: Vec::new() }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn len(&self) -> usize {
        self.count.min(self.capacity as u64) as usize
    }

    /// Where the row with this serial number is, or was.
    #[inline(always)]
    pub fn slot(&self, serial: u64) -> usize {
        serial as usize & (self.capacity - 1)
    }

    #[inline(always)]
    pub fn row(&self, serial: u64) -> &[Lanes] {
        &self.rows[self.slot(serial) * self.blocks..][..self.blocks]
    }

    /// The serial number of one of the `latest` rows.
    #[inline(always)]
    pub fn draw(&self, latest: usize, random: &mut Random) -> u64 {
        self.count - 1 - random.below(self.len().min(latest)) as u64
    }

    /// Keeps `row`, in place of the oldest when full.
    pub fn push(&mut self, row: &[Lanes]) {
        let start = self.slot(self.count) * self.blocks;
        self.count += 1;
        match self.rows.get_mut(start..start + self.blocks) {
            Some(oldest) => oldest.copy_from_slice(row),
            None => {
                reserve(&mut self.rows, self.blocks, self.capacity * self.blocks);
                self.rows.extend_from_slice(row);
            }
        }
    }

    /// Widens rows to `width` columns, and keeps only as many of the latest as fit in `bytes`.
    pub fn widen_within(&mut self, width: usize, bytes: usize) {
        let blocks = width.div_ceil(LANES);
        let mut fewer =
            Self { blocks: self.blocks, ..Self::new((bytes / blocks / size_of::<Lanes>()).max(1)) };
        if fewer.capacity < self.capacity {
            fewer.rows = vec![Lanes::ZERO; self.len().min(fewer.capacity) * self.blocks];
            fewer.count = self.count - self.len().min(fewer.capacity) as u64;
            (fewer.count..self.count).for_each(|serial| fewer.push(self.row(serial)));
            *self = fewer;
        }
        if blocks > self.blocks {
            (self.rows, self.blocks) =
                (widened(&self.rows, self.len(), [self.blocks, blocks], Lanes::ZERO), blocks);
        }
    }

    pub fn forget(&mut self, column: usize) {
        self.rows.chunks_mut(self.blocks).for_each(|row| flat_mut(row)[column] = 0.0);
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.rows[..])
    }
}
