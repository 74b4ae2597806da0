//! Moments as they were written, and the quick way to read the usual form.

use jiff::civil::{Date, date};
use sensemble_pipeline::time::utc_offset;

pub const SECOND: i64 = 1_000_000;
pub const HOUR: i64 = 3600 * SECOND;

/// A moment as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    /// Microseconds since 1970 on the writer's clock.
    pub local: i64,
    /// That clock's seconds east of UTC, if the stamp says.
    pub offset: Option<i32>,
}

/// Microseconds since 1970 at the start of `day`.
pub fn micros_of(day: Date) -> i64 {
    day.duration_since(date(1970, 1, 1)).as_secs() * SECOND
}

pub fn midnight(year: i64, month: i64, day: i64) -> Option<i64> {
    let year = i16::try_from(year).ok().filter(|year| (1600..2400).contains(year))?;
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok().map(micros_of)
}

/// Two digits as POSIX reads them.
pub fn full_year(year: i64) -> i64 {
    year + [2000, 1900, 0][usize::from(year >= 69) + usize::from(year >= 100)]
}

/// The usual case, `2024-01-31T10:00:00` with or without a fraction and an offset, by position.
#[inline]
pub fn iso(text: &str) -> Option<Stamp> {
    let (head, mut rest) = text.as_bytes().split_first_chunk::<19>()?;
    if [head[4], head[7], head[13], head[16]] != *b"--::" || !matches!(head[10], b'T' | b' ') {
        return None;
    }
    let number = |digits: &[u8]| {
        digits
            .iter()
            .try_fold(0, |sum, byte| byte.is_ascii_digit().then(|| sum * 10 + i64::from(byte - b'0')))
    };
    let two = |at: usize| number(&head[at..at + 2]);
    let (hour, minute, second) =
        (two(11).filter(|h| *h < 24)?, two(14).filter(|m| *m < 60)?, two(17).filter(|s| *s < 60)?);
    let mut local =
        midnight(number(&head[..4])?, two(5)?, two(8)?)? + ((hour * 60 + minute) * 60 + second) * SECOND;
    if let [b'.', decimals @ ..] = rest {
        let count = decimals.iter().take_while(|byte| byte.is_ascii_digit()).count();
        local += number(&decimals[..count.min(6)])? * 10i64.pow(6 - count.min(6) as u32);
        rest = &decimals[count..];
    }
    let offset = match rest {
        [] => None,
        [b'Z'] => Some(0),
        [sign @ (b'+' | b'-'), _, _, b':', _, _] => {
            Some(utc_offset(*sign, number(&rest[1..3])?, number(&rest[4..])?)?)
        }
        _ => return None,
    };
    Some(Stamp { local, offset })
}
