//! A series while it is being read: its cells become values, and its sentinels go.

use std::ops::Range;

use sensemble_core::{Channel, Description, Kind, Time};

use super::data::{Column, Series};
use super::parsed::{ParsedPage, UNREAD};
use super::summary::Summary;
use super::values::{Markers, Values};
use crate::read::cells::Row;
use crate::read::error::Result;
use crate::read::layout::Plan;
use crate::read::options::ReadOptions;
use crate::read::parse::names::{Kept, dotted, unnumbered};

const FULL_TURN: f64 = 360.0;

pub struct SeriesBuilder {
    pub series: Series,
    pub readers: Vec<Values>,
    /// The last stamp at midnight, as it was written.
    pub last_midnight: Option<Time>,
    /// How many of its last rows have yet to be cleared of sentinels and counted.
    fresh: usize,
    /// The last value of each column, if values hold. A state's attributes are written anew in each row.
    last: Vec<f64>,
}

impl SeriesBuilder {
    pub fn new(plan: &Plan, row: Row<'_>, options: &ReadOptions) -> Self {
        let joined = |columns: &[usize]| dotted(columns.iter().map(|&column| row.get(column).text()));
        let (station, key) = (joined(&plan.shape.stations), joined(&plan.shape.quantities));
        let mut readers: Vec<Values> = plan.values.iter().cloned().map(Values::new).collect();
        let column = |reader: &mut Values| {
            let name = plan.header.names[reader.format.column].as_str();
            // Each kind of entity has attribute columns of its own, so names repeat.
            let name = if plan.is_history { unnumbered(name) } else { name };
            let quantity =
                if plan.shape.bare && !key.is_empty() && reader.format.column == plan.shape.values[0] {
                    key.clone()
                } else {
                    dotted([&key, name])
                };
            reader.format.compass |= Channel::named(&quantity, None).kind == Kind::Direction;
            reader.format.may_be_classes &= !reader.format.compass && Kept(&options.keep).names(&quantity);
            if Kept(&options.classes).names(&quantity) {
                reader.classes.get_or_insert_default();
            }
            let earlier = options.earlier.as_ref();
            if let Some(classes) = earlier.and_then(|earlier| earlier.classes.get(&quantity)) {
                reader.classes = Some(classes.iter().cloned().collect());
            }
            let sentinels = earlier.and_then(|earlier| earlier.sentinels.get(&dotted([&station, &quantity])));
            let unit = reader.format.unit.take();
            let mut sentinels = sentinels.cloned().unwrap_or_default();
            reader.format.codes.iter().for_each(|&code| sentinels.expect(code));
            Column { quantity, unit, sentinels, ..Column::default() }
        };
        let columns = readers.iter_mut().map(column).collect();
        let last = vec![f64::NAN; if plan.held { readers.len() - plan.shape.attributes } else { 0 }];
        Self {
            series: Series { station, key, columns, held: plan.held, ..Series::default() },
            readers,
            last_midnight: None,
            fresh: 0,
            last,
        }
    }

    /// Adds the values of some rows, whose times are the last that were added.
    #[inline(always)]
    pub fn add_values(
        &mut self,
        parsed: &ParsedPage,
        rows: Range<usize>,
        markers: &mut Markers,
    ) -> Result<()> {
        self.fresh += rows.len();
        for at in 0..self.readers.len() {
            let (numbers, values) = (&parsed.column(at)[rows.clone()], &mut self.series.columns[at].values);
            match numbers {
                [number] => values.push(*number),
                _ => values.extend_from_slice(numbers),
            }
            let has_unread = numbers.iter().fold(false, |any, &number| any | (number == UNREAD));
            if has_unread || self.series.held || self.readers[at].reads_all() {
                self.read_unparsed(at, parsed, rows.clone(), markers)?;
            }
        }
        Ok(())
    }

    /// Reads the cells last added to a column that are no plain numbers, or may be classes.
    fn read_unparsed(
        &mut self,
        at: usize,
        parsed: &ParsedPage,
        rows: Range<usize>,
        markers: &mut Markers,
    ) -> Result<()> {
        let (reader, Column { values, censored, .. }) = (&mut self.readers[at], &mut self.series.columns[at]);
        let from = values.len() - rows.len();
        let times = &self.series.times[self.series.times.len() - rows.len()..];
        let is_every_row = self.series.held || reader.reads_all();
        let cells = values[from..].iter_mut().zip(times).zip(rows);
        for ((value, &time), row) in cells.filter(|((value, _), _)| is_every_row || **value == UNREAD) {
            let row = parsed.page.row(row);
            if *value == UNREAD || reader.reads_all() {
                let read = reader.read(row, markers, |limit| censored.push((time, limit)));
                *value = read.map_err(|error| error.on_line(row.line))?;
            }
            if let Some(last) = self.last.get_mut(at) {
                *value = if row.get(reader.format.column).is_empty() { *last } else { *value };
                *last = *value;
            }
        }
        Ok(())
    }

    /// Clears the new rows of sentinels, and counts what remains.
    pub fn remove_sentinels(&mut self, markers: &mut Markers, options: &ReadOptions) {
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
                if reader.format.compass && column.summary.count == 0 {
                    let (name, unit) = (&column.quantity, column.unit.as_deref());
                    let typed =
                        Channel::infer(Description { name, unit, readings: values, ..Default::default() });
                    let is_direction = reader.translated.count > 0 || typed.kind == Kind::Direction;
                    column.kind = if is_direction { Kind::Direction } else { Kind::Level };
                }
            }
            let mut summary = Summary::of(values);
            if reader.classes.is_none()
                && !options.keep_sentinels
                && !column.sentinels.passes(summary.min, summary.max)
            {
                column
                    .sentinels
                    .remove(values, column.kind == Kind::Direction, |value| markers.count_number(value));
                summary = Summary::of(values);
            }
            if column.kind == Kind::Direction && summary.max > FULL_TURN {
                // A code for "variable" stays in the series, but is no bearing.
                summary = Summary::of(
                    &values.iter().copied().filter(|value| *value <= FULL_TURN).collect::<Vec<_>>(),
                );
            }
            column.summary.merge(summary);
        }
    }
}
