//! Gives each reading its time, and drops those that a bridge only repeats.

use sensemble::{
    Clock, Time,
    io::read::parts::{Role, Stamp},
};

use super::{
    Counter, Sink, Site,
    steps::{TimedReading, Timing},
};
use crate::{
    Result,
    decode::{Origin, Reading},
};

/// How far a stamp may lie ahead of its arrival before its clock counts as wrong.
const SKEW: i64 = 60 * Clock::SECOND;
/// A stamp with no zone that is this near to its arrival could be the present in some zone.
const ZONES: i64 = 15 * 3600 * Clock::SECOND;
/// A clock that was never set counts from 1970, and stays below this for eight years.
const UNSET: Time = (1 << 28) * Clock::SECOND;

impl Site {
    pub(super) fn take_readings(
        &mut self,
        origin: Origin,
        readings: Vec<Reading>,
        received: Time,
        sink: Sink,
    ) -> Result<()> {
        let mut known = Vec::with_capacity(readings.len());
        for mut reading in readings {
            if let Some(name) = self.renames.get(&reading.name) {
                (reading.name, reading.role) = (name.clone(), Role::Reading);
            }
            match self.identify(&reading, origin) {
                Ok((channel, value)) => known.push((channel, value, reading.stamp)),
                Err(Counter::Refused) if self.count_rarely(Counter::Refused) => log::warn!(
                    "No room for '{}' or its class. Narrow --topic, give --ignore, or start with more --memory",
                    reading.name
                ),
                Err(Counter::Refused) => {}
                Err(counter) => self.counts.add(counter, 1),
            }
        }
        // When one field changes, the others are the bridge's memory. When none does, the device has confirmed them.
        let is_unchanged =
            |&(channel, value, _): &(usize, f64, _)| self.intake.sensors[channel].last_value == Some(value);
        if origin == Origin::Cache && !known.iter().all(is_unchanged) {
            let cached = known.extract_if(.., |reading| is_unchanged(reading)).count();
            self.counts.add(Counter::Duplicate, cached as u64);
        }
        // One message may hold a long stretch of each channel in turn, which must not make the last one late.
        known.sort_by_key(|&(_, _, stamp)| stamp.map(|stamp| stamp.local));
        known.into_iter().try_for_each(|(channel, value, stamp)| {
            let stamp = stamp.filter(|stamp| origin == Origin::Replay || stamp.local >= UNSET);
            let (time, timing) = self.time_of(stamp, received, origin);
            self.take_reading(TimedReading { channel, time, value, received, timing }, stamp, origin, sink)
        })
    }

    /// A reading's time is its stamp where that can be believed, and otherwise its arrival.
    fn time_of(&self, stamp: Option<Stamp>, received: Time, origin: Origin) -> (Time, Timing) {
        let believed = stamp.and_then(|Stamp { local, offset }| {
            // When the clocks go back, an hour's stamps come twice, and the second time they arrive an hour later.
            let in_zone =
                || Some(self.zone.as_ref()?.offset_at(local, Some(received - 1800 * Clock::SECOND), false));
            let offset = offset.or_else(in_zone).or((local < received - ZONES).then_some(0))?;
            Some(local - i64::from(offset) * Clock::SECOND)
        });
        match believed {
            Some(time) if origin == Origin::Replay && time <= received + Clock::DAY => {
                (time, Timing::Ordered)
            }
            Some(time) if time <= received + SKEW => (time, Timing::Stamp),
            _ => (received, Timing::Arrival),
        }
    }
}
