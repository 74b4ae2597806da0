//! Finds the columns that hold the time.
//!
//! Written dates speak for themselves. A column of numbers is a time only if its name says so and
//! its values agree, since a measurement may well rise steadily.

use super::stamp::{Fields, HOUR, Letters, SECOND};
use super::words::Word;
use super::{Axis, Part, TimeFormat, Zone, is_time_of_day, word_in};
use crate::read::account::{distinct, some_of};
use crate::read::cells::{Cell, Row};
use crate::read::error::{ReadError, Result};
use crate::read::header::Header;
use crate::read::look::Look;
use crate::read::names::{Kept, Name};
use crate::read::{DateOrder, ReadOptions, number};

/// The table's time, and the columns of any other times in it.
pub fn find(
    header: &Header,
    names: &[Name],
    rows: &[Row],
    options: &ReadOptions,
) -> Result<(TimeFormat, Vec<usize>)> {
    let no_time = TimeFormat::new(Vec::new(), Axis::Rows, "");
    let wanted = match options.time_column.as_deref() {
        Some("none") => return Ok((no_time, Vec::new())),
        Some(wanted) => Some(header.names.iter().position(|name| name == wanted).ok_or_else(|| {
            let fix = format!("give --time-column one of {}", some_of(&header.names, 20));
            ReadError::new(format!("there is no column `{wanted}`"), fix)
        })?),
        None => None,
    };
    let rows: Vec<Row> = rows.iter().copied().filter(|row| row.used() > 0 && !row.is_comment()).collect();
    let search = Search { header, names, first: &rows[..rows.len().min(64)], wanted };
    let free = |column: &usize| wanted == Some(*column) || !Kept(&options.keep).names(&header.names[*column]);
    let mut found: Vec<TimeFormat> =
        (0..names.len()).filter(free).filter_map(|column| search.starting_at(column)).collect();
    found.retain_mut(|format| {
        format.halves = learn_halves(format, &rows);
        times(format, search.first).len() * 2 >= search.first.len()
    });
    let others = found.iter().flat_map(TimeFormat::columns).collect();
    found.retain(|format| wanted.is_none_or(|wanted| format.columns().contains(&wanted)));
    let variety: Vec<usize> = found.iter().map(|format| distinct(times(format, &rows)).len()).collect();
    let most = variety.iter().copied().max().unwrap_or(0);
    let best = found.into_iter().zip(variety).rev().max_by_key(|(format, variety)| {
        let column = format.parts[0].0;
        let has_offset =
            search.first.iter().any(|row| format.read(*row).is_some_and(|stamp| stamp.offset.is_some()));
        let zoned = has_offset || Zone::in_header(&header.names[column]).is_some();
        (*variety > 1, format.axis == Axis::Calendar, variety * 2 > most, zoned, names[column].is_time())
    });
    if let Some((format, _)) = best {
        return Ok((format, others));
    }
    // Numbering the rows of a table that does have a time would be a silent misreading.
    let is_words =
        |column: &usize| search.mostly(*column, |cell| matches!(Look::of(cell), Look::Text | Look::Stamp));
    let unread = wanted
        .or_else(|| (0..names.len()).filter(free).filter(|&column| names[column].is_time()).find(is_words));
    match unread.zip(rows.first()) {
        Some((column, row)) => {
            let cause = format!(
                "`{}` in column `{}` is no time that can be read",
                row.get(column).text(),
                header.names[column]
            );
            let fix = "write times like 2024-01-31 18:05, or number the rows with --time-column none";
            Err(ReadError::new(cause, fix).on_line(row.line))
        }
        None => Ok((no_time, Vec::new())),
    }
}

/// The rows' times under the date order that reads most of them.
fn times(format: &TimeFormat, rows: &[Row]) -> Vec<i64> {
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

/// Of two unknown words on a 12-hour clock, "morning" is the one that makes time jump about less.
fn learn_halves(format: &TimeFormat, rows: &[Row]) -> Option<[Letters; 2]> {
    let word = |row: &Row| format.fields(*row).find_map(|fields| fields.unknown);
    word(rows.first()?)?;
    let words: [Letters; 2] = distinct(rows.iter().filter_map(word)).try_into().ok()?;
    let travel = |halves: [Letters; 2]| {
        let times = times(&TimeFormat { halves: Some(halves), ..format.clone() }, rows);
        times.windows(2).map(|pair| i128::from(pair[1] - pair[0]).abs()).sum::<i128>()
    };
    let swapped = [words[1], words[0]];
    match travel(words).cmp(&travel(swapped)) {
        std::cmp::Ordering::Less => Some(words),
        std::cmp::Ordering::Greater => Some(swapped),
        std::cmp::Ordering::Equal => None,
    }
}

struct Search<'a> {
    header: &'a Header,
    names: &'a [Name],
    /// Only the first rows decide, so that later ones cannot change how earlier ones are read.
    first: &'a [Row<'a>],
    wanted: Option<usize>,
}

impl Search<'_> {
    fn mostly(&self, column: usize, test: impl Fn(Cell) -> bool) -> bool {
        let mut failures = self.first.iter().filter(|row| !test(row.get(column)));
        !self.first.is_empty() && failures.nth(self.first.len() / 2).is_none()
    }

    fn numbers(&self, column: usize) -> Vec<f64> {
        self.first.iter().filter_map(|row| number::of_cell(row.get(column))).collect()
    }

    /// The column with one of these names and numbers up to `most`.
    fn counting(&self, names: &str, most: f64) -> Option<usize> {
        let fits = |cell: Cell| number::of_cell(cell).is_some_and(|number| (0.0..=most).contains(&number));
        let is_named = |name: &Name| name.has(names) && name.has_only(&[names, "utc gmt local lst of"]);
        (0..self.names.len()).find(|&column| is_named(&self.names[column]) && self.mostly(column, fits))
    }

    fn starting_at(&self, column: usize) -> Option<TimeFormat> {
        let name = &self.names[column];
        let named = name.mentions_time() || self.wanted == Some(column);
        let unnamed_first = column == 0 && !self.header.named[0];
        let calendar = |part, form| {
            Some(self.with_time_of_day(TimeFormat::new(vec![(column, part)], Axis::Calendar, form)))
        };
        // `18.00.00` is a time of day, but `10.11.12` is a date unless the name says otherwise.
        let is_clock = self.mostly(column, is_time_of_day);
        let has_date = (0..self.names.len())
            .any(|other| is_clock && other != column && self.names[other].has("date datum"));
        if self.mostly(column, |cell| Look::of(cell) == Look::Stamp) && !(has_date && !name.has("date datum"))
        {
            return calendar(Part::Stamp, "written dates");
        }
        if is_clock {
            let alone = TimeFormat::new(
                vec![(column, Part::TimeOfDay)],
                Axis::Elapsed,
                "times of day without a date",
            );
            let is_alone =
                (0..self.names.len()).all(|other| !self.mostly(other, |cell| Look::of(cell) == Look::Stamp));
            return ((named || unnamed_first) && is_alone).then_some(alone);
        }
        if name.is("year yr yy yyyy jahr année annee año anno") {
            return calendar(self.date_parts()?, "a column for each part");
        }
        let numbers =
            if named || unnamed_first || is_elapsed(name) { self.numbers(column) } else { Vec::new() };
        let (&first, &last) = (numbers.first()?, numbers.last()?);
        let is_packed = |row: &Row| {
            let stamp =
                Fields::of_stamp(&row.get(column).text()).and_then(|fields| fields.stamp(DateOrder::Ymd));
            stamp.is_some_and(|stamp| (-70..80).contains(&(stamp.local / (8766 * HOUR))))
        };
        if self.first.iter().filter(|row| is_packed(row)).count() == numbers.len() {
            return calendar(Part::Stamp, "dates in digits");
        }
        let rising =
            last > first && numbers.windows(2).filter(|pair| pair[1] < pair[0]).count() * 10 < numbers.len();
        let unit = unit_of(name, self.header.units[column].as_deref());
        let epochs = [
            (1e6, "seconds since 1970"),
            (1e3, "milliseconds since 1970"),
            (1.0, "microseconds since 1970"),
            (1e-3, "nanoseconds since 1970"),
        ];
        let is_recent = |scale: f64| {
            numbers.iter().filter(|number| (6e14..42e14).contains(&(*number * scale))).count() * 2
                > numbers.len()
        };
        let epoch =
            epochs.into_iter().find(|&(scale, _)| is_recent(scale) && unit.is_none_or(|unit| unit == scale));
        if let Some((scale, form)) = epoch.filter(|_| named || rising) {
            return Some(TimeFormat::new(vec![(column, Part::Count(scale))], Axis::Calendar, form));
        }
        let is_serial = numbers.iter().all(|number| (25_569.0..73_051.0).contains(number));
        if is_serial && unit.is_none() && (name.is_time() || self.wanted == Some(column)) {
            return calendar(Part::Serial, "days as spreadsheets count them");
        }
        // A lone `t` is as often a temperature.
        let even = || {
            numbers.len() > 2
                && numbers.windows(3).all(|run| ((run[2] - run[1]) / (run[1] - run[0]) - 1.0).abs() < 0.01)
        };
        let trusted = if name.is("t") { column == 0 && even() } else { is_elapsed(name) && rising };
        let elapsed =
            TimeFormat::new(vec![(column, Part::Count(unit.unwrap_or(1e6)))], Axis::Elapsed, "time elapsed");
        (trusted || self.wanted == Some(column)).then_some(elapsed)
    }

    fn date_parts(&self) -> Option<Part> {
        let month = self.counting("month mo mon mm monat mois mes mese", 12.0);
        let day = self.counting("day dy dd tag jour dia día giorno", 31.0);
        match (month, day) {
            (Some(month), Some(day)) => Some(Part::Year(month, Some(day))),
            (Some(month), None) if self.numbers(month).windows(2).all(|pair| pair[0] != pair[1]) => {
                Some(Part::Year(month, None))
            }
            _ => self.counting("doy day yday jday julian dayofyear", 366.0).map(Part::YearAndDay),
        }
    }

    /// Adds the columns that complete a date.
    fn with_time_of_day(&self, mut format: TimeFormat) -> TimeFormat {
        let date = format.parts[0].0;
        let nearest_first = || (date + 1..self.names.len()).chain((0..date).rev());
        if times(&format, self.first).iter().all(|time| time % (24 * HOUR) == 0) {
            let is_clock = |&column: &usize| {
                (self.names[column].mentions_time() || self.names[column].has("hour") || column == date + 1)
                    && self.mostly(column, is_time_of_day)
            };
            let packed = self.counting("time hhmm hour hrmn", 2400.0).filter(|&column| {
                self.numbers(column).iter().any(|number| *number > 24.0)
                    || self.names[column].has("time hhmm hrmn")
            });
            if let Some(column) = nearest_first().find(is_clock) {
                format.parts.push((column, Part::TimeOfDay));
            } else if let Some(column) = packed.filter(|&column| {
                self.numbers(column).windows(2).all(|pair| (pair[1] - pair[0]).abs() != 1.0)
                    || !self.names[column].is("time")
            }) {
                format.parts.push((column, Part::HourMinute));
            } else {
                let taken = format.columns();
                let hours = self
                    .counting("hour hh stunde heure hora ora time", 24.0)
                    .or_else(|| self.counting("hr", 24.0).filter(|_| taken.len() > 1));
                let after = |column: Option<usize>, names: &str| {
                    column
                        .map(|column| column + 1)
                        .filter(|&next| self.names.get(next).is_some_and(|name| name.has_only(&[names, "2"])))
                };
                let minutes = self
                    .counting("minute minutes", 59.0)
                    .filter(|_| hours.is_some())
                    .or(after(hours, "min mm mn mi"));
                let seconds = self
                    .counting("second seconds", 61.0)
                    .filter(|_| minutes.is_some())
                    .or(after(minutes, "sec ss"));
                let parts = [(hours, HOUR), (minutes, 60 * SECOND), (seconds, SECOND)];
                format.parts.extend(
                    parts.into_iter().filter_map(|(column, unit)| Some((column?, Part::Count(unit as f64)))),
                );
            }
        }
        let next = format.parts[format.parts.len() - 1].0 + 1;
        if format.parts.len() > 1 && self.mostly(next, |cell| matches!(word_in(cell), Word::Afternoon(_))) {
            format.parts.push((next, Part::HalfOfDay));
        }
        if self.mostly(next, |cell| matches!(word_in(cell), Word::Zone(_) | Word::SharedZone))
            && self.names.get(next).is_some_and(|name| name.has("tz zone timezone"))
        {
            format.parts.push((next, Part::Zone));
        }
        format
    }
}

const UNITS: [(&str, f64); 6] = [
    ("s sec secs seconds", 1e6),
    ("ms msec millis milliseconds", 1e3),
    ("us µs micros microseconds", 1.0),
    ("ns nanoseconds", 1e-3),
    ("min mins minutes", 6e7),
    ("h hrs hours", 3.6e9),
];

/// Microseconds in the unit that a column's name or its row of units gives.
fn unit_of(name: &Name, unit: Option<&str>) -> Option<f64> {
    let unit = Name::new(unit.unwrap_or_default());
    UNITS.into_iter().find(|(words, _)| name.has(words) || unit.is(words)).map(|pair| pair.1)
}

fn is_elapsed(name: &Name) -> bool {
    const TIME: &str = "time t elapsed timestamp zeit seconds millis";
    name.has(TIME)
        && name.has_only(&[&[TIME, "in since start relative"][..], &UNITS.map(|unit| unit.0)].concat())
}
