//! Numbers of fixed width, in either byte order.

/// Bytes in a known order.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub bytes: &'a [u8],
    pub big_endian: bool,
}

impl Fields<'_> {
    /// The unsigned integer of `WIDTH` bytes at `at`, if the bytes reach so far.
    #[inline]
    pub fn unsigned<const WIDTH: usize>(self, at: usize) -> Option<u64> {
        Some(word::<WIDTH>(self.bytes.get(at..)?.first_chunk()?, self.big_endian) >> (64 - 8 * WIDTH))
    }

    /// Every whole signed integer of `width` bytes, up to eight.
    pub fn integers(self, width: usize) -> Vec<f64> {
        macro_rules! by_width {
            ($($width:literal)*) => {
                match width {
                    $($width => self.each::<$width>(|word| (word as i64 >> (64 - 8 * $width)) as f64),)*
                    _ => Vec::new(),
                }
            };
        }
        by_width!(1 2 3 4 5 6 7 8)
    }

    /// Every whole IEEE float of four or eight bytes.
    pub fn floats(self, width: usize) -> Vec<f64> {
        match width {
            4 => self.each::<4>(|word| f32::from_bits((word >> 32) as u32).into()),
            _ => self.each::<8>(f64::from_bits),
        }
    }

    fn each<const WIDTH: usize>(self, number: impl Fn(u64) -> f64) -> Vec<f64> {
        self.bytes.as_chunks::<WIDTH>().0.iter().map(|bytes| number(word(bytes, self.big_endian))).collect()
    }
}

/// The bytes as the top of a word.
fn word<const WIDTH: usize>(bytes: &[u8; WIDTH], big_endian: bool) -> u64 {
    let mut all = [0; 8];
    all[..WIDTH].copy_from_slice(bytes);
    if big_endian { u64::from_be_bytes(all) } else { u64::from_le_bytes(all) << (64 - 8 * WIDTH) }
}
