//! Target encoding: the other members' mean error at each exact value of each input.
//!
//! Many inputs are really codes: a set-point, a recipe number, a valve position, the hour. Each value then has an
//! effect of its own, which no smooth model can follow. An input whose values never recur is never found here.

use sensemble_core::packed;
use sensemble_core::simd::{LANES, Lanes, flat, flat_mut, flush};
use serde::{Deserialize, Serialize};

use crate::models::linear::Linear;

pub const MAX_WIDTH: usize = BLOCKS * LANES;
const BLOCKS: usize = 2;

/// Values that share a place in the table displace each other.
const SLOT_BITS: u32 = 13;
/// How many rows' worth of evidence says that a value has no effect, and how many rows a value remembers.
const PRIOR_ROWS: f32 = 2.0;
const VALUE_MEMORY: f32 = 50.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lookup {
    width: usize,
    #[serde(with = "packed")]
    table: Vec<Effect>,
    /// Learns which inputs' effects hold from one visit to the next.
    blend: Linear,
}

#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Effect {
    key: u32,
    count: f32,
    error: f32,
}

impl Lookup {
    pub fn new() -> Self {
        Self { width: 1, table: vec![Effect::default(); 1 << SLOT_BITS], blend: Linear::new(4000.0, 20.0) }
    }

    pub fn propose(&self, row: &[Lanes]) -> f32 {
        let mut effects = [Lanes::ZERO; BLOCKS];
        for (column, &value) in flat(row)[..self.width].iter().enumerate().skip(1) {
            let (key, slot) = locate(column, value);
            let known = self.table[slot];
            flat_mut(&mut effects)[column] = known.error * f32::from(known.key == key);
        }
        self.blend.slope(&effects[..row.len()])
    }

    pub fn learn(&mut self, row: &mut [Lanes]) {
        let error = row[0].0[0];
        for (column, value) in flat_mut(row)[..self.width].iter_mut().enumerate().skip(1) {
            let (key, slot) = locate(column, *value);
            let known = &mut self.table[slot];
            let kept = f32::from(known.key == key);
            let count = (known.count * kept + 1.0).min(VALUE_MEMORY);
            *value = known.error * kept;
            *known = Effect { key, count, error: flush(*value + (error - *value) / (count + PRIOR_ROWS)) };
        }
        self.blend.learn(row);
    }

    pub fn widen(&mut self, width: usize) {
        self.width = width;
        self.blend.widen(width);
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.table[..]) + self.blend.footprint()
    }
}

/// The key and the place of one column's value.
fn locate(column: usize, value: f32) -> (u32, usize) {
    let hash = (u64::from(value.to_bits()) << 8 | column as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((hash >> 16) as u32, (hash >> (64 - SLOT_BITS)) as usize)
}
