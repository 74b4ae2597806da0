//! Steim-1 and Steim-2: differences between samples, packed into frames of sixteen words.

use super::{Fault, Fields};

const FRAME: usize = 64;
const MOST_IN_WORD: usize = 7;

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
    for frame in frames {
        let words = frame.as_chunks::<4>().0;
        let codes = read(words[0]);
        for (index, &bytes) in words.iter().enumerate().skip(1) {
            let word = read(bytes);
            // Whole bytes and half-words lie in order of time in either byte order.
            let (word, fields, bits) = match (codes >> (30 - 2 * index) & 3, second, word >> 30) {
                (0, ..) => continue,
                (1, ..) => (u32::from_be_bytes(bytes), 4, 8),
                (2, false, _) => (if data.big_endian { word } else { word.rotate_left(16) }, 2, 16),
                (3, false, _) => (word, 1, 32),
                (2, true, fields @ 1..=3) => (word, fields, 30 / fields),
                (3, true, kind @ 0..=2) => (word, 5 + kind, 6 - kind),
                _ if found >= count => break,
                _ => return Err(Fault::Damaged("has an impossible Steim word")),
            };
            // Writing all seven, wanted or not, spares a branch that could not be predicted.
            let mut rest = word << (32 - fields * bits);
            for difference in &mut differences[found..found + MOST_IN_WORD] {
                *difference = rest as i32 >> (32 - bits);
                rest = rest.wrapping_shl(bits);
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
