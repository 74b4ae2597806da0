//! Follows a file's plan row by row, and gathers its readings into series.

use indexmap::IndexSet;
use sensemble_engine::{Clock, Time};

use super::builder::SeriesBuilder;
use super::parsed::ParsedPage;
use super::values::{Markers, Tally, shortened};
use crate::read::cells::{Look, Row};
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::layout::{Axis, Plan};
use crate::read::limits::{CHANNELS, VALUES};
use crate::read::options::ReadOptions;
use crate::read::parse::{names::Name, time::stamp::Stamp, units};
use sensemble_pipeline::decisions::DateOrder;

/// The rows that gave no readings, by cause.
#[derive(Default)]
pub struct Skipped {
    pub comments: Tally,
    pub headers: Tally,
    pub summaries: Tally,
    pub without_time: Tally,
    pub too_long: Tally,
    pub broken: Tally,
    /// These are read, with their last cells missing.
    pub too_short: Tally,
}

pub struct Extractor {
    pub plan: Plan,
    pub options: ReadOptions,
    /// The key of each series, in order.
    keys: IndexSet<String, foldhash::fast::RandomState>,
    pub builders: Vec<SeriesBuilder>,
    key: String,
    /// For the page in hand.
    series_by_labels: Vec<Option<usize>>,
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
    pub clock_changes: ClockChanges,
    pub unzoned: Tally,
}

/// The stamps on either side of each change of offset.
#[derive(Default)]
pub struct ClockChanges {
    pub found: Vec<(Time, i32)>,
    last: Option<(Time, i32)>,
}

impl ClockChanges {
    /// Two centuries' worth. More come only from rows of several zones.
    const MOST: usize = 800;

    #[inline]
    fn add(&mut self, time: Time, offset: i32) {
        let last = self.last.replace((time, offset));
        if last.is_none_or(|last| last.1 != offset) && self.found.len() < Self::MOST {
            self.found.extend(last.into_iter().chain(self.last));
        }
    }
}

impl Extractor {
    pub fn new(plan: Plan, options: &ReadOptions) -> Self {
        Self {
            labels: vec![String::new(); plan.shape.watched.len()],
            plan,
            options: options.clone(),
            keys: IndexSet::default(),
            builders: Vec::new(),
            key: String::new(),
            series_by_labels: Vec::new(),
            markers: Markers::new(options),
            skipped: Skipped::default(),
            rows: 0,
            next_row: 0,
            latest: Time::MIN,
            sorted: true,
            offsets: None,
            clock_changes: ClockChanges::default(),
            unzoned: Tally::default(),
        }
    }

    /// Reads a page's rows from `first` on.
    pub fn take(&mut self, parsed: &ParsedPage, first: usize) -> Result<()> {
        parsed.page.broken.iter().for_each(|&line| self.skipped.broken.add(line, String::new));
        self.series_by_labels.clear();
        // Rows that follow each other into one series are copied together.
        let (mut current, mut since): (Option<usize>, usize) = (None, first);
        for (at, row) in (first..).zip(parsed.page.rows(first)) {
            let series = self
                .row(row, &parsed.stamps[at], parsed.labels[at] as usize)
                .map_err(|error| error.on_line(row.line))?;
            if series != current {
                if let Some(index) = current {
                    self.builders[index].add_values(parsed, since..at, &mut self.markers)?;
                }
                (current, since) = (series, at);
            }
        }
        if let Some(index) = current {
            self.builders[index].add_values(parsed, since..parsed.page.len(), &mut self.markers)?;
        }
        let mut held_values = 0;
        for builder in &mut self.builders {
            builder.remove_sentinels(&mut self.markers, &self.options);
            held_values += builder.series.times.len() * builder.series.columns.len();
        }
        VALUES.check(held_values)
    }

    /// Adds a row's time to its series, and says which series that is.
    #[inline(always)]
    fn row(&mut self, row: Row<'_>, stamp: &Option<Stamp>, labels: usize) -> Result<Option<usize>> {
        let stamp = match stamp {
            Some(stamp) => *stamp,
            None if self.plan.time.axis == Axis::Rows
                && let Some(local) = self.row_number(row) =>
            {
                Stamp { local, offset: None }
            }
            None => return self.skip(row).map(|()| None),
        };
        let width = self.plan.header.names.len();
        if row.len() > width && row.used() > width {
            self.skipped.too_long.add(row.line, || row.text());
            return Ok(None);
        }
        if row.len() < self.plan.header.least_width.min(self.plan.columns.end) {
            // A line that ends in its stamp may have been cut within it.
            if row.len() == 1 && self.plan.time.axis != Axis::Rows {
                self.skipped.without_time.add(row.line, || row.text());
                return Ok(None);
            }
            self.skipped.too_short.add(row.line, || row.text());
        }
        let index = match self.series_by_labels.get(labels) {
            Some(&Some(index)) => index,
            _ => {
                let index = self.series_of(row)?;
                self.series_by_labels.resize(self.series_by_labels.len().max(labels + 1), None);
                *self.series_by_labels[labels].insert(index)
            }
        };
        let time = self.resolve(stamp, index, row)?;
        if !self.labels.is_empty() {
            self.watch(row, index, time)?;
        }
        self.sorted &= time >= self.latest;
        self.latest = self.latest.max(time);
        self.rows += 1;
        let series = &mut self.builders[index].series;
        series.order.add(time);
        series.times.push(time);
        Ok(Some(index))
    }

    /// Without time a row's place is its meaning, so every row counts, even one of empty cells.
    fn row_number(&mut self, row: Row<'_>) -> Option<Time> {
        if row.plain(0, b'.').is_none_or(f64::is_nan) {
            let is_blank_line = row.len() <= 1 && row.used() == 0 && self.plan.header.names.len() > 1;
            if is_blank_line || row.is_comment() || self.repeats_header(row) || self.is_summary(row) {
                return None;
            }
        }
        self.next_row += 1;
        // Empty rows of text give no readings, so those at either end vanish.
        (self.plan.is_exact || row.used() > 0).then_some(self.next_row - 1)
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
            self.plan.values.first().is_some_and(|reader| reader.column == 0 && reader.is_classes);
        !is_label_column && Look::of(row.get(0)) == Look::Text && Name::new(&row.get(0).text()).has(SUMMARIES)
    }

    #[cold]
    fn skip(&mut self, row: Row<'_>) -> Result<()> {
        let columns = &self.plan.columns;
        if row.used() == 0
            || (columns.len() < self.plan.header.names.len()
                && columns.clone().all(|column| row.get(column).is_empty()))
        {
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

    fn series_of(&mut self, row: Row<'_>) -> Result<usize> {
        let shape = &self.plan.shape;
        self.key.clear();
        for &column in shape.stations.iter().chain(&shape.quantities) {
            self.key.push_str(&row.get(column).text());
            self.key.push('\0');
        }
        let unit = shape.unit.map(|column| row.get(column).text()).filter(|unit| !unit.is_empty());
        let index = self.find_or_begin(row)?;
        let Some((unit, column)) = unit.zip(self.builders[index].series.columns.first_mut()) else {
            return Ok(index);
        };
        if units::same(column.unit.get_or_insert_with(|| unit.to_string()), &unit) {
            return Ok(index);
        }
        // Readings in another unit must not be mixed with the first.
        self.key.push_str(&unit);
        let index = self.find_or_begin(row)?;
        self.builders[index].series.columns[0].unit.get_or_insert_with(|| unit.into());
        Ok(index)
    }

    fn find_or_begin(&mut self, row: Row<'_>) -> Result<usize> {
        if let Some(index) = self.keys.get_index_of(&self.key) {
            return Ok(index);
        }
        CHANNELS.check((self.builders.len() + 1) * self.plan.values.len().max(1))?;
        self.builders.push(SeriesBuilder::new(&self.plan, row, &self.options));
        Ok(self.keys.insert_full(self.key.clone()).0)
    }

    /// The moment that a stamp stands for.
    #[inline(always)]
    fn resolve(&mut self, stamp: Stamp, index: usize, row: Row<'_>) -> Result<Time> {
        let order = &self.builders[index].series.order;
        let in_zone = || {
            self.plan
                .zone
                .as_ref()
                .map(|zone| zone.offset_at(stamp.local, order.previous, order.is_descending()))
        };
        if let Some(offset) = stamp.offset.or_else(in_zone) {
            self.offsets = Some(
                self.offsets.map_or((offset, offset), |(least, most)| (least.min(offset), most.max(offset))),
            );
            let time = stamp.local - i64::from(offset) * 1_000_000;
            self.clock_changes.add(time, offset);
            return Ok(time);
        }
        if (self.unzoned.count == 0 || self.offsets.is_some()) && self.plan.time.has_shared_zone(row) {
            let cause = format!(
                "several time zones share the abbreviation in `{}`",
                shortened(&self.plan.time.text(row))
            );
            return Err(ReadError::new(cause, "name the zone with --time-zone, such as America/Chicago"));
        }
        self.unzoned.add(row.line, || self.plan.time.text(row));
        let previous = order.previous.filter(|_| self.plan.time.wraps());
        let days =
            previous.map_or(0, |previous| (previous - stamp.local + Clock::DAY / 2).div_euclid(Clock::DAY));
        Ok(stamp.local + days * Clock::DAY)
    }

    /// A label that changes just as time starts again names a station, though the sample could not show it.
    fn watch(&mut self, row: Row<'_>, index: usize, time: Time) -> Result<()> {
        for (&column, last) in self.plan.shape.watched.iter().zip(&mut self.labels) {
            let label = row.get(column).text();
            if label != *last {
                if self.builders[index].series.order.is_broken_by(time) {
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
