//! WAV in its RIFF, RIFX and RF64 forms: integers of any width, floats, and G.711.

use super::samples::Fields;
use crate::read::error::{ReadError, Result};

const INTEGER: u64 = 1;
const FLOAT: u64 = 3;
const A_LAW: u64 = 6;
const MU_LAW: u64 = 7;
const EXTENSIBLE: u64 = 0xfffe;

/// The sizes that a program leaves in the header when it writes to a pipe and cannot go back.
const UNKNOWN_SIZES: [u64; 4] = [0, 0x7fff_f000, 0x7fff_ffff, 0xffff_ffff];

/// A decoded file.
#[derive(Debug, PartialEq)]
pub struct Sound {
    /// Samples a second.
    pub rate: f64,
    /// Each channel's samples. Full scale is 1, whatever the bit depth.
    pub channels: Vec<Vec<f64>>,
}

pub(super) fn fits(head: &[u8]) -> bool {
    [b"RIFF", b"RIFX", b"RF64", b"BW64"].iter().any(|magic| head.starts_with(*magic))
        && head.get(8..12).is_none_or(|form| form == b"WAVE")
}

/// Decodes a whole file. One that is cut short is refused.
pub fn decode(bytes: &[u8]) -> Result<Sound> {
    let damaged = |what: &str| ReadError::damaged("WAV", what);
    let file = Fields { bytes, big_endian: bytes.starts_with(b"RIFX") };
    let (mut at, mut format, mut long_size) = (12, None, None);
    loop {
        let size = file.unsigned::<4>(at + 4).ok_or_else(|| damaged("it ends before its samples"))?;
        let (name, rest) = (&bytes[at..at + 4], &bytes[at + 8..]);
        let chunk = |size: u64| Some(Fields { bytes: rest.get(..usize::try_from(size).ok()?)?, ..file });
        let cut_short = || damaged("it is cut short");
        match name {
            b"fmt " => format = chunk(size),
            b"ds64" => long_size = chunk(size).and_then(|sizes| sizes.unsigned::<8>(8)),
            b"data" => {
                let is_finished = file.unsigned::<4>(4) == Some(bytes.len() as u64 - 8);
                let size = match long_size {
                    Some(long) if size == 0xffff_ffff => long,
                    _ if !is_finished && UNKNOWN_SIZES.contains(&size) => rest.len() as u64,
                    _ => size,
                };
                let format =
                    format.and_then(Format::of).ok_or_else(|| damaged("its format is missing or void"))?;
                return format.decode(chunk(size).ok_or_else(cut_short)?);
            }
            _ => {}
        }
        at += 8 + chunk(size).ok_or_else(cut_short)?.bytes.len().next_multiple_of(2);
    }
}

struct Format {
    encoding: u64,
    channels: usize,
    rate: f64,
    /// The bytes of one sample. One with fewer bits fills them from the top.
    width: usize,
}

impl Format {
    fn of(chunk: Fields) -> Option<Self> {
        let encoding = match chunk.unsigned::<2>(0)? {
            EXTENSIBLE => chunk.unsigned::<4>(24)?,
            plain => plain,
        };
        let (channels, rate, frame) =
            (chunk.unsigned::<2>(2)?, chunk.unsigned::<4>(4)?, chunk.unsigned::<2>(12)?);
        let width = frame.checked_div(channels).filter(|width| width * channels == frame && rate > 0)?;
        Some(Self { encoding, channels: channels as usize, rate: rate as f64, width: width as usize })
    }

    fn decode(&self, data: Fields) -> Result<Sound> {
        let each_byte = |sample: fn(u8) -> i32| data.bytes.iter().map(|&byte| sample(byte).into()).collect();
        let (samples, bits): (Vec<f64>, _) = match (self.encoding, self.width) {
            (INTEGER, 1) => (each_byte(|byte| i32::from(byte) - 128), 8),
            (INTEGER, 2..=8) => (data.integers(self.width), 8 * self.width as i32),
            (FLOAT, 4 | 8) => (data.floats(self.width), 1),
            (A_LAW, 1) => (each_byte(a_law), 16),
            (MU_LAW, 1) => (each_byte(mu_law), 16),
            (encoding, width) => {
                let name = match encoding {
                    0x02 | 0x11 => "ADPCM".into(),
                    0x31 => "GSM".into(),
                    0x50 | 0x55 => "MPEG".into(),
                    _ => format!("encoding {encoding} in {width} bytes"),
                };
                return Err(ReadError::new(
                    format!("its samples are {name}, which is not read"),
                    "save it as PCM",
                ));
            }
        };
        let (scale, frames) = (0.5f64.powi(bits - 1), samples.chunks_exact(self.channels));
        let channel = |channel: usize| frames.clone().map(|frame| frame[channel] * scale).collect();
        Ok(Sound { rate: self.rate, channels: (0..self.channels).map(channel).collect() })
    }
}

fn mu_law(byte: u8) -> i32 {
    let bits = i32::from(!byte);
    let size = ((((bits & 15) << 3) + 132) << (bits >> 4 & 7)) - 132;
    if bits & 128 == 0 { size } else { -size }
}

fn a_law(byte: u8) -> i32 {
    let bits = i32::from(byte ^ 0x55);
    let (step, exponent) = (((bits & 15) << 4) + 8, bits >> 4 & 7);
    let size = if exponent == 0 { step } else { (step + 256) << (exponent - 1) };
    if bits & 128 == 0 { -size } else { size }
}
