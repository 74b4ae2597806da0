//! The headers of both versions, reduced to what decoding needs.

use jiff::civil::Date;

use super::Fault::{self, CutShort, Damaged};
use super::Fields;

const SECOND_FIXED: usize = 48;
const THIRD_FIXED: usize = 40;
/// The shortest record of the second version. Every other is this times a power of two.
const SHORTEST: usize = 64;
const STEIM_1: u8 = 10;

pub(super) struct Header<'a> {
    pub name: Name<'a>,
    pub start: i128,
    pub rate: f64,
    pub count: usize,
    pub encoding: u8,
    pub data: Fields<'a>,
    /// Of the whole record.
    pub length: usize,
}

/// The bytes that name a record's channel.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Name<'a> {
    Second(&'a [u8]),
    Third(&'a [u8]),
}

impl Name<'_> {
    pub fn codes(self) -> [String; 4] {
        match self {
            Self::Second(name) => [10..12, 0..5, 5..7, 7..10]
                .map(|code| String::from_utf8_lossy(&name[code]).replace([' ', '\0'], "")),
            Self::Third(name) => {
                let name = String::from_utf8_lossy(name);
                match name.strip_prefix("FDSN:").unwrap_or_default().splitn(4, '_').collect::<Vec<_>>()[..] {
                    [network, station, location, channel] => {
                        [network.into(), station.into(), location.into(), channel.replace('_', "")]
                    }
                    _ => [String::new(), name.to_string(), String::new(), String::new()],
                }
            }
        }
    }
}

pub(super) fn is_third(head: &[u8]) -> bool {
    head.starts_with(b"MS\x03")
}

/// A sequence number, a quality letter, and a time of day that no text would give.
pub(super) fn is_second(head: &[u8]) -> bool {
    let Some((number, [quality, spare, rest @ ..])) = head.split_first_chunk::<6>() else { return false };
    number.iter().all(|byte| matches!(byte, b'0'..=b'9' | b' ' | 0))
        && b"DRQM".contains(quality)
        && b" \0".contains(spare)
        && rest.get(16).is_none_or(|&hour| hour < 24)
}

/// The length of the filling that `bytes` begin with: zeros, or spaces after any sequence number.
pub(super) fn blank(bytes: &[u8]) -> Option<usize> {
    let (number, rest) = bytes.first_chunk::<SHORTEST>()?.split_at(6);
    let is_blank = |byte: &u8| b" \0".contains(byte);
    (rest.iter().all(is_blank) && number.iter().all(|b| is_blank(b) || b.is_ascii_digit()))
        .then_some(SHORTEST)
}

impl<'a> Header<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, Fault> {
        match () {
            () if bytes.len() < THIRD_FIXED => Err(CutShort),
            () if is_third(bytes) => Self::third(bytes),
            () if is_second(bytes) => Self::second(bytes),
            () => Err(Damaged("has no header")),
        }
    }

    fn third(bytes: &'a [u8]) -> Result<Self, Fault> {
        let fields = Fields { bytes, big_endian: false };
        let (short, long) = (|at| get::<2>(fields, at), |at| get::<4>(fields, at));
        let name_end = THIRD_FIXED + usize::from(bytes[33]);
        let data = name_end + short(34)?;
        let record = bytes.get(..data.saturating_add(long(36)?)).ok_or(CutShort)?;
        let checksum = [&record[..28], &[0; 4], &record[32..]].into_iter().fold(0, crc32c::crc32c_append);
        if checksum as usize != long(28)? {
            return Err(Damaged("does not match its checksum"));
        }
        let rate = f64::from_bits(fields.unsigned::<8>(16).ok_or(CutShort)?);
        Ok(Self {
            name: Name::Third(&record[THIRD_FIXED..name_end]),
            start: time(fields, 8)? + long(4)? as i128,
            rate: if rate < 0.0 { -1.0 / rate } else { rate },
            count: long(24)?,
            encoding: bytes[15],
            data: Fields { bytes: &record[data..], big_endian: matches!(bytes[15], 10 | 11) },
            length: record.len(),
        })
    }

    fn second(bytes: &'a [u8]) -> Result<Self, Fault> {
        bytes.get(..SECOND_FIXED).ok_or(CutShort)?;
        // The date shows the header's byte order. Three days of 2056 read both ways, and there the first blockette
        // tells, as it lies near the start.
        let has_date = |big_endian| {
            let short = |at| Fields { bytes, big_endian }.unsigned::<2>(at).unwrap_or(0);
            (1900..=2100).contains(&short(20)) && (1..=366).contains(&short(22))
        };
        let big_endian = has_date(true) && (!has_date(false) || bytes[46] <= bytes[47]);
        let fields = Fields { bytes, big_endian };
        let (byte, short) = (|at| get::<1>(fields, at), |at| get::<2>(fields, at));
        let is_corrected = bytes[36] & 2 != 0;
        let correction = if is_corrected { 0 } else { get::<4>(fields, 40)? as i32 };
        let mut start = time(fields, 20)? + 100_000 * (short(28)? as i128 + i128::from(correction));
        let factor =
            |at| short(at).map(|raw| f64::from(raw as i16)).map(|x| if x < 0.0 { -1.0 / x } else { x });
        let mut rate = factor(32)? * if short(34)? == 0 { 1.0 } else { factor(34)? };

        let (mut at, mut described) = (short(46)?, None);
        while at != 0 {
            match short(at)? {
                100 => rate = f32::from_bits(get::<4>(fields, at + 4)? as u32).into(),
                1000 => described = Some((byte(at + 4)? as u8, byte(at + 5)? != 0, byte(at + 6)?)),
                1001 => start += 1000 * i128::from(byte(at + 5)? as i8),
                _ => {}
            }
            let next = short(at + 2)?;
            if at < SECOND_FIXED || (next != 0 && next < at + 4) {
                return Err(Damaged("has blockettes out of order"));
            }
            at = next;
        }
        let (encoding, big_endian, length) = match described {
            Some((encoding, big_endian, power @ 6..=24)) => (encoding, big_endian, 1 << power),
            Some(_) => return Err(Damaged("has an impossible length")),
            // The oldest records do not describe themselves. Steim's own check confirms the guess.
            None => {
                let ends = |&end: &usize| end == bytes.len() || bytes.get(end..).is_some_and(is_second);
                (STEIM_1, big_endian, (0..16).map(|power| SHORTEST << power).find(ends).ok_or(CutShort)?)
            }
        };
        let (record, offset) = (bytes.get(..length).ok_or(CutShort)?, short(44)?);
        let data = record.get(offset..).filter(|_| offset >= SECOND_FIXED).unwrap_or_default();
        Ok(Self {
            name: Name::Second(&bytes[8..20]),
            start,
            rate,
            count: short(30)?,
            encoding,
            data: Fields { bytes: data, big_endian },
            length,
        })
    }
}

#[inline]
fn get<const WIDTH: usize>(fields: Fields, at: usize) -> Result<usize, Fault> {
    fields.unsigned::<WIDTH>(at).map(|value| value as usize).ok_or(CutShort)
}

/// The nanoseconds since 1970 of a year, day, hour, minute and second.
fn time(fields: Fields, at: usize) -> Result<i128, Fault> {
    let (year, day) = (get::<2>(fields, at)? as i16, get::<2>(fields, at + 2)? as i64);
    let [hour, minute, second] = [4, 5, 6].map(|offset| i64::from(fields.bytes[at + offset]));
    let is_possible = (1..=366).contains(&day) && hour < 24 && minute < 60 && second <= 60;
    let new_year =
        Date::new(year, 1, 1).ok().filter(|_| is_possible).ok_or(Damaged("has an impossible time"))?;
    let seconds = new_year.duration_since(Date::constant(1970, 1, 1)).as_secs();
    Ok(i128::from(seconds + (((day - 1) * 24 + hour) * 60 + minute) * 60 + second) * 1_000_000_000)
}
