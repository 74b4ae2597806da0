//! Brute-force nearest-neighbour search, in a bounded and class-balanced store of rows.

#![allow(clippy::needless_range_loop, reason = "see `sensemble_core::simd`")]

use fearless_simd::{f32x16, prelude::*};
use sensemble_core::simd::{LANES, Lanes, flat, flat_mut};
use sensemble_core::{Random, packed, vectorised};
use serde::{Deserialize, Serialize};

use crate::rows::widened;

/// How many neighbours have a say.
pub const NEIGHBOURS: usize = 12;
/// Rows grow no older than this many labels, which `f32` counts exactly.
const MAX_AGE: f32 = 1e6;
/// Births are counted from the last multiple of this many labels.
const ERA: u64 = 1 << 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Store {
    /// Tiles of sixteen rows. A tile has a vector for when they were born, then one for each feature.
    #[serde(with = "packed")]
    tiles: Vec<Lanes>,
    #[serde(with = "packed")]
    classes: Vec<u8>,
    /// How many rows of each class there are.
    counts: Vec<u32>,
    width: usize,
    capacity: usize,
    bytes: usize,
    /// How many rows it was ever given.
    pub count: u64,
    random: Random,
}

/// Neighbours, nearest first.
#[derive(Default)]
pub struct Nearest {
    len: usize,
    slots: [usize; NEIGHBOURS],
    /// Zero after the last.
    pub distances: [f32; NEIGHBOURS],
}

impl Nearest {
    pub fn slots(&self) -> &[usize] {
        &self.slots[..self.len]
    }

    /// The least of `found`, each a distance's bits above a place. Counting those below each needs no branch.
    #[inline(always)]
    fn of(mut found: &mut [u64]) -> Self {
        if found.len() > 4 * NEIGHBOURS {
            found = found.select_nth_unstable(NEIGHBOURS).0;
        }
        let mut nearest = Self { len: found.len().min(NEIGHBOURS), ..Self::default() };
        let mut ranked = [0; 4 * NEIGHBOURS];
        for one in 0..found.len() {
            let mut rank = 0;
            for other in 0..found.len() {
                rank += usize::from(found[other] < found[one]);
            }
            ranked[rank] = found[one];
        }
        for rank in 0..NEIGHBOURS {
            nearest.slots[rank] = ranked[rank] as u32 as usize;
            nearest.distances[rank] = f32::from_bits((ranked[rank] >> 32) as u32);
        }
        nearest
    }
}

impl Store {
    pub fn new(rows: usize, bytes: usize, seed: u64) -> Self {
        Self { width: 1, capacity: rows, bytes, random: Random::new(seed), ..Self::default() }
    }

    pub fn class(&self, slot: usize) -> usize {
        self.classes[slot].into()
    }

    pub fn value(&self, slot: usize, column: usize) -> f32 {
        self.tiles[slot / LANES * self.width + column].0[slot % LANES]
    }

    /// The square root of the labels since the row at `slot`.
    pub fn age(&self, slot: usize) -> f32 {
        (self.now() - self.value(slot, 0)).sqrt()
    }

    fn now(&self) -> f32 {
        (self.count % ERA) as f32
    }

    /// The nearest rows but for the latest `unseen`, nearest first. A distance is the sum of each column's squared
    /// difference times its weight, with the [age](Self::age) in column 0.
    pub fn nearest(&self, row: &[f32], weights: &[f32], unseen: u64) -> Nearest {
        let mut distances = Vec::with_capacity(self.tiles.len() / self.width);
        let mut found = Vec::with_capacity(4 * NEIGHBOURS);
        vectorised!(simd => {
            let least = self.measure(simd, row, weights, unseen as f32, &mut distances);
            // Each lane's least is some row's distance, so a bound that enough of them are within will do.
            let mut bound = f32::MAX;
            for distance in least.to_array() {
                let enough = least.simd_le(distance).to_bitmask().count_ones() as usize >= NEIGHBOURS;
                bound = bound.min(if enough { distance } else { f32::MAX });
            }
            for tile in 0..distances.len() {
                let mut within = distances[tile].load(simd).simd_le(bound).to_bitmask();
                while within != 0 {
                    let slot = tile * LANES + within.trailing_zeros() as usize;
                    found.push(u64::from(flat(&distances)[slot].to_bits()) << 32 | slot as u64);
                    within &= within - 1;
                }
            }
            Nearest::of(&mut found)
        })
    }

    /// Writes every distance, and returns the least in each lane.
    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        simd: S,
        row: &[f32],
        weights: &[f32],
        unseen: f32,
        distances: &mut Vec<Lanes>,
    ) -> f32x16<S> {
        let (width, far) = (self.width, f32x16::splat(simd, f32::INFINITY));
        let (row, weights, mut least) = (&row[..width], &weights[..width], far);
        for at in 0..self.tiles.len() / width {
            let tile = &self.tiles[at * width..][..width];
            let age = f32x16::splat(simd, self.now()) - tile[0].load(simd);
            let mut sum = age.simd_gt(unseen).select(age.sqrt() * weights[0], far);
            for column in 1..width {
                let difference = tile[column].load(simd) - row[column];
                sum = (difference * weights[column]).mul_add_precise(difference, sum);
            }
            distances.push(Lanes(sum.to_array()));
            least = least.min(sum);
        }
        least
    }

    /// In a full store `row` replaces an old row of a common class, so rare classes are remembered for long.
    pub fn keep(&mut self, row: &[f32]) {
        let (class, mut slot) = (row[0] as usize, self.classes.len());
        if slot < self.capacity {
            self.classes.push(0);
            if slot.is_multiple_of(LANES) {
                self.tiles.resize(self.tiles.len() + self.width, Lanes::ZERO);
                self.tiles[slot / LANES * self.width] = Lanes([f32::MAX; LANES]);
            }
        } else {
            let [a, b] = [(); 2].map(|()| self.random.below(self.capacity));
            let expendability = |slot: usize| self.counts[self.class(slot)] as f32 * self.age(slot).powi(4);
            slot = if expendability(a) > expendability(b) { a } else { b };
            self.counts[usize::from(self.classes[slot])] -= 1;
        }
        self.counts.resize(self.counts.len().max(class + 1), 0);
        self.counts[class] += 1;
        self.classes[slot] = class as u8;
        let (now, tile) = (self.now(), slot / LANES * self.width);
        for column in 0..self.width {
            self.tiles[tile + column].0[slot % LANES] = if column == 0 { now } else { row[column] };
        }
        self.count += 1;
        if self.count.is_multiple_of(ERA) {
            for tile in self.tiles.chunks_mut(self.width) {
                tile[0].0.iter_mut().for_each(|born| *born = (*born - ERA as f32).max(-MAX_AGE));
            }
        }
    }

    /// Wider rows may mean fewer of them.
    pub fn widen(&mut self, width: usize) {
        let affordable = self.bytes / (width * size_of::<Lanes>() + LANES);
        self.capacity = self.capacity.min(affordable.max(1) * LANES);
        for class in self.classes.drain(self.capacity.min(self.classes.len())..) {
            self.counts[usize::from(class)] -= 1;
        }
        let tiles = self.classes.len().div_ceil(LANES);
        (self.tiles, self.width) = (widened(&self.tiles, tiles, [self.width, width], Lanes::ZERO), width);
    }

    pub fn forget(&mut self, column: usize) {
        self.tiles.chunks_mut(self.width).for_each(|tile| flat_mut(&mut tile[column..=column]).fill(0.0));
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.tiles[..]) + self.classes.len() + size_of_val(&self.counts[..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_what_sorting_every_row_does() {
        let (mut store, mut random) = (Store::new(208, usize::MAX, 1), Random::new(2));
        store.widen(4);
        let weights = [0.01, 1.0, 0.2, 3.0];
        for count in 0..ERA as usize + 600 {
            let row = [
                random.below(3) as f32,
                random.normal() as f32,
                random.normal() as f32,
                random.below(2) as f32,
            ];
            if count % ERA as usize <= 600 {
                let square =
                    |slot, column: usize| weights[column] * (store.value(slot, column) - row[column]).powi(2);
                let distance = |slot| {
                    weights[0] * store.age(slot) + (1..4).map(|column| square(slot, column)).sum::<f32>()
                };
                let mut all: Vec<_> = (0..count.min(208)).filter(|&slot| store.age(slot) > 2.0).collect();
                all.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                all.truncate(NEIGHBOURS);
                assert_eq!(store.nearest(&row, &weights, 4).slots(), all, "after {count} rows");
            }
            store.keep(&row);
        }
    }
}
