//! Readings that share their stamps: a wide file, one station of it, or one sensor of a long one.

use std::collections::HashMap;

use sensemble_core::{Kind, Time};
use sensemble_pipeline::{decisions::LayoutDecisions, sentinel::Sentinels, time::Stamps};

use super::summary::Summary;
use crate::read::account::FileAccount;
use crate::read::layout::Axis;
use crate::read::parse::units;

/// The readings of one file.
pub struct File {
    /// Whether it was found in a folder rather than named.
    pub found: bool,
    /// The same for files with the same columns.
    pub header: String,
    pub axis: Axis,
    /// The least and greatest offset from UTC, if it has a zone.
    pub offsets: Option<(i32, i32)>,
    /// The first stamp that bears an offset, and those on either side of each change of it.
    pub clock_changes: Vec<(Time, i32)>,
    pub series: Vec<Series>,
    /// Whether some series were changed after they had been read, which streaming cannot repeat.
    pub rewritten: bool,
    pub decisions: LayoutDecisions,
    pub account: FileAccount,
}

#[derive(Clone, Default)]
pub struct Series {
    /// What its station columns say; empty without any.
    pub station: String,
    /// What the columns for the quantity say, in a long table.
    pub key: String,
    /// The name that its channels go by, once the files are joined.
    pub source: String,
    pub times: Vec<Time>,
    pub columns: Vec<Column>,
    /// Whether a value holds until the next.
    pub held: bool,
    /// Whether each stamp is the end of the interval that its readings stand for.
    pub ends_interval: bool,
    pub order: RowOrder,
}

/// One quantity of a series.
#[derive(Clone, Default)]
pub struct Column {
    pub quantity: String,
    pub unit: Option<String>,
    pub kind: Kind,
    /// One for each of the series' times.
    pub values: Vec<f64>,
    /// The cells such as `<0.5`, in order of time once the series is sorted. Their values are NaN.
    pub censored: Vec<(Time, Censored)>,
    pub summary: Summary,
    pub sentinels: Sentinels,
    /// Whether it becomes a channel.
    pub is_channel: bool,
}

/// A reading beyond what its instrument can measure, with the limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Censored {
    /// `<0.5`
    Below(f64),
    /// `>40`
    Above(f64),
}

/// How time has run from row to row.
#[derive(Clone, Copy, Default)]
pub struct RowOrder {
    pub previous: Option<Time>,
    /// The earliest and the latest.
    pub span: (Time, Time),
    pub rises: u64,
    pub falls: u64,
    pub repeats: u64,
}

impl RowOrder {
    #[inline]
    pub fn add(&mut self, time: Time) {
        match self.previous.replace(time) {
            None => self.span = (time, time),
            Some(previous) if time > previous => self.rises += 1,
            Some(previous) if time < previous => self.falls += 1,
            Some(_) => self.repeats += 1,
        }
        self.span = (self.span.0.min(time), self.span.1.max(time));
    }

    pub fn rows(&self) -> u64 {
        1 + self.rises + self.falls + self.repeats
    }

    pub fn is_descending(&self) -> bool {
        self.falls > self.rises
    }

    /// Whether `time` would break a run that has so far kept to one direction.
    pub fn is_broken_by(&self, time: Time) -> bool {
        let orderly = self.rises.min(self.falls) * 10 <= self.rises.max(self.falls);
        orderly
            && self.previous.is_some_and(|previous| {
                if self.is_descending() { time >= previous } else { time <= previous }
            })
    }
}

pub fn stamps(series: &[Series]) -> Vec<Stamps<'_>> {
    series.iter().map(Series::stamps).collect()
}

impl Series {
    pub fn stamps(&self) -> Stamps<'_> {
        Stamps {
            times: &self.times,
            channels: self.channels().count(),
            held: self.held,
            ends_interval: self.ends_interval,
        }
    }

    pub fn channels(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| column.is_channel)
    }

    /// Whether `other` can continue this series without mixing units or kinds of value.
    pub fn can_take(&self, other: &Self) -> bool {
        let own: HashMap<&str, &Column> =
            self.channels().map(|column| (column.quantity.as_str(), column)).collect();
        other.channels().filter_map(|column| Some((own.get(column.quantity.as_str())?, column))).all(
            |(a, b)| {
                let is_classes = |column: &Column| matches!(column.kind, Kind::Classes(_));
                a.unit.as_ref().zip(b.unit.as_ref()).is_none_or(|(a, b)| units::same(a, b))
                    && is_classes(a) == is_classes(b)
            },
        )
    }

    /// Adds the rows of `other`, with missing values in the columns that either lacks.
    pub fn append(&mut self, other: Self) {
        let places: HashMap<String, usize> =
            self.columns.iter().map(|column| column.quantity.clone()).zip(0..).collect();
        for mut column in other.columns.into_iter().filter(|column| column.is_channel) {
            if let Some(own) = places.get(&column.quantity).map(|&place| &mut self.columns[place]) {
                own.is_channel = true;
                own.values.resize(self.times.len(), f64::NAN);
                own.values.append(&mut column.values);
                own.censored.append(&mut column.censored);
                own.summary.merge(column.summary);
                own.unit = own.unit.take().or(column.unit);
                if column.kind == Kind::Direction {
                    own.kind = Kind::Direction;
                }
            } else {
                column.values.splice(..0, std::iter::repeat_n(f64::NAN, self.times.len()));
                self.columns.push(column);
            }
        }
        self.times.extend(other.times);
        self.ends_interval |= other.ends_interval;
        self.columns
            .iter_mut()
            .filter(|column| column.is_channel)
            .for_each(|column| column.values.resize(self.times.len(), f64::NAN));
        self.order.span =
            (self.order.span.0.min(other.order.span.0), self.order.span.1.max(other.order.span.1));
    }

    /// Puts the rows in order of time. Rows with one stamp keep their order.
    pub fn sort(&mut self) {
        if self.times.is_sorted() {
            return;
        }
        let mut order: Vec<usize> = (0..self.times.len()).collect();
        order.sort_by_key(|&row| self.times[row]);
        self.times = order.iter().map(|&row| self.times[row]).collect();
        for column in self.columns.iter_mut().filter(|column| column.values.len() == order.len()) {
            column.values = order.iter().map(|&row| column.values[row]).collect();
            column.censored.sort_by_key(|cell| cell.0);
        }
        self.order.repeats = self.times.windows(2).filter(|pair| pair[0] == pair[1]).count() as u64;
    }

    pub fn shift(&mut self, by: i64) {
        self.times.iter_mut().for_each(|time| *time += by);
        self.columns.iter_mut().flat_map(|column| &mut column.censored).for_each(|cell| cell.0 += by);
        self.order.span = (self.order.span.0 + by, self.order.span.1 + by);
    }

    /// Takes the rows before `time` out of a sorted series.
    pub fn take_before(&mut self, time: Time) -> Rows {
        let count = self.times.partition_point(|&other| other < time);
        fn front<T>(all: &mut Vec<T>, count: usize) -> Vec<T> {
            let rest = all.split_off(count.min(all.len()));
            std::mem::replace(all, rest)
        }
        let columns = self.columns.iter_mut().map(|column| front(&mut column.values, count)).collect();
        Rows { times: front(&mut self.times, count), columns }
    }
}

/// Consecutive rows of a series.
#[derive(Default)]
pub struct Rows {
    pub times: Vec<Time>,
    pub columns: Vec<Vec<f64>>,
}
