//! Time zones.

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use sensemble_core::{Calendar, Clock};

use super::notation::push_offset;
use crate::PipelineError;

/// A calendar has the clock changes from 1970 until this second, which begins the year 2100.
const LAST_CHANGE: i64 = 4_102_444_800;

/// A time zone, or a fixed offset.
#[derive(Clone, Debug)]
pub struct Zone {
    /// As it is shown.
    pub name: String,
    rules: TimeZone,
}

impl Zone {
    /// As `--time-zone` gives it.
    pub fn named(name: &str) -> Result<Self, PipelineError> {
        let fixed = Self::mentioned(name)
            .or_else(|| Self::mentioned(&format!("UTC{name}")).filter(|_| name.starts_with(['+', '-'])));
        let in_database = || TimeZone::get(name).ok().map(|rules| Self { name: name.into(), rules });
        let zone = if name.contains('/') { in_database() } else { fixed.or_else(in_database) };
        zone.ok_or_else(|| PipelineError::Zone(name.into()))
    }

    /// Its offsets, as the engine takes them.
    pub fn calendar(&self) -> Calendar {
        let changes = self.rules.following(Timestamp::UNIX_EPOCH);
        let changes = changes.take_while(|change| change.timestamp().as_second() < LAST_CHANGE);
        Calendar {
            offset: self.rules.to_offset(Timestamp::UNIX_EPOCH).seconds(),
            changes: changes
                .map(|change| (change.timestamp().as_microsecond(), change.offset().seconds()))
                .collect(),
        }
    }

    /// An offset after `UTC` or `GMT`.
    pub fn mentioned(text: &str) -> Option<Self> {
        let text = text.to_uppercase().replace('−', "-");
        let rest = ["UTC", "GMT"].iter().find_map(|word| text.split_once(word))?.1.trim_start();
        let digits = rest.strip_prefix(['+', '-'])?.trim_start();
        let digits = digits.split(|letter: char| !letter.is_ascii_digit() && letter != ':').next()?;
        let (hours, minutes) = digits.split_once(':').unwrap_or(if digits.len() == 4 {
            digits.split_at(2)
        } else {
            (digits, "0")
        });
        utc_offset(rest.as_bytes()[0], hours.parse().ok()?, minutes.parse().ok()?).map(Self::fixed)
    }

    /// So many seconds east of UTC, all year.
    pub fn fixed(seconds: i32) -> Self {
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
                let moment = |offset: Offset| local - i64::from(offset.seconds()) * Clock::SECOND;
                let second_time = previous.is_some_and(|previous| {
                    if descending { moment(after) < previous } else { moment(before) <= previous }
                });
                if second_time { after.seconds() } else { before.seconds() }
            }
        }
    }
}

/// The seconds in an offset such as `-05:30`, if any zone could have it.
pub fn utc_offset(sign: u8, hours: i64, minutes: i64) -> Option<i32> {
    (hours <= 14 && minutes < 60).then(|| (hours * 60 + minutes) as i32 * if sign == b'-' { -60 } else { 60 })
}
