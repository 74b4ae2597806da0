//! From a stamp to the moment that it stands for, which may depend on the zone and on the rows before.

use sensemble_core::{Clock, Time};

use super::builder::SeriesBuilder;
use super::data::RowOrder;
use super::values::{Tally, shortened};
use crate::read::cells::Row;
use crate::read::error::{ReadError, Result};
use crate::read::layout::{Axis, Plan};
use crate::read::parse::time::stamp::Stamp;

/// What a file's stamps have shown so far.
#[derive(Default)]
pub struct Moments {
    /// The least and greatest offset from UTC.
    pub offsets: Option<(i32, i32)>,
    pub clock_changes: ClockChanges,
    pub unzoned: Tally,
    /// Stamps at midnight that bore the date of the day that they end.
    pub moved_midnights: Tally,
    /// Whether a day has ended with a stamp of its own date.
    pub ends_interval: bool,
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

impl Moments {
    /// The moment of the next row of `builder`'s series.
    #[inline(always)]
    pub fn of(
        &mut self,
        plan: &Plan,
        stamp: Stamp,
        builder: &mut SeriesBuilder,
        row: Row<'_>,
    ) -> Result<Time> {
        let time = self.resolve(plan, stamp, &builder.series.order, row)?;
        let is_midnight = stamp.local % Clock::DAY == 0 && plan.time.axis == Axis::Calendar;
        if is_midnight && self.is_next_midnight(plan, stamp, time, builder, row) {
            return self.resolve(
                plan,
                Stamp { local: stamp.local + Clock::DAY, ..stamp },
                &builder.series.order,
                row,
            );
        }
        Ok(time)
    }

    #[inline(always)]
    fn resolve(&mut self, plan: &Plan, stamp: Stamp, order: &RowOrder, row: Row<'_>) -> Result<Time> {
        let in_zone = || {
            plan.zone.as_ref().map(|zone| zone.offset_at(stamp.local, order.previous, order.is_descending()))
        };
        if let Some(offset) = stamp.offset.or_else(in_zone) {
            self.offsets = Some(
                self.offsets.map_or((offset, offset), |(least, most)| (least.min(offset), most.max(offset))),
            );
            let time = stamp.local - i64::from(offset) * 1_000_000;
            self.clock_changes.add(time, offset);
            return Ok(time);
        }
        if (self.unzoned.count == 0 || self.offsets.is_some()) && plan.time.has_shared_zone(row) {
            let cause =
                format!("several time zones share the abbreviation in `{}`", shortened(&plan.time.text(row)));
            return Err(ReadError::new(cause, "name the zone with --time-zone, such as America/Chicago"));
        }
        self.unzoned.add(row.line, || plan.time.text(row));
        let previous = order.previous.filter(|_| plan.time.wraps());
        let days =
            previous.map_or(0, |previous| (previous - stamp.local + Clock::DAY / 2).div_euclid(Clock::DAY));
        Ok(stamp.local + days * Clock::DAY)
    }

    /// Whether a stamp at midnight means the end of its date, as in 22:00, 23:00, 00:00 under one date.
    /// Takes note of that, and of 24:00, since both show that stamps end their intervals.
    #[cold]
    fn is_next_midnight(
        &mut self,
        plan: &Plan,
        stamp: Stamp,
        time: Time,
        builder: &mut SeriesBuilder,
        row: Row<'_>,
    ) -> bool {
        const EVENING: i64 = Clock::DAY / 4;
        let SeriesBuilder { series, last_midnight, .. } = builder;
        let is_first = last_midnight.replace(stamp.local) != Some(stamp.local);
        let Some(since) = series.order.previous.map(|previous| previous - time) else { return false };
        let is_next =
            is_first && series.order.falls == 0 && (Clock::DAY - EVENING..Clock::DAY).contains(&since);
        if is_next {
            self.moved_midnights.add(row.line, || plan.time.text(row));
        }
        self.ends_interval |= is_next || (since.abs() < Clock::DAY && plan.time.ends_day(row));
        is_next
    }
}
