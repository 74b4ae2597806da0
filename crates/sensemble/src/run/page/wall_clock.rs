//! Times as a page shows them: by the clocks of the sensors' zone, whatever offset the tables are written in.

use sensemble_core::{Calendar, Time};
use sensemble_io::read::Notation;
use sensemble_pipeline::decisions::Decisions;
use sensemble_report::Axis;

/// How a page shows times.
#[derive(Clone, Debug)]
pub struct WallClock {
    notation: Notation,
    /// The name and calendar of the zone, unless its clocks show the time as it is written.
    pub zone: Option<(String, Calendar)>,
}

impl WallClock {
    /// The clock of readings that were taken with these `decisions`, and whose times have this `notation`.
    pub fn new(decisions: &Decisions, notation: Notation) -> Self {
        let written = Calendar { offset: notation.offset().seconds(), changes: Vec::new() };
        let differs =
            |calendar: &Calendar| matches!(notation, Notation::Zoned { .. }) && *calendar != written;
        let name = decisions.zone().unwrap_or("Local time").into();
        Self {
            notation,
            zone: decisions.grid_calendar().ok().filter(differs).map(|calendar| (name, calendar)),
        }
    }

    /// `time` as people write it.
    pub fn text(&self, time: Time) -> String {
        readable(&match &self.zone {
            Some((_, calendar)) => Notation::Local.text(calendar.local(time)),
            None => self.notation.text(time),
        })
    }

    /// A period, with the name of its zone.
    pub fn period(&self, first: Time, last: Time) -> String {
        let zone = self.zone.as_ref().map(|(name, _)| format!(" ({name})"));
        format!("{} to {}{}", self.text(first), self.text(last), zone.unwrap_or_default())
    }

    /// A `stamp` of the tables, as people write it.
    pub(super) fn restate(&self, stamp: &str) -> String {
        self.parse(stamp).map_or_else(|| stamp.into(), |time| self.text(time))
    }

    pub(super) fn parse(&self, stamp: &str) -> Option<Time> {
        self.notation.parse(stamp)
    }

    pub(super) fn axis(&self) -> Axis {
        axis(self.notation)
    }
}

/// The axis of charts whose times are written this way.
pub fn axis(notation: Notation) -> Axis {
    match notation {
        Notation::Rows => Axis::number("Row"),
        Notation::Elapsed => Axis::Seconds("Seconds".into()),
        Notation::Local => Axis::Time { offset: None },
        Notation::Zoned { offset } => Axis::Time { offset: Some(offset) },
    }
}

/// A stamp as people write it.
pub fn readable(stamp: &str) -> String {
    stamp.replacen('T', " ", 1)
}
