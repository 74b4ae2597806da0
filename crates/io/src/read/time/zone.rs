//! The zone of stamps that name none.

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::stamp::{SECOND, offset};
use crate::read::error::{ReadError, Result};
use crate::read::names::Name;
use crate::read::notation::push_offset;

/// A time zone, or a fixed offset.
#[derive(Clone, Debug)]
pub struct Zone {
    /// As it is shown.
    pub name: String,
    rules: TimeZone,
}

impl Zone {
    /// As `--time-zone` gives it.
    pub fn named(name: &str) -> Result<Self> {
        let fixed = Self::mentioned(name)
            .or_else(|| Self::mentioned(&format!("UTC{name}")).filter(|_| name.starts_with(['+', '-'])));
        let in_database = || TimeZone::get(name).ok().map(|rules| Self { name: name.into(), rules });
        let zone = if name.contains('/') { in_database() } else { fixed.or_else(in_database) };
        zone.ok_or_else(|| {
            ReadError::new(
                format!("`{name}` is no time zone"),
                "give --time-zone a name like Europe/Paris, or UTC, or an offset like -05:00",
            )
        })
    }

    /// In the name of a time column: `Time, GMT+02:00` or `time_utc`.
    pub fn in_header(name: &str) -> Option<Self> {
        Self::mentioned(name).or_else(|| Name::new(name).has("utc gmt").then(|| Self::fixed(0)))
    }

    /// In a line above the table, unless that line only tells when the export was made.
    pub fn in_preamble(line: &str) -> Option<Self> {
        let words = Name::new(line);
        if words.has("exported retrieved printed generated created downloaded") {
            return None;
        }
        let in_database = || {
            let names = line
                .split([' ', ':', '=', ',', '"', '(', ')'])
                .filter(|word| word.contains('/') || *word == "UTC");
            names.into_iter().find_map(|name| Self::named(name).ok())
        };
        Self::mentioned(line)
            .or_else(|| words.has("zone timezone tz times timestamps").then(in_database).flatten())
    }

    /// An offset after `UTC` or `GMT`.
    fn mentioned(text: &str) -> Option<Self> {
        let text = text.to_uppercase().replace('−', "-");
        let rest = ["UTC", "GMT"].iter().find_map(|word| text.split_once(word))?.1.trim_start();
        let digits = rest.strip_prefix(['+', '-'])?.trim_start();
        let digits = digits.split(|letter: char| !letter.is_ascii_digit() && letter != ':').next()?;
        let (hours, minutes) = digits.split_once(':').unwrap_or(if digits.len() == 4 {
            digits.split_at(2)
        } else {
            (digits, "0")
        });
        offset(rest.as_bytes()[0], hours.parse().ok()?, minutes.parse().ok()?).map(Self::fixed)
    }

    fn fixed(seconds: i32) -> Self {
        let rules = TimeZone::fixed(Offset::from_seconds(seconds).unwrap_or(Offset::UTC));
        let mut name = String::new();
        if seconds == 0 {
            name.push_str("UTC");
        } else {
            push_offset(seconds, &mut name);
        }
        Self { name, rules }
    }

    /// Seconds east of UTC at a local time. When clocks go back an hour comes twice, and `previous`,
    /// the moment of the sensor's row before, tells which is meant.
    pub fn offset_at(&self, local: i64, previous: Option<i64>, descending: bool) -> i32 {
        let civil = Offset::UTC.to_datetime(Timestamp::from_microsecond(local).unwrap_or_default());
        match self.rules.to_ambiguous_timestamp(civil).offset() {
            AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Gap { before: offset, .. } => {
                offset.seconds()
            }
            AmbiguousOffset::Fold { before, after } => {
                let moment = |offset: Offset| local - i64::from(offset.seconds()) * SECOND;
                let second_time = previous.is_some_and(|previous| {
                    if descending { moment(after) < previous } else { moment(before) <= previous }
                });
                if second_time { after.seconds() } else { before.seconds() }
            }
        }
    }
}
