//! What reading has settled, which a state keeps.

use std::{collections::BTreeMap, fmt, str::FromStr};

use sensemble_core::{Calendar, Clock, Time, packed};
use serde::{Deserialize, Serialize};

use crate::{
    PipelineError,
    sentinel::Sentinels,
    sheet::Sheet,
    time::{Grid, Notation, Zone, duration_text},
};

/// What a reading settled, so that a later export or message is read the same way.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Decisions {
    /// The zone of stamps that name none.
    pub time_zone: Option<String>,
    /// The zone that the input itself showed, if none was given.
    pub found_zone: Option<String>,
    /// The offsets that stamps have borne, if they are those of one zone.
    #[serde(default)]
    pub offsets: Option<Calendar>,
    /// More words and numbers that mean "no reading".
    pub missing: Vec<String>,
    /// The column that holds the time.
    pub time_column: Option<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// Whether numbers such as -9999 are readings.
    pub keep_sentinels: bool,
    /// Whether a value holds until the next one.
    pub on_change: bool,
    /// Corrections to the clocks of sources.
    pub shifts: Vec<Shift>,
    /// How times are written.
    pub notation: Option<Notation>,
    /// The steps that readings are put on.
    pub grid: Option<Grid>,
    /// A table without time goes on from this row number.
    pub next_row: i64,
    /// The last table read, if it had no time.
    pub last_table: Option<Fingerprint>,
    /// Whether channel names begin with their source.
    pub prefixed: bool,
    /// The source whose channels go without, as it was the only one when they were named.
    #[serde(default)]
    pub unprefixed: Option<String>,
    /// By channel, of those that have several readings a step: the last step, which the next export may go on with.
    #[serde(default)]
    pub unfinished: BTreeMap<String, Unfinished>,
    /// What the user has declared of channels.
    #[serde(default)]
    pub declared: Sheet,
    /// By header, since one run may join exports of several makers.
    pub layouts: BTreeMap<String, LayoutDecisions>,
    /// By station and quantity.
    pub sentinels: BTreeMap<String, Sentinels>,
    /// By quantity.
    pub classes: BTreeMap<String, Vec<String>>,
}

impl Decisions {
    /// What times count.
    pub fn clock(&self) -> Clock {
        let grid = self.grid.filter(|_| self.notation != Some(Notation::Rows));
        grid.map_or(Clock::Rows, |grid| Clock::Micros { step: grid.step })
    }

    /// The name of the zone that the sensors are in, if anything tells.
    pub fn zone(&self) -> Option<&str> {
        self.time_zone.as_deref().or(self.found_zone.as_deref())
    }

    /// Local time. Without a zone, it is the time as it is written.
    pub fn calendar(&self) -> Result<Calendar, PipelineError> {
        let written = Zone::fixed(self.notation.map_or(0, |notation| notation.offset().seconds()));
        Ok(self.zone().map_or(Ok(written), Zone::named)?.calendar())
    }

    /// Local time for the grid, which also follows changes of the clocks that only the stamps have shown.
    pub fn grid_calendar(&self) -> Result<Calendar, PipelineError> {
        self.offsets.clone().filter(|_| self.time_zone.is_none()).map_or_else(|| self.calendar(), Ok)
    }
}

/// The readings of one channel within one step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Unfinished {
    /// The step.
    pub step: Time,
    /// The usual distance between the readings, which a short export cannot show.
    pub own_step: i64,
    /// Their stamps.
    #[serde(with = "packed")]
    pub times: Vec<Time>,
    /// Their values.
    #[serde(with = "packed")]
    pub values: Vec<f64>,
}

/// What was settled for all files with one header.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LayoutDecisions {
    /// The order of their dates.
    pub date_order: Option<DateOrder>,
    /// Whether `1,234` is a little over one.
    pub decimal_comma: Option<bool>,
    /// The columns that told stations and quantities apart.
    pub keys: Vec<String>,
    /// The columns that were no sensors, with the reason.
    pub aside: BTreeMap<String, String>,
    /// The names that their sources were given.
    pub sources: Vec<String>,
}

/// Enough of a table to recognise it at the start of another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// Its length.
    pub rows: usize,
    /// The CRC-32 of its values, channel by channel.
    pub checksum: u32,
    /// That of each of its last rows.
    #[serde(default, with = "packed")]
    pub last_rows: Vec<u32>,
}

/// The order in which a date is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// Day, month, year.
    Dmy,
    /// Month, day, year.
    Mdy,
    /// Year, month, day.
    Ymd,
}

impl DateOrder {
    /// Every order.
    pub const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];
}

impl fmt::Display for DateOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["dmy", "mdy", "ymd"][*self as usize])
    }
}

impl FromStr for DateOrder {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|order| text.eq_ignore_ascii_case(&order.to_string()));
        found.ok_or("a date order is dmy, mdy or ymd")
    }
}

/// A correction to one source's clock, written `SOURCE=+5h`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shift {
    /// A source's name, or a glob.
    pub source: String,
    /// Microseconds to add to its stamps.
    pub by: i64,
}

impl fmt::Display for Shift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.by < 0 { '-' } else { '+' };
        write!(f, "{}={sign}{}", self.source, duration_text(self.by.abs()))
    }
}

impl FromStr for Shift {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const CENTURY: u128 = 36_525 * 86_400_000_000;
        let parse = || {
            let (source, by) = text.rsplit_once('=')?;
            let days_are_even = jiff::SpanRelativeTo::days_are_24_hours();
            let by = by.trim().parse::<jiff::Span>().ok()?.to_duration(days_are_even).ok()?.as_micros();
            (by.unsigned_abs() <= CENTURY).then(|| Self { source: source.trim().into(), by: by as i64 })
        };
        parse().ok_or("a clock shift is written like logger=+5h or roof=-90s")
    }
}
