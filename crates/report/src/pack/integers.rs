//! Partitioned Rice coding, as in FLAC, and run-length coding on top of it.

use std::ops::Range;

/// The numbers that share one Rice parameter.
const PARTITION: usize = 64;
/// A partition's quotients add up to less than two each, and a remainder has at most 52 bits.
const PARTITION_BYTES: usize = 8 * PARTITION;
/// The bits that fit in a word beside those of an unfinished byte.
const WIDEST: u64 = 56;
/// A browser counts exactly up to here.
pub(super) const LARGEST: u64 = (1 << 53) - 1;

pub(super) fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

/// Appends one number in LEB128.
pub(super) fn write_one(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

/// Appends numbers up to [`LARGEST`]. A partition begins with its parameter plus one, or is one zero if all are.
pub(super) fn write_all(bytes: &mut Vec<u8>, values: &[u64]) {
    let mut buffer = [0; PARTITION_BYTES];
    for partition in values.chunks(PARTITION) {
        let sum: u64 = partition.iter().sum();
        if sum == 0 {
            bytes.push(0);
            continue;
        }
        let parameter = u64::from((sum / partition.len() as u64).max(1).ilog2());
        let (mut word, mut bits) = (0u64, 0);
        let mut put = |code: u64, width: u64| {
            let (at, used) = (bits as usize / 8, bits % 8);
            word |= code << used;
            buffer[at..at + 8].copy_from_slice(&word.to_le_bytes());
            word >>= (used + width) & !7;
            bits += width;
        };
        for &value in partition {
            // The quotient in zeros, a one, and then the remainder.
            let mut zeros = value >> parameter;
            while zeros + 1 + parameter > WIDEST {
                put(0, 1);
                zeros -= 1;
            }
            put(((value & ((1 << parameter) - 1)) << 1 | 1) << zeros, zeros + 1 + parameter);
        }
        bytes.push(parameter as u8 + 1);
        bytes.extend_from_slice(&buffer[..bits.div_ceil(8) as usize]);
    }
}

/// Runs of equal numbers.
#[derive(Default)]
pub(super) struct Runs {
    /// Each run's length, less one.
    repeats: Vec<u64>,
    pub values: Vec<u64>,
}

impl Runs {
    pub fn of(mut values: impl Iterator<Item = u64>) -> Self {
        let mut runs = Self::default();
        let mut next = values.next();
        while let Some(value) = next {
            let mut repeats = 0;
            next = values.find(|&later| {
                repeats += u64::from(later == value);
                later != value
            });
            runs.repeats.push(repeats);
            runs.values.push(value);
        }
        runs
    }

    /// Each run's value and positions.
    pub fn spans(&self) -> impl Iterator<Item = (u64, Range<usize>)> {
        self.values.iter().zip(&self.repeats).scan(0, |end, (&value, &repeats)| {
            let start = std::mem::replace(end, *end + repeats as usize + 1);
            Some((value, start..*end))
        })
    }

    pub fn write(&self, bytes: &mut Vec<u8>) {
        write_one(bytes, self.values.len() as u64);
        write_all(bytes, &self.repeats);
        write_all(bytes, &self.values);
    }
}

#[cfg(test)]
mod tests {
    use sensemble_core::Random;

    use super::*;

    fn read_all(bytes: &[u8], count: usize) -> Vec<u64> {
        let (mut values, mut at) = (Vec::new(), 0usize);
        while values.len() < count {
            let head = bytes[at.div_ceil(8)];
            at = 8 * at.div_ceil(8) + 8;
            let mut bit = || {
                at += 1;
                u64::from(bytes[(at - 1) / 8] >> ((at - 1) % 8) & 1)
            };
            for _ in 0..PARTITION.min(count - values.len()) {
                values.push(head.checked_sub(1).map_or(0, |parameter| {
                    let quotient = (0..).find(|_| bit() == 1).unwrap();
                    (0..parameter).fold(quotient << parameter, |value, place| value | bit() << place)
                }));
            }
        }
        values
    }

    #[test]
    fn numbers_of_any_size_come_back() {
        for seed in 0..300 {
            let mut random = Random::new(seed);
            let (count, width) = (random.below(200), random.below(54));
            let value = |_| match random.below(100) {
                0 => LARGEST,
                _ => (random.uniform() * (LARGEST >> width) as f64) as u64,
            };
            let (values, mut bytes) = (Vec::from_iter((0..count).map(value)), Vec::new());
            write_all(&mut bytes, &values);
            assert_eq!(read_all(&bytes, count), values, "seed {seed}");
        }
    }
}
