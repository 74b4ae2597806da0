//! Times and durations as text.

use std::fmt::Write;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use sensemble_core::{Clock, Time};
use serde::{Deserialize, Serialize};

/// How a [`Time`] is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notation {
    /// A row number, from 0.
    Rows,
    /// Seconds since the recording began.
    Elapsed,
    /// ISO 8601 without a zone, since the input had none.
    Local,
    /// ISO 8601 with an offset.
    Zoned {
        /// Seconds east of UTC.
        offset: i32,
    },
}

impl Notation {
    /// Appends `time` to `out`.
    pub fn write(self, time: Time, out: &mut String) {
        // Writing to a string cannot fail.
        let _ = match (self, Timestamp::from_microsecond(time)) {
            (Self::Elapsed, _) => write!(out, "{}", time as f64 / 1e6),
            (Self::Rows, _) | (_, Err(_)) => write!(out, "{time}"),
            (_, Ok(moment)) => write_civil(self.offset().to_datetime(moment), out),
        };
        match self {
            Self::Zoned { offset: 0 } => out.push('Z'),
            Self::Zoned { offset } => push_offset(offset, out),
            _ => {}
        }
    }

    /// `time` as text.
    pub fn text(self, time: Time) -> String {
        let mut text = String::new();
        self.write(time, &mut text);
        text
    }

    /// The time that is written as `text`.
    pub fn parse(self, text: &str) -> Option<Time> {
        let as_written = || self.offset().to_timestamp(text.parse::<DateTime>().ok()?).ok();
        match self {
            Self::Rows => text.parse().ok(),
            Self::Elapsed => {
                text.parse::<f64>().ok().filter(|s| s.is_finite()).map(|s| (s * 1e6).round() as Time)
            }
            _ => text.parse().ok().or_else(as_written).map(Timestamp::as_microsecond),
        }
    }

    /// The offset from UTC at which times are shown.
    pub fn offset(self) -> Offset {
        match self {
            Self::Zoned { offset } => Offset::from_seconds(offset).unwrap_or(Offset::UTC),
            _ => Offset::UTC,
        }
    }
}

/// Results have a stamp on every row of several tables, so the usual form is spelled without a formatter.
fn write_civil(civil: DateTime, out: &mut String) -> std::fmt::Result {
    if civil.subsec_nanosecond() != 0 || civil.year() < 0 {
        return write!(out, "{civil}");
    }
    let (century, year) = ((civil.year() / 100) as i8, (civil.year() % 100) as i8);
    let parts = [century, year, civil.month(), civil.day(), civil.hour(), civil.minute(), civil.second()];
    let mut text = *b"0000-00-00T00:00:00";
    for (at, part) in [0, 2, 5, 8, 11, 14, 17].into_iter().zip(parts) {
        text[at..at + 2].copy_from_slice(&two_digits(part.into()));
    }
    out.write_str(str::from_utf8(&text).unwrap_or_default())
}

/// Appends seconds east of UTC, as `+05:30`.
pub(super) fn push_offset(seconds: i32, out: &mut String) {
    let minutes = seconds.abs() / 60;
    let ([a, b], [c, d]) = (two_digits(minutes / 60), two_digits(minutes % 60));
    out.extend([if seconds < 0 { b'-' } else { b'+' }, a, b, b':', c, d].map(char::from));
}

fn two_digits(number: i32) -> [u8; 2] {
    [number / 10 % 10, number % 10].map(|digit| b'0' + digit as u8)
}

/// Microseconds in the largest unit that divides them, such as `10min`.
pub fn duration_text(micros: i64) -> String {
    let units =
        [(Clock::DAY, "d"), (3_600_000_000, "h"), (60_000_000, "min"), (1_000_000, "s"), (1000, "ms")];
    let (size, unit) = units.into_iter().find(|(size, _)| micros % size == 0).unwrap_or((1, "us"));
    format!("{}{unit}", micros / size)
}

/// The microseconds in a duration such as `10min` or `1d 12h`, unless it is negative.
pub fn parse_duration(text: &str) -> Option<i64> {
    let duration =
        text.parse::<jiff::Span>().ok()?.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
    i64::try_from(duration.as_micros()).ok().filter(|micros| *micros >= 0)
}

#[cfg(test)]
mod tests {
    use sensemble_learn::Random;

    use super::*;

    #[test]
    fn stamps_are_spelled_as_jiff_spells_them() {
        let mut random = Random::new(1);
        for round in 0..10_000 {
            let time = ((random.uniform() - 0.5) * 1e11) as i64 * 1_000_000 + round % 2 * 250_000;
            let offset = (random.below(57) as i32 - 28) * 1800 + 900;
            let moment = Timestamp::from_microsecond(time).unwrap();
            let expected = moment.display_with_offset(Offset::from_seconds(offset).unwrap()).to_string();
            assert_eq!(Notation::Zoned { offset }.text(time), expected);
            assert_eq!(Notation::Local.text(time) + "Z", moment.to_string());
        }
    }
}
