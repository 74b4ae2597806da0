//! Steim-1 and Steim-2: differences between samples, packed into frames of sixteen words.

use super::{Fault, Fields};

const FRAME: usize = 64;
const MOST_IN_WORD: usize = 7;

/// The count and bits of a word's differences, by the word's code in the frame and its own top two bits.
type Packings = [[(u32, u32); 4]; 4];
const NONE: (u32, u32) = (0, 32);
const IMPOSSIBLE: (u32, u32) = (0, 0);
const FIRST: Packings = [[NONE; 4], [(4, 8); 4], [(2, 16); 4], [(1, 32); 4]];
const SECOND: Packings =
    [[NONE; 4], [(4, 8); 4], [IMPOSSIBLE, (1, 30), (2, 15), (3, 10)], [(5, 6), (6, 5), (7, 4), IMPOSSIBLE]];

/// Decodes `count` samples, and checks the last against the copy that the first frame holds.
pub(super) fn decode(data: Fields, count: usize, second: bool) -> Result<Vec<f64>, Fault> {
    let frames = data.bytes.as_chunks::<FRAME>().0;
    let too_few = Err(Fault::Damaged("has fewer samples than it says"));
    if count > frames.len() * 15 * MOST_IN_WORD {
        return too_few;
    }
    let read =
        |bytes: [u8; 4]| if data.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) };
    let (mut differences, mut found) = (vec![0i32; count + 15 * MOST_IN_WORD], 0);
    let packings = if second { &SECOND } else { &FIRST };
    for frame in frames {
        let words = frame.as_chunks::<4>().0;
        let codes = read(words[0]);
        for (index, &bytes) in words.iter().enumerate().skip(1) {
            let word = read(bytes);
            let code = codes >> (30 - 2 * index) & 3;
            let (fields, bits) = packings[code as usize][(word >> 30) as usize];
            if bits == 0 && found < count {
                return Err(Fault::Damaged("has an impossible Steim word"));
            }
            // Whole bytes and half-words lie in order of time in either byte order.
            let word = match bits {
                8 if !data.big_endian => word.swap_bytes(),
                16 if !data.big_endian => word.rotate_left(16),
                _ => word,
            };
            // Writing four, wanted or not, spares branches that could not be predicted.
            let (first, others) = differences[found..found + MOST_IN_WORD].split_at_mut(4);
            let mut rest = word.wrapping_shl(32 - fields * bits);
            let mut unpack = |difference: &mut i32| {
                *difference = (rest as i32).wrapping_shr(32 - bits);
                rest = rest.wrapping_shl(bits);
            };
            first.iter_mut().for_each(&mut unpack);
            if fields > 4 {
                others.iter_mut().for_each(unpack);
            }
            found += fields as usize;
        }
        if found >= count {
            break;
        }
    }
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
