//! Tries each column as the beginning of a time.
//!
//! Written dates speak for themselves. A column of numbers is a time only if its name says so and
//! its values agree, since a measurement may well rise steadily.

use super::format::{Axis, Part, TimeFormat, times};
use crate::read::cells::{Cell, Look, Row};
use crate::read::error::Refusal;
use crate::read::layout::header::Header;
use crate::read::parse::names::Name;
use crate::read::parse::time::{EPOCHS, RECENT, fields::Fields, stamp::HOUR};
use sensemble_core::Clock;
use sensemble_pipeline::decisions::DateOrder;

/// Words that may stand beside the name of a part of a time.
const QUALIFIERS: &str = "utc gmt local lst of the end ending start beginning decimal dec frac fractional";

pub struct Search<'a> {
    pub header: &'a Header,
    pub names: &'a [Name],
    /// Only the first rows decide, so that later ones cannot change how earlier ones are read.
    pub first: &'a [Row<'a>],
    pub wanted: Option<usize>,
}

impl Search<'_> {
    pub fn mostly(&self, column: usize, test: impl Fn(Cell) -> bool) -> bool {
        let mut failures = self.first.iter().filter(|row| !test(row.get(column)));
        !self.first.is_empty() && failures.nth(self.first.len() / 2).is_none()
    }

    pub fn numbers(&self, column: usize) -> Vec<f64> {
        self.first.iter().filter_map(|row| row.get(column).number()).collect()
    }

    /// The column with one of these names and numbers up to `most`.
    pub fn counting(&self, names: &str, most: f64) -> Option<usize> {
        let fits = |cell: Cell| cell.number().is_some_and(|number| (0.0..=most).contains(&number));
        let is_named =
            |name: &Name| name.is(names) || (name.has(names) && name.has_only(&[names, QUALIFIERS]));
        (0..self.names.len()).find(|&column| is_named(&self.names[column]) && self.mostly(column, fits))
    }

    pub fn starting_at(&self, column: usize) -> Option<TimeFormat> {
        let name = &self.names[column];
        let named = name.mentions_time() || self.wanted == Some(column);
        let unnamed_first = column == 0 && !self.header.named[0];
        let calendar = |part, form| Some(TimeFormat::new(vec![(column, part)], Axis::Calendar, form));
        // `18.00.00` is a time of day, but `10.11.12` is a date unless the name says otherwise.
        let is_clock = self.mostly(column, |cell| cell.is_time_of_day());
        let has_date = is_clock
            && (0..self.names.len()).any(|other| other != column && self.names[other].has("date datum"));
        if self.mostly(column, |cell| Look::of(cell) == Look::Stamp) && (!has_date || name.has("date datum"))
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
        if !self.header.named[column]
            && let Some(format) = self.unnamed_parts(column)
        {
            return Some(format);
        }
        if name.is("year yr yy yyyy jahr jaar année annee año anno") {
            return calendar(self.date_parts()?, "a column for each part");
        }
        let numbers = if named || unnamed_first || is_elapsed(name) || name.is("xvalue") {
            self.numbers(column)
        } else {
            Vec::new()
        };
        let (&first, &last) = (numbers.first()?, numbers.last()?);
        let is_packed = |row: &Row| {
            let digits = row.get(column).number().map(|number| number.to_string());
            let stamp = digits.and_then(|digits| Fields::of_stamp(&digits)?.stamp(DateOrder::Ymd));
            stamp.is_some_and(|stamp| (-70..80).contains(&(stamp.local / (8766 * HOUR))))
        };
        if self.first.iter().filter(|row| is_packed(row)).count() == numbers.len() {
            return calendar(Part::Stamp, "dates in digits");
        }
        let rising =
            last > first && numbers.windows(2).filter(|pair| pair[1] < pair[0]).count() * 10 < numbers.len();
        let unit = unit_of(name, self.header.units[column].as_deref());
        let is_recent = |scale: f64| {
            numbers.iter().filter(|number| RECENT.contains(&(*number * scale))).count() * 2 > numbers.len()
        };
        let epoch =
            EPOCHS.into_iter().find(|&(scale, _)| is_recent(scale) && unit.is_none_or(|unit| unit == scale));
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
        let trusted = if name.is("t xvalue") { column == 0 && even() } else { is_elapsed(name) && rising };
        let elapsed =
            TimeFormat::new(vec![(column, Part::Count(unit.unwrap_or(1e6)))], Axis::Elapsed, "time elapsed");
        (trusted || self.wanted == Some(column)).then_some(elapsed)
    }

    /// A historian gives each sensor a time column of its own, and their rows have nothing in common.
    pub fn side_by_side(&self) -> Option<Refusal> {
        let top = *self.first.first()?;
        let is_stamp = |column: usize| Look::of(top.get(column)) == Look::Stamp;
        let width = (1..self.names.len())
            .find(|&column| is_stamp(column))
            .filter(|&width| width > 1 && is_stamp(0))?;
        let count = self.names.len().div_ceil(width);
        let is_part = |start: usize| {
            is_stamp(start)
                && (start + 1..start + width).all(|column| !is_stamp(column))
                && (start + 1..start + width).any(|column| Look::of(top.get(column)) == Look::Number)
        };
        let is_even = self.names.len() + 1 >= count * width && (0..count).all(|part| is_part(part * width));
        let differ = self.first.iter().any(|row| (1..count).any(|part| row.get(part * width) != row.get(0)));
        // Beside `time`, a column such as `time of gust` is no second table.
        let is_alike = |part: usize| {
            let letters = |column: usize| {
                self.names[column].words.concat().replace(|letter: char| letter.is_ascii_digit(), "")
            };
            letters(part * width) == letters(0) || !self.names[0].is_time()
        };
        (is_even && differ && (1..count).all(is_alike)).then_some(Refusal::SideBySide { width, count })
    }

    /// Without a header, columns are the parts of a time only if the first holds years and they add up to even steps.
    fn unnamed_parts(&self, year: usize) -> Option<TimeFormat> {
        /// Fewer rows may have even steps by chance.
        const FEWEST: usize = 8;
        let is_year = |cell: Cell| cell.number().is_some_and(|year| (1900.0..2100.0).contains(&year));
        (self.first.len() >= FEWEST && self.mostly(year, is_year)).then_some(())?;
        // Each with the column after it. Some give the day of the year before the month.
        let dates = [
            (Part::Year(year + 1, Some(year + 2)), 3),
            (Part::Year(year + 2, Some(year + 3)), 4),
            (Part::YearAndDay(year + 1), 2),
        ];
        let clocks: [&[Part]; 4] =
            [&[], &[Part::Hours], &[Part::HourMinute], &[Part::Hours, Part::Count(6e7)]];
        let formats = dates.into_iter().flat_map(|(date, after)| {
            clocks.map(|clock| {
                std::iter::once((year, date)).chain((year + after..).zip(clock.iter().copied())).collect()
            })
        });
        let mut formats =
            formats.map(|parts| TimeFormat::new(parts, Axis::Calendar, "a column for each part"));
        formats.find(|format| {
            let times = times(format, self.first);
            let step = times.get(1).map_or(0, |second| second - times[0]);
            let divides_days = step > 0 && Clock::DAY % step == 0;
            times.len() == self.first.len()
                && divides_days
                && times.windows(2).all(|pair| pair[1] - pair[0] == step)
        })
    }

    fn date_parts(&self) -> Option<Part> {
        let month = self.counting("month mo mon mm monat mois mes mese", 12.0);
        let day = self.counting("day dy dd tag jour dia día giorno", 31.0);
        match (month, day) {
            (Some(month), Some(day)) => Some(Part::Year(month, Some(day))),
            (Some(month), None) if self.numbers(month).windows(2).all(|pair| pair[0] != pair[1]) => {
                Some(Part::Year(month, None))
            }
            _ => self.counting("doy day yday jday julian dayofyear julianday", 367.99).map(Part::YearAndDay),
        }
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
