//! Finds the columns that add a time of day to a date.

use super::format::{Axis, Part, TimeFormat, times, word_in};
use super::search::Search;
use crate::read::parse::time::stamp::{HOUR, SECOND};
use crate::read::parse::time::words::{Word, zone_in_capitals};

impl Search<'_> {
    /// Adds the columns that complete a date. Any other time is complete as it is.
    pub fn with_time_of_day(&self, mut format: TimeFormat) -> TimeFormat {
        if format.axis != Axis::Calendar || format.is_epoch() {
            return format;
        }
        let days = times(&format, self.first);
        if days.iter().all(|time| time % (24 * HOUR) == 0) {
            let parts = self.clock_parts(&format, &days);
            format.parts.extend(parts);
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

    fn clock_parts(&self, format: &TimeFormat, days: &[i64]) -> Vec<(usize, Part)> {
        let (date, taken) = (format.parts[0].0, format.columns());
        let next = taken.iter().max().map_or(0, |last| last + 1);
        let shares_days = days.windows(2).any(|pair| pair[0] == pair[1]);
        let is_clock = |&column: &usize| {
            let is_named = self.names[column].mentions_time() || self.names[column].has("hour");
            let varies =
                || shares_days && self.first.iter().any(|row| row.get(column) != self.first[0].get(column));
            self.mostly(column, |cell| cell.is_time_of_day()) && (is_named || column == date + 1 || varies())
        };
        if let Some(column) = (date + 1..self.names.len()).chain((0..date).rev()).find(is_clock) {
            return vec![(column, Part::TimeOfDay)];
        }
        let is_packed = |&column: &usize| {
            let (name, numbers) = (&self.names[column], self.numbers(column));
            let counts_hours =
                name.is("time") && numbers.windows(2).any(|pair| (pair[1] - pair[0]).abs() == 1.0);
            numbers.iter().any(|number| *number > 24.0)
                || (name.has("time hhmm hrmn")
                    && !counts_hours
                    && numbers.iter().all(|number| number.fract() == 0.0))
        };
        if let Some(column) = self.counting("time hhmm hour hrmn hourminute", 2400.0).filter(is_packed) {
            return vec![(column, Part::HourMinute)];
        }
        let hours = self.counting("hour hh stunde heure hora ora uur time", 24.0);
        let Some(hours) = hours.or_else(|| self.counting("hr", 24.0).filter(|_| taken.len() > 1)) else {
            let fraction = match format.parts[0].1 {
                Part::YearAndDay(day) if self.numbers(day).iter().any(|day| day.fract() != 0.0) => {
                    Some((day, Part::FractionOfDay))
                }
                _ => None,
            };
            let beside =
                [Some(next), taken.iter().min().and_then(|first| first.checked_sub(1))].into_iter().flatten();
            let mut columns = beside.chain((0..self.names.len()).filter(|&column| self.is_zone(column)));
            let unnamed = || columns.find_map(|column| Some((column, self.unnamed_clock(column)?)));
            return fraction.or(shares_days.then(unnamed).flatten()).into_iter().collect();
        };
        let after = |column: usize, names: &str| {
            Some(column + 1)
                .filter(|&next| self.names.get(next).is_some_and(|name| name.has_only(&[names, "2"])))
        };
        let minutes = self.counting("minute minutes", 59.0).or(after(hours, "min mm mn mi"));
        let seconds =
            minutes.and_then(|minutes| self.counting("second seconds", 61.0).or(after(minutes, "sec ss")));
        let counts = [(minutes, 60 * SECOND), (seconds, SECOND)].into_iter();
        let counts = counts.filter_map(|(column, unit)| Some((column?, Part::Count(unit as f64))));
        std::iter::once((hours, Part::Hours)).chain(counts).collect()
    }

    fn is_zone(&self, column: usize) -> bool {
        zone_in_capitals(&self.header.names[column]).is_some()
    }

    /// A column beside a date is its time of day if it is named for a zone, or if it runs as only a clock does:
    /// in even steps once round the day, or from minute 59 on to the next hundred.
    fn unnamed_clock(&self, column: usize) -> Option<Part> {
        self.names.get(column).filter(|name| !name.is_station())?;
        let numbers = self.numbers(column);
        let is_packed = numbers.iter().any(|number| *number > 24.0);
        let minutes = |&number: &f64| match is_packed {
            true => (number.fract() == 0.0 && number % 100.0 < 60.0)
                .then_some((number / 100.0).floor() * 60.0 + number % 100.0),
            false => Some((number * 60.0).round()),
        };
        let minutes: Vec<f64> = numbers.iter().map(minutes).collect::<Option<_>>()?;
        let steps: Vec<f64> = minutes.windows(2).map(|pair| (pair[1] - pair[0]).rem_euclid(1440.0)).collect();
        let is_even = steps.len() > 2 && steps[0] > 0.0 && steps.iter().all(|step| *step == steps[0]);
        let wraps = minutes.windows(2).any(|pair| pair[1] < pair[0]);
        let carries = is_packed
            && is_even
            && steps[0] < 60.0
            && numbers.windows(2).any(|pair| pair[1] - pair[0] > steps[0]);
        let is_clock = minutes.iter().all(|minute| (0.0..=1440.0).contains(minute))
            && ((self.is_zone(column) && !steps.contains(&0.0)) || (is_even && wraps) || carries);
        is_clock.then_some(if is_packed { Part::HourMinute } else { Part::Hours })
    }
}
