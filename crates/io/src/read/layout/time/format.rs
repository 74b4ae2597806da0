//! From a row to its time.

use crate::read::cells::{Cell, Row};
use crate::read::parse::time::fields::{self, Fields, Letters};
use crate::read::parse::time::stamp::{self, HOUR, SECOND, Stamp, full_year, midnight};
use crate::read::parse::{names::Name, time::words};
use sensemble_engine::Clock;
use sensemble_pipeline::decisions::DateOrder;

/// Years 1600 to 2400, so that sums of times cannot overflow.
const SANE: std::ops::Range<i64> = -135_140 * Clock::DAY..157_054 * Clock::DAY;

/// One column's share in a row's time. The shares are added up in order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// A written date, with or without a time of day.
    Stamp,
    /// With the columns of the month, and of the day if there is one.
    Year(usize, Option<usize>),
    /// With the column of the day of the year.
    YearAndDay(usize),
    /// What the day of the year has after its decimal mark.
    FractionOfDay,
    TimeOfDay,
    /// `1330` for half past one.
    HourMinute,
    /// Hours, which may have decimals.
    Hours,
    /// A number of units of this many microseconds.
    Count(f64),
    /// Days as spreadsheets count them.
    Serial,
    /// AM or PM in a column of its own.
    HalfOfDay,
    /// An abbreviation such as `EST`.
    Zone,
}

/// What the times of a file count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Rows,
    Elapsed,
    Calendar,
}

/// How a file writes its time.
#[derive(Clone, Debug)]
pub struct TimeFormat {
    pub parts: Vec<(usize, Part)>,
    pub axis: Axis,
    pub order: DateOrder,
    /// The form, for the account.
    pub form: &'static str,
    /// The words for morning and afternoon, learnt from the file.
    pub halves: Option<[Letters; 2]>,
}

impl TimeFormat {
    pub fn new(parts: Vec<(usize, Part)>, axis: Axis, form: &'static str) -> Self {
        Self { parts, axis, order: DateOrder::Dmy, form, halves: None }
    }

    /// The columns that it reads.
    pub fn columns(&self) -> Vec<usize> {
        let columns = self.parts.iter().flat_map(|&(column, part)| match part {
            Part::Year(month, day) => [Some(column), Some(month), day],
            Part::YearAndDay(day) => [Some(column), Some(day), None],
            _ => [Some(column), None, None],
        });
        columns.flatten().collect()
    }

    /// Whether it counts from 1970 in UTC.
    pub fn is_epoch(&self) -> bool {
        self.axis == Axis::Calendar && matches!(self.parts[0].1, Part::Count(_))
    }

    /// Whether its name says that rows were written on change.
    pub fn marks_changes(&self, names: &[Name]) -> bool {
        self.parts.iter().any(|part| names[part.0].is("lastchanged lastupdated"))
    }

    /// Whether the row's midnight is written as hour 24 of the day before.
    pub fn ends_day(&self, row: Row<'_>) -> bool {
        self.fields(row).any(|fields| fields.ends_day())
            || self.parts.iter().any(|&(column, part)| {
                matches!(
                    (part, row.get(column).number()),
                    (Part::Hours, Some(24.0)) | (Part::HourMinute, Some(2400.0))
                )
            })
    }

    /// Whether it has a time of day and no date, so that it starts again at midnight.
    pub fn wraps(&self) -> bool {
        matches!(self.parts[..], [(_, Part::TimeOfDay)])
    }

    #[inline]
    pub fn read(&self, row: Row<'_>) -> Option<Stamp> {
        let quick = match (&self.parts[..], row.get(self.parts.first().map_or(0, |part| part.0))) {
            ([(_, Part::Stamp)], Cell::Text(text)) => stamp::iso(text),
            ([(_, Part::Stamp)], Cell::Time(local, offset)) if SANE.contains(&local) => {
                Some(Stamp { local, offset })
            }
            _ => None,
        };
        quick.or_else(|| self.read_as(row, self.order))
    }

    pub fn read_as(&self, row: Row<'_>, order: DateOrder) -> Option<Stamp> {
        let whole = |column| row.number(column).filter(|n| *n == f64::from(*n as i32)).map(|n| n as i64);
        let mut sum = Stamp { local: 0, offset: self.is_epoch().then_some(0) };
        for &(column, part) in &self.parts {
            let cell = || row.get(column);
            let share = match part {
                Part::Stamp => {
                    sum = self.stamp(cell(), order)?;
                    0
                }
                Part::Year(month, day) => {
                    midnight(full_year(whole(column)?), whole(month)?, day.map_or(Some(1), whole)?)?
                }
                Part::YearAndDay(day) => {
                    midnight(full_year(whole(column)?), 1, 1)?
                        + (row.number(day).filter(|day| (1.0..368.0).contains(day))? as i64 - 1) * Clock::DAY
                }
                Part::TimeOfDay => {
                    let fields = self.with_halves(Fields::of_clock(&cell().text())?);
                    sum.offset = fields.offset.or(sum.offset);
                    fields.since_midnight()?
                }
                Part::HourMinute => {
                    let packed =
                        whole(column).filter(|packed| (0..=2400).contains(packed) && packed % 100 < 60)?;
                    packed / 100 * HOUR + packed % 100 * 60 * SECOND
                }
                Part::FractionOfDay => micros_in(row.number(column)?.fract(), Clock::DAY),
                Part::Hours => micros_in(row.number(column)?, HOUR),
                Part::Count(unit) => (row.number(column)? * unit).round() as i64,
                // Spreadsheets show too few digits of a day for anything finer than a second.
                Part::Serial => (((row.number(column)? - 25_569.0) * 86_400.0).round() * 1e6) as i64,
                Part::HalfOfDay => {
                    let words::Word::Afternoon(afternoon) = word_in(cell()) else { return None };
                    (i64::from(afternoon) - sum.local.rem_euclid(Clock::DAY) / (12 * HOUR)) * 12 * HOUR
                }
                Part::Zone => {
                    if let words::Word::Zone(offset) = word_in(cell()) {
                        sum.offset = Some(offset);
                    }
                    0
                }
            };
            sum.local = sum.local.checked_add(share).filter(|local| SANE.contains(local))?;
        }
        Some(sum)
    }

    #[inline]
    fn stamp(&self, cell: Cell<'_>, order: DateOrder) -> Option<Stamp> {
        if let Cell::Time(local, offset) = cell {
            return Some(Stamp { local, offset });
        }
        let text = cell.text();
        let read = |text: &str| self.with_halves(Fields::of_stamp(text)?).stamp(order);
        stamp::iso(&text).or_else(|| read(&text)).or_else(|| read(&cell.number()?.to_string()))
    }

    fn with_halves(&self, mut fields: Fields) -> Fields {
        if let Some(half) = self.halves.iter().flatten().position(|word| Some(*word) == fields.unknown) {
            (fields.afternoon, fields.unknown) = (Some(half == 1), None);
        }
        fields
    }

    /// The row's written parts, taken apart.
    pub fn fields<'a>(&'a self, row: Row<'a>) -> impl Iterator<Item = Fields> + 'a {
        self.parts.iter().filter_map(move |&(column, part)| match (part, row.get(column)) {
            (Part::Stamp, Cell::Text(text)) => Fields::of_stamp(text),
            (Part::TimeOfDay, Cell::Text(text)) => Fields::of_clock(text),
            _ => None,
        })
    }

    /// Whether the row names its zone by an abbreviation that several zones share.
    pub fn has_shared_zone(&self, row: Row<'_>) -> bool {
        let in_column = |&(column, part): &(usize, Part)| {
            part == Part::Zone && word_in(row.get(column)) == words::Word::SharedZone
        };
        self.fields(row).any(|fields| fields.shared_zone) || self.parts.iter().any(in_column)
    }

    /// The row's time as it is written, for messages.
    pub fn text(&self, row: Row<'_>) -> String {
        self.columns()
            .into_iter()
            .map(|column| row.get(column).text())
            .collect::<Vec<_>>()
            .join(" ")
            .trim()
            .into()
    }
}

/// Microseconds in `count` units: a whole minute if the decimals were rounded from one, and else a whole second.
#[inline]
fn micros_in(count: f64, unit: i64) -> i64 {
    if count == f64::from(count as i32) {
        return (count as i64).saturating_mul(unit);
    }
    let exact = count * unit as f64;
    let nearest = |step: i64| (exact / step as f64).round() * step as f64;
    let mut scales = (1..=6).map(|decimals| 10f64.powi(decimals));
    let scale = scales.find(|scale| (count * scale - (count * scale).round()).abs() < 1e-6);
    // Some programs cut the last decimal rather than round it.
    let is_minute = scale.is_some_and(|scale| (nearest(60 * SECOND) - exact).abs() <= unit as f64 / scale);
    nearest(if is_minute { 60 * SECOND } else { SECOND }) as i64
}

/// The meaning of a cell that holds one word.
pub fn word_in(cell: Cell<'_>) -> words::Word {
    let Cell::Text(mut text) = cell else { return words::Word::Unknown };
    let word = fields::take_word(&mut text).filter(|_| matches!(text, "" | "."));
    word.map_or(words::Word::Unknown, |word| words::meaning(&word))
}

/// The rows' times under the date order that reads most of them.
pub fn times(format: &TimeFormat, rows: &[Row]) -> Vec<i64> {
    let mut best = Vec::new();
    for order in DateOrder::ALL {
        if best.len() < rows.len() {
            let times: Vec<i64> =
                rows.iter().filter_map(|row| format.read_as(*row, order)).map(|stamp| stamp.local).collect();
            best = if times.len() > best.len() { times } else { best };
        }
    }
    best
}
