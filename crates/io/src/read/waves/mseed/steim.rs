//! Steim-1 and Steim-2: differences between samples, packed into frames of sixteen words.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, i32x8, prelude::*, u32x8};

use super::{Fault, Fields};

const FRAME: usize = 64;
const MOST_IN_WORD: usize = 7;
/// A word is unpacked into one vector, whatever it holds.
const LANES: usize = 8;

/// The count and bits of a word's differences, by the word's code in the frame and its own top two bits.
type Sizes = [[(u32, u32); 4]; 4];
const NONE: (u32, u32) = (0, 32);
const IMPOSSIBLE: (u32, u32) = (0, 0);
const FIRST: Sizes = [[NONE; 4], [(4, 8); 4], [(2, 16); 4], [(1, 32); 4]];
const SECOND: Sizes =
    [[NONE; 4], [(4, 8); 4], [IMPOSSIBLE, (1, 30), (2, 15), (3, 10)], [(5, 6), (6, 5), (7, 4), IMPOSSIBLE]];

/// By the version of Steim, then by whether words are big-endian, and then as [`Sizes`].
static PACKINGS: LazyLock<[[[[Packing; 4]; 4]; 2]; 2]> = LazyLock::new(|| {
    [FIRST, SECOND].map(|all| [false, true].map(|big| all.map(|row| row.map(|size| Packing::new(size, big)))))
});

/// The shifts that bring each difference to the top of its word, and then down with its sign.
struct Packing {
    up: [u32; LANES],
    down: u32,
    fields: usize,
    is_possible: bool,
}

impl Packing {
    fn new((fields, bits): (u32, u32), big_endian: bool) -> Self {
        let up = std::array::from_fn(|lane| match bits {
            // Whole bytes and half-words lie in order of time in either byte order.
            8 | 16 if !big_endian => 32u32.saturating_sub((lane as u32 + 1) * bits),
            _ => 32 - fields * bits + lane as u32 * bits,
        });
        Self { up, down: 32 - bits, fields: fields as usize, is_possible: bits > 0 }
    }
}

/// Decodes `count` samples, and checks the last against the copy that the first frame holds.
pub(super) fn decode(data: Fields, count: usize, second: bool) -> Result<Vec<f64>, Fault> {
    let frames = data.bytes.as_chunks::<FRAME>().0;
    let too_few = Err(Fault::Damaged("has fewer samples than it says"));
    if count > frames.len() * 15 * MOST_IN_WORD {
        return too_few;
    }
    let read =
        |bytes: [u8; 4]| if data.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) };
    let mut differences = vec![0i32; count + 15 * MOST_IN_WORD + LANES];
    let packings = &PACKINGS[usize::from(second)][usize::from(data.big_endian)];
    let found =
        dispatch!(Level::new(), simd => unpack(simd, frames, read, packings, count, &mut differences))?;
    if found < count {
        return too_few;
    }
    let [first, last] = [1, 2].map(|index| read(frames[0].as_chunks().0[index]) as i32);
    // The first difference leads from the previous record.
    differences[0] = first;
    let mut sample = 0i32;
    let add = |difference: &i32| {
        sample = sample.wrapping_add(*difference);
        f64::from(sample)
    };
    let samples = differences[..count].iter().map(add).collect();
    if sample == last { Ok(samples) } else { Err(Fault::Damaged("fails Steim's check of its last sample")) }
}

/// Fills `differences` from whole frames until there are `count`, and says how many it found.
#[inline(always)]
fn unpack<S: Simd>(
    simd: S,
    frames: &[[u8; FRAME]],
    read: impl Fn([u8; 4]) -> u32,
    packings: &[[Packing; 4]; 4],
    count: usize,
    differences: &mut [i32],
) -> Result<usize, Fault> {
    let mut found = 0;
    for frame in frames {
        let words = frame.as_chunks::<4>().0;
        let codes = read(words[0]);
        #[allow(clippy::needless_range_loop, reason = "an iterator's step is not inlined here")]
        for index in 1..FRAME / 4 {
            let word = read(words[index]);
            let packing = &packings[(codes >> (30 - 2 * index) & 3) as usize][(word >> 30) as usize];
            if !packing.is_possible && found < count {
                return Err(Fault::Damaged("has an impossible Steim word"));
            }
            // Writing every lane, wanted or not, spares branches that could not be predicted.
            let raised: i32x8<S> =
                (u32x8::splat(simd, word) << u32x8::from_slice(simd, &packing.up)).bitcast();
            (raised >> packing.down).store_slice(&mut differences[found..found + LANES]);
            found += packing.fields;
        }
        if found >= count {
            break;
        }
    }
    Ok(found)
}
