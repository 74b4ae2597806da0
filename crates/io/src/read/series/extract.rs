//! Follows a file's plan row by row, and gathers its readings into series.

use indexmap::IndexSet;
use sensemble_engine::Time;

use super::builder::SeriesBuilder;
use super::moments::Moments;
use super::parsed::ParsedPage;
use super::skipped::{Skipped, is_summary};
use super::values::Markers;
use crate::read::cells::{Look, Row};
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::layout::{Axis, Plan};
use crate::read::limits::{CHANNELS, VALUES};
use crate::read::options::ReadOptions;
use crate::read::parse::{time::stamp::Stamp, units};

pub struct Extractor {
    pub plan: Plan,
    pub options: ReadOptions,
    /// The key of each series, in order.
    keys: IndexSet<String, foldhash::fast::RandomState>,
    pub builders: Vec<SeriesBuilder>,
    key: String,
    /// For the page in hand.
    series_by_labels: Vec<Option<usize>>,
    /// The last labels in the shape's watched columns, and how often each has changed.
    labels: Vec<(String, usize)>,
    pub markers: Markers,
    pub skipped: Skipped,
    pub rows: u64,
    /// The number of the next row, in a table without time.
    next_row: Time,
    /// The latest time so far, and whether no row has gone back before it.
    pub latest: Time,
    pub sorted: bool,
    pub moments: Moments,
}

impl Extractor {
    pub fn new(plan: Plan, options: &ReadOptions) -> Self {
        Self {
            labels: vec![(String::new(), 0); plan.shape.watched.len()],
            markers: Markers::new(options, &plan.missing),
            plan,
            options: options.clone(),
            keys: IndexSet::default(),
            builders: Vec::new(),
            key: String::new(),
            series_by_labels: Vec::new(),
            skipped: Skipped::default(),
            rows: 0,
            next_row: 0,
            latest: Time::MIN,
            sorted: true,
            moments: Moments::default(),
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
            None => return self.skipped.add(&self.plan, row).map(|()| None),
        };
        let width = self.plan.header.names.len();
        if row.len() > width && row.used() > width {
            // Between spaces, words after the last column cannot have moved the cells before them.
            let is_remark = self.plan.is_spaced
                && row.cells().skip(width).all(|cell| Look::of(cell) == Look::Text)
                && Look::of(row.get(width - 1)) != Look::Text;
            if !is_remark {
                self.skipped.too_long.add(row.line, || row.text());
                return Ok(None);
            }
            self.skipped.remarks.add(row.line, || row.get(width).text().into());
        }
        if row.len() < self.plan.header.least_width.min(self.plan.columns.end) {
            // A line that ends in its stamp may have been cut within it.
            if row.len() == 1 && self.plan.time.axis != Axis::Rows {
                self.skipped.without_time.add(row.line, || row.text());
                return Ok(None);
            }
            if !self.plan.is_history {
                self.skipped.too_short.add(row.line, || row.text());
            }
        }
        let index = match self.series_by_labels.get(labels) {
            Some(&Some(index)) => index,
            _ => {
                let index = self.series_of(row)?;
                self.series_by_labels.resize(self.series_by_labels.len().max(labels + 1), None);
                *self.series_by_labels[labels].insert(index)
            }
        };
        let time = self.moments.of(&self.plan, stamp, &mut self.builders[index], row)?;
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
            if is_blank_line
                || row.is_comment()
                || self.plan.header.is_repeated_in(row)
                || is_summary(&self.plan, row)
            {
                return None;
            }
        }
        self.next_row += 1;
        // Empty rows of text give no readings, so those at either end vanish.
        (self.plan.is_exact || row.used() > 0).then_some(self.next_row - 1)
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

    /// A label that changes just as time starts again names a station, though the sample could not show it.
    fn watch(&mut self, row: Row<'_>, index: usize, time: Time) -> Result<()> {
        // A source letter or a status changes now and then while time runs on.
        const MOST_CHANGES: usize = 2;
        for (&column, (last, changes)) in self.plan.shape.watched.iter().zip(&mut self.labels) {
            let label = row.get(column).text();
            if label != *last {
                if *changes <= MOST_CHANGES && self.builders[index].series.order.is_broken_by(time) {
                    let column = self.plan.header.names[column].clone();
                    let error = ReadError::new(
                        format!("`{column}` seems to name stations"),
                        "say so with --station-column",
                    );
                    return Err(error.of_kind(Refusal::LateKey { column }));
                }
                (*last, *changes) = (label.into(), *changes + 1);
            }
        }
        Ok(())
    }
}
