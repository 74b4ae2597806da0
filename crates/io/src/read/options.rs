//! What the caller can say about the files, and what an earlier reading settled.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Notation;
use super::grid::Grid;
use super::sentinel::Sentinels;
use crate::{Frame, Stop};

/// How to read. The default asks nothing of the user.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The zone of stamps that name none: `Europe/Paris`, `UTC` or `-05:00`.
    pub time_zone: Option<String>,
    /// The order of day, month and year, where the files cannot settle it.
    pub date_order: Option<DateOrder>,
    /// More words and numbers that mean "no reading".
    pub missing: Vec<String>,
    /// Take numbers such as -9999 as readings, however far they lie from the rest.
    pub keep_sentinels: bool,
    /// Whether `1,234` is a little over one, where the files cannot settle it.
    pub decimal_comma: Option<bool>,
    /// The column that holds the time, or `none` to number the rows.
    pub time_column: Option<String>,
    /// Columns that say which station or sensor a row belongs to.
    pub station_columns: Vec<String>,
    /// The sheet of a workbook. By default it is the one with the most numbers.
    pub sheet: Option<String>,
    /// Rows were written only on change, so a value holds until the next one.
    pub on_change: bool,
    /// Microseconds between the table's rows. By default it is inferred.
    pub step: Option<i64>,
    /// The share of its readings that a step needs to have an average. By default one reading will do.
    pub completeness: Option<f64>,
    /// Names or globs that the user gave. They are never set aside as non-sensors,
    /// and a text column named in full becomes a channel of classes.
    pub keep: Vec<String>,
    /// Names of columns whose values are classes, even if they look like numbers. Put them in `keep` too.
    pub classes: Vec<String>,
    /// Corrections to the clocks of sources.
    pub shifts: Vec<Shift>,
    /// Tables in memory, which are read as further files would be.
    pub frames: Vec<Arc<Frame>>,
    /// What an earlier reading settled, so that a later export is read the same way.
    pub earlier: Option<Decisions>,
    /// Ends the reading, and the job that it is for, once another thread requests it.
    pub stop: Stop,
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
    pub(super) const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];
}

impl fmt::Display for DateOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["dmy", "mdy", "ymd"][*self as usize])
    }
}

impl FromStr for DateOrder {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|order| text.eq_ignore_ascii_case(&order.to_string()));
        found.ok_or_else(|| format!("`{text}` is no date order: use dmy, mdy or ymd"))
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
        write!(f, "{}={sign}{}", self.source, super::duration_text(self.by.abs()))
    }
}

impl FromStr for Shift {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const CENTURY: u128 = 36_525 * 86_400_000_000;
        let parse = || {
            let (source, by) = text.rsplit_once('=')?;
            let days_are_even = jiff::SpanRelativeTo::days_are_24_hours();
            let by = by.trim().parse::<jiff::Span>().ok()?.to_duration(days_are_even).ok()?.as_micros();
            (by.unsigned_abs() <= CENTURY).then(|| Self { source: source.trim().into(), by: by as i64 })
        };
        parse().ok_or_else(|| format!("`{text}` is no clock shift: write it like logger=+5h or roof=-90s"))
    }
}

/// What a reading settled. Keep it, and pass it back as [`ReadOptions::earlier`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Decisions {
    /// The zone of stamps that name none.
    pub time_zone: Option<String>,
    pub(super) missing: Vec<String>,
    pub(super) time_column: Option<String>,
    pub(super) sheet: Option<String>,
    pub(super) keep_sentinels: bool,
    pub(super) on_change: bool,
    pub(super) shifts: Vec<Shift>,
    /// How times are written.
    pub notation: Option<Notation>,
    /// The steps that readings are put on.
    pub grid: Option<Grid>,
    /// A table without time goes on from this row number.
    pub(super) next_row: i64,
    /// Whether channel names begin with their source.
    pub(super) prefixed: bool,
    /// By header, since one run may join exports of several makers.
    pub(super) layouts: BTreeMap<String, LayoutDecisions>,
    /// By station and quantity.
    pub(super) sentinels: BTreeMap<String, Sentinels>,
    /// By quantity.
    pub(super) classes: BTreeMap<String, Vec<String>>,
}

impl Decisions {
    pub(super) fn remember(&mut self, options: &ReadOptions) {
        self.time_zone.clone_from(&options.time_zone);
        self.missing.clone_from(&options.missing);
        self.time_column.clone_from(&options.time_column);
        self.sheet.clone_from(&options.sheet);
        (self.keep_sentinels, self.on_change) = (options.keep_sentinels, options.on_change);
    }
}

impl ReadOptions {
    /// These options, and those of the earlier reading that they do not replace.
    pub(super) fn with_earlier(&self) -> Self {
        let Some(earlier) = &self.earlier else { return self.clone() };
        Self {
            time_zone: self.time_zone.clone().or(earlier.time_zone.clone()),
            missing: super::account::distinct(earlier.missing.iter().chain(&self.missing).cloned()),
            time_column: self.time_column.clone().or(earlier.time_column.clone()),
            sheet: self.sheet.clone().or(earlier.sheet.clone()),
            keep_sentinels: self.keep_sentinels || earlier.keep_sentinels,
            on_change: self.on_change || earlier.on_change,
            ..self.clone()
        }
    }
}

/// What was settled for all files with one header.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct LayoutDecisions {
    pub date_order: Option<DateOrder>,
    pub decimal_comma: Option<bool>,
    /// The columns that told stations and quantities apart.
    pub keys: Vec<String>,
    /// The columns that were no sensors, with the reason.
    pub aside: BTreeMap<String, String>,
    pub sources: Vec<String>,
}
