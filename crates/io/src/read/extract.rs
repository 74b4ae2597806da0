//! Follows a file's plan row by row, and gathers its readings into series.

use indexmap::IndexSet;
use sensemble_engine::{Clock, Time};

use super::cells::{Page, Row};
use super::error::{ReadError, Refusal, Result};
use super::limits::{CHANNELS, VALUES};
use super::look::Look;
use super::names::{Kept, Name};
use super::plan::Plan;
use super::series::{Column, Series};
use super::time::{Axis, Stamp};
use super::values::{Markers, Tally, Values, shortened};
use super::{DateOrder, Kind, ReadOptions, Summary};

/// The rows that gave no readings, by cause.
#[derive(Default)]
pub(super) struct Skipped {
    pub comments: Tally,
    pub headers: Tally,
    pub summaries: Tally,
    pub without_time: Tally,
    pub too_long: Tally,
    pub broken: Tally,
    /// These are read, with their last cells missing.
    pub too_short: Tally,
}

/// A series while it is being read.
pub(super) struct Growing {
    pub series: Series,
    pub readers: Vec<Values>,
    /// How many of its last rows have yet to be cleared of sentinels and counted.
    fresh: usize,
    /// The last value of each column, if values hold.
    last: Vec<f64>,
}

pub(super) struct Extractor {
    pub plan: Plan,
    pub options: ReadOptions,
    /// The key of each series, in order.
    keys: IndexSet<String, foldhash::fast::RandomState>,
    pub growing: Vec<Growing>,
    key: String,
    /// The last labels in the shape's watched columns.
    labels: Vec<String>,
    pub markers: Markers,
    pub skipped: Skipped,
    pub rows: u64,
    /// The number of the next row, in a table without time.
    next_row: Time,
    /// The latest time so far, and whether no row has gone back before it.
    pub latest: Time,
    pub sorted: bool,
    /// The least and greatest offset from UTC among the stamps.
    pub offsets: Option<(i32, i32)>,
    pub unzoned: Tally,
}

impl Extractor {
    pub fn new(plan: Plan, options: &ReadOptions) -> Self {
        Self {
            labels: vec![String::new(); plan.shape.watched.len()],
            plan,
            options: options.clone(),
            keys: IndexSet::default(),
            growing: Vec::new(),
            key: String::new(),
            markers: Markers::new(options),
            skipped: Skipped::default(),
            rows: 0,
            next_row: 0,
            latest: Time::MIN,
            sorted: true,
            offsets: None,
            unzoned: Tally::default(),
        }
    }

    /// Reads a page's rows from `first` on.
    pub fn take(&mut self, page: &Page, first: usize) -> Result<()> {
        page.broken.iter().for_each(|&line| self.skipped.broken.add(line, String::new));
        for row in page.rows(first) {
            self.row(row).map_err(|error| error.on_line(row.line))?;
        }
        let mut held_values = 0;
        for growing in &mut self.growing {
            growing.judge(&mut self.markers, &self.options);
            held_values += growing.series.times.len() * growing.series.columns.len();
        }
        VALUES.check(held_values)
    }

    #[inline]
    fn row(&mut self, row: Row<'_>) -> Result<()> {
        let stamp =
            if self.plan.time.axis == Axis::Rows { self.row_number(row) } else { self.plan.time.read(row) };
        let Some(stamp) = stamp.filter(|_| !row.is_comment()) else { return self.skip(row) };
        let width = self.plan.header.names.len();
        if row.len() > width && row.used() > width {
            self.skipped.too_long.add(row.line, || row.text());
            return Ok(());
        }
        if row.len() < self.plan.header.least_width {
            self.skipped.too_short.add(row.line, || row.text());
        }
        let index = self.series_of(row)?;
        let time = self.resolve(stamp, index, row)?;
        self.watch(row, index, time)?;
        self.sorted &= time >= self.latest;
        self.latest = self.latest.max(time);
        self.rows += 1;
        let Growing { series, readers, last, fresh } = &mut self.growing[index];
        *fresh += 1;
        series.course.add(time);
        series.times.push(time);
        for (at, (reader, column)) in readers.iter_mut().zip(&mut series.columns).enumerate() {
            let cell = row.get(reader.column);
            let mut value = match reader.plain(cell) {
                Some(value) => value,
                None => reader.read(cell, row.line, &mut self.markers)?,
            };
            if let Some(last) = last.get_mut(at) {
                value = if cell.is_empty() { *last } else { value };
                *last = value;
            }
            column.values.push(value);
        }
        Ok(())
    }

    /// Without time a row's place is its meaning, so every row counts, even one of empty cells.
    fn row_number(&mut self, row: Row<'_>) -> Option<Stamp> {
        let readers = &self.plan.values;
        let leads_with_number = readers
            .first()
            .is_some_and(|reader| reader.plain(row.get(0)).is_some_and(|value| !value.is_nan()));
        if !leads_with_number {
            let is_blank_line = row.len() <= 1 && row.used() == 0 && self.plan.header.names.len() > 1;
            if is_blank_line || row.is_comment() || self.repeats_header(row) || self.is_summary(row) {
                return None;
            }
        }
        self.next_row += 1;
        // Empty rows give no readings, so those at the very end vanish.
        (row.used() > 0).then_some(Stamp { local: self.next_row - 1, offset: None })
    }

    fn repeats_header(&self, row: Row<'_>) -> bool {
        let header = &self.plan.header;
        let mut names = header.names.iter().zip(&header.named).enumerate().filter(|(_, (_, named))| **named);
        header.line.is_some()
            && row.used() > 0
            && names.all(|(column, (name, _))| row.get(column).text() == *name)
    }

    fn is_summary(&self, row: Row<'_>) -> bool {
        const SUMMARIES: &str =
            "total totals sum mean average avg min max minimum maximum count median std stdev eof end";
        let is_label_column =
            self.plan.values.first().is_some_and(|reader| reader.column == 0 && reader.classes.is_some());
        !is_label_column && Look::of(row.get(0)) == Look::Text && Name::new(&row.get(0).text()).has(SUMMARIES)
    }

    #[cold]
    fn skip(&mut self, row: Row<'_>) -> Result<()> {
        if row.used() == 0 {
            return Ok(());
        }
        let time = &self.plan.time;
        let tally = if row.is_comment() {
            &mut self.skipped.comments
        } else if self.repeats_header(row) {
            &mut self.skipped.headers
        } else if self.is_summary(row) {
            &mut self.skipped.summaries
        } else if let Some(other) = DateOrder::ALL
            .into_iter()
            .take(2)
            .find(|&order| time.axis != Axis::Rows && time.read_as(row, order).is_some())
        {
            let cause = format!("`{}` is no date in the order {}", shortened(&time.text(row)), time.order);
            return Err(ReadError::new(
                cause,
                format!("give --date-order {other}, or mend the rows that are in another order"),
            ));
        } else if time
            .columns()
            .first()
            .is_some_and(|&column| row.cells().any(|cell| cell.text() == self.plan.header.names[column]))
        {
            return Err(ReadError::new(
                "a second table with other columns begins here",
                "put each table in a file of its own",
            ));
        } else {
            &mut self.skipped.without_time
        };
        tally.add(row.line, || row.text());
        Ok(())
    }

    #[inline]
    fn series_of(&mut self, row: Row<'_>) -> Result<usize> {
        let shape = &self.plan.shape;
        if shape.stations.is_empty()
            && shape.quantities.is_empty()
            && shape.unit.is_none()
            && !self.growing.is_empty()
        {
            return Ok(0);
        }
        self.key.clear();
        for &column in shape.stations.iter().chain(&shape.quantities) {
            self.key.push_str(&row.get(column).text());
            self.key.push('\0');
        }
        let unit = shape.unit.map(|column| row.get(column).text()).filter(|unit| !unit.is_empty());
        let index = self.find_or_begin(row)?;
        let Some((unit, column)) = unit.zip(self.growing[index].series.columns.first_mut()) else {
            return Ok(index);
        };
        if *column.unit.get_or_insert_with(|| unit.to_string()) == unit {
            return Ok(index);
        }
        // Readings in another unit must not be mixed with the first.
        self.key.push_str(&unit);
        let index = self.find_or_begin(row)?;
        self.growing[index].series.columns[0].unit.get_or_insert_with(|| unit.into());
        Ok(index)
    }

    #[inline]
    fn find_or_begin(&mut self, row: Row<'_>) -> Result<usize> {
        if let Some(index) = self.keys.get_index_of(&self.key) {
            return Ok(index);
        }
        CHANNELS.check((self.growing.len() + 1) * self.plan.values.len().max(1))?;
        self.growing.push(Growing::new(&self.plan, row, &self.options));
        Ok(self.keys.insert_full(self.key.clone()).0)
    }

    /// The moment that a stamp stands for.
    #[inline]
    fn resolve(&mut self, stamp: Stamp, index: usize, row: Row<'_>) -> Result<Time> {
        let course = &self.growing[index].series.course;
        let in_zone = || {
            self.plan
                .zone
                .as_ref()
                .map(|zone| zone.offset_at(stamp.local, course.previous, course.is_descending()))
        };
        if let Some(offset) = stamp.offset.or_else(in_zone) {
            self.offsets = Some(
                self.offsets.map_or((offset, offset), |(least, most)| (least.min(offset), most.max(offset))),
            );
            return Ok(stamp.local - i64::from(offset) * 1_000_000);
        }
        if (self.unzoned.count == 0 || self.offsets.is_some()) && self.plan.time.has_shared_zone(row) {
            let cause = format!(
                "several time zones share the abbreviation in `{}`",
                shortened(&self.plan.time.text(row))
            );
            return Err(ReadError::new(cause, "name the zone with --time-zone, such as America/Chicago"));
        }
        self.unzoned.add(row.line, || self.plan.time.text(row));
        let previous = course.previous.filter(|_| self.plan.time.wraps());
        let days =
            previous.map_or(0, |previous| (previous - stamp.local + Clock::DAY / 2).div_euclid(Clock::DAY));
        Ok(stamp.local + days * Clock::DAY)
    }

    /// A label that changes just as time starts again names a station, though the sample could not show it.
    #[inline]
    fn watch(&mut self, row: Row<'_>, index: usize, time: Time) -> Result<()> {
        for (&column, last) in self.plan.shape.watched.iter().zip(&mut self.labels) {
            let label = row.get(column).text();
            if label != *last {
                if self.growing[index].series.course.is_broken_by(time) {
                    let column = self.plan.header.names[column].clone();
                    let error = ReadError::new(
                        format!("`{column}` seems to name stations"),
                        "say so with --station-column",
                    );
                    return Err(error.of_kind(Refusal::LateKey { column }));
                }
                *last = label.into();
            }
        }
        Ok(())
    }
}

impl Growing {
    fn new(plan: &Plan, row: Row<'_>, options: &ReadOptions) -> Self {
        let joined = |columns: &[usize]| dotted(columns.iter().map(|&column| row.get(column).text()));
        let (station, key) = (joined(&plan.shape.stations), joined(&plan.shape.quantities));
        let mut readers = plan.values.clone();
        let column = |reader: &mut Values| {
            let name = &plan.header.names[reader.column];
            let quantity =
                if plan.shape.bare && !key.is_empty() { key.clone() } else { dotted([&key, name]) };
            reader.compass |= Name::new(&quantity).is_direction();
            reader.may_be_classes &= !reader.compass && Kept(&options.keep).names(&quantity);
            let earlier = options.earlier.as_ref();
            if let Some(classes) = earlier.and_then(|earlier| earlier.classes.get(&quantity)) {
                reader.classes = Some(classes.iter().cloned().collect());
            }
            let sentinels = earlier.and_then(|earlier| earlier.sentinels.get(&dotted([&station, &quantity])));
            let unit = plan.header.units[reader.column].clone().filter(|_| plan.shape.unit.is_none());
            Column { quantity, unit, sentinels: sentinels.cloned().unwrap_or_default(), ..Column::default() }
        };
        let columns = readers.iter_mut().map(column).collect();
        let last = vec![f64::NAN; if plan.held { readers.len() } else { 0 }];
        Self {
            series: Series { station, columns, held: plan.held, ..Series::default() },
            readers,
            fresh: 0,
            last,
        }
    }

    /// Clears the new rows of sentinels, and counts what remains.
    fn judge(&mut self, markers: &mut Markers, options: &ReadOptions) {
        let fresh = std::mem::take(&mut self.fresh);
        if fresh == 0 {
            return;
        }
        for (column, reader) in self.series.columns.iter_mut().zip(&self.readers) {
            let from = column.values.len() - fresh;
            let values = &mut column.values[from..];
            if reader.classes.is_none() {
                for marker in markers.numbers.clone() {
                    for value in values.iter_mut().filter(|value| **value == marker) {
                        markers.count_number(std::mem::replace(value, f64::NAN));
                    }
                }
                if reader.compass && column.summary.count == 0 {
                    column.kind = if are_degrees(values) { Kind::Direction } else { Kind::Number };
                }
                if !options.keep_sentinels {
                    column
                        .sentinels
                        .remove(values, column.kind == Kind::Direction, |value| markers.count_number(value));
                }
            }
            column.summary.merge(Summary::of(values));
        }
    }
}

/// Whether a direction's first values are degrees, rather than radians or something else again.
fn are_degrees(values: &[f64]) -> bool {
    let first =
        || values.iter().filter(|value| !value.is_nan() && !super::sentinel::is_customary(**value)).take(32);
    first().all(|value| (-180.0..=360.0).contains(value))
        && first().any(|value| value.abs() > 7.0 || *value == 0.0)
        && !(first().all(|value| value.abs() < 7.0) && first().any(|value| value.fract() != 0.0))
}

/// The parts that are not empty, joined by dots.
pub(super) fn dotted(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    parts.into_iter().fold(String::new(), |joined, part| match (joined.is_empty(), part.as_ref()) {
        (_, "") => joined,
        (true, part) => part.into(),
        (false, part) => joined + "." + part,
    })
}
