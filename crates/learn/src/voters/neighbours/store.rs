//! The rows that are kept, and the search among them.

#![allow(clippy::needless_range_loop, reason = "see `sensemble_core::simd`")]

use fearless_simd::{f32x16, prelude::*};
use sensemble_core::{
    Random, packed,
    simd::{LANES, Lanes, flat, flat_mut},
    vectorised,
};
use serde::{Deserialize, Serialize};

/// How many neighbours have a say.
pub const NEIGHBOURS: usize = 12;
/// Rows grow no older than this many labels, which `f32` counts exactly.
const OLDEST: f32 = 1e6;
/// Births are counted from the last multiple of this many labels.
const ERA: u64 = 1 << 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Store {
    /// Tiles of sixteen rows. A tile has a vector for when they were born, then one for each feature.
    #[serde(with = "packed")]
    tiles: Vec<Lanes>,
    #[serde(with = "packed")]
    classes: Vec<u8>,
    /// How many rows of each class there are.
    census: Vec<u32>,
    width: usize,
    capacity: usize,
    bytes: usize,
    count: u64,
    random: Random,
}

/// Neighbours, nearest first.
#[derive(Default)]
pub struct Nearest {
    len: usize,
    places: [usize; NEIGHBOURS],
    /// Zero after the last.
    pub distances: [f32; NEIGHBOURS],
}

impl Nearest {
    pub fn places(&self) -> &[usize] {
        &self.places[..self.len]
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
            nearest.places[rank] = ranked[rank] as u32 as usize;
            nearest.distances[rank] = f32::from_bits((ranked[rank] >> 32) as u32);
        }
        nearest
    }
}

impl Store {
    pub fn new(rows: usize, bytes: usize, seed: u64) -> Self {
        let (tiles, classes, census) = Default::default();
        Self { tiles, classes, census, width: 1, capacity: rows, bytes, count: 0, random: Random::new(seed) }
    }

    /// How many rows it was ever given.
    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn class(&self, place: usize) -> usize {
        self.classes[place].into()
    }

    pub fn value(&self, place: usize, lane: usize) -> f32 {
        self.tiles[place / LANES * self.width + lane].0[place % LANES]
    }

    /// The square root of the labels since the row at `place`.
    pub fn age(&self, place: usize) -> f32 {
        (self.now() - self.value(place, 0)).sqrt()
    }

    fn now(&self) -> f32 {
        (self.count % ERA) as f32
    }

    /// The nearest rows but for the latest `unseen`, nearest first. A distance is the sum of each lane's squared
    /// difference times its weight, with the [age](Self::age) in lane 0.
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
                    let place = tile * LANES + within.trailing_zeros() as usize;
                    found.push(u64::from(flat(&distances)[place].to_bits()) << 32 | place as u64);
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
            for lane in 1..width {
                let difference = tile[lane].load(simd) - row[lane];
                sum = (difference * weights[lane]).mul_add_precise(difference, sum);
            }
            distances.push(Lanes(sum.to_array()));
            least = least.min(sum);
        }
        least
    }

    /// In a full store `row` replaces an old row of a common class, so rare classes are remembered for long.
    pub fn keep(&mut self, row: &[f32]) {
        let (class, mut place) = (row[0] as usize, self.classes.len());
        if place < self.capacity {
            self.classes.push(0);
            if place.is_multiple_of(LANES) {
                self.tiles.resize(self.tiles.len() + self.width, Lanes::ZERO);
                self.tiles[place / LANES * self.width] = Lanes([f32::MAX; LANES]);
            }
        } else {
            let [a, b] = [(); 2].map(|()| self.random.below(self.capacity));
            let burden = |place: usize| self.census[self.class(place)] as f32 * self.age(place).powi(4);
            place = if burden(a) > burden(b) { a } else { b };
            self.census[usize::from(self.classes[place])] -= 1;
        }
        self.census.resize(self.census.len().max(class + 1), 0);
        self.census[class] += 1;
        self.classes[place] = class as u8;
        let (now, tile) = (self.now(), place / LANES * self.width);
        for lane in 0..self.width {
            self.tiles[tile + lane].0[place % LANES] = if lane == 0 { now } else { row[lane] };
        }
        self.count += 1;
        if self.count.is_multiple_of(ERA) {
            for tile in self.tiles.chunks_mut(self.width) {
                tile[0].0.iter_mut().for_each(|born| *born = (*born - ERA as f32).max(-OLDEST));
            }
        }
    }

    /// Wider rows may mean fewer of them.
    pub fn widen(&mut self, width: usize) {
        let affordable = self.bytes / (width * size_of::<Lanes>() + LANES);
        self.capacity = self.capacity.min(affordable.max(1) * LANES);
        for class in self.classes.drain(self.capacity.min(self.classes.len())..) {
            self.census[usize::from(class)] -= 1;
        }
        let mut wider = vec![Lanes::ZERO; self.classes.len().div_ceil(LANES) * width];
        for (wide, narrow) in wider.chunks_mut(width).zip(self.tiles.chunks(self.width)) {
            wide[..self.width].copy_from_slice(narrow);
        }
        (self.tiles, self.width) = (wider, width);
    }

    pub fn forget(&mut self, lane: usize) {
        self.tiles.chunks_mut(self.width).for_each(|tile| flat_mut(&mut tile[lane..=lane]).fill(0.0));
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.tiles[..]) + self.classes.len() + size_of_val(&self.census[..])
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
                    |place, lane: usize| weights[lane] * (store.value(place, lane) - row[lane]).powi(2);
                let distance = |place| {
                    weights[0] * store.age(place) + (1..4).map(|lane| square(place, lane)).sum::<f32>()
                };
                let mut all: Vec<_> = (0..count.min(208)).filter(|&place| store.age(place) > 2.0).collect();
                all.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                all.truncate(NEIGHBOURS);
                assert_eq!(store.nearest(&row, &weights, 4).places(), all, "after {count} rows");
            }
            store.keep(&row);
        }
    }
}
