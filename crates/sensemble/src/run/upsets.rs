//! The upsets of a run: their table, and what the summary and the report keep of them.

use std::{collections::VecDeque, ops::Range};

use sensemble_engine::{Channel, network::Upset};
use sensemble_io::results::{Column, Kind, TableWriter, WriteError};
use sensemble_pipeline::rows::UpsetRow;

use super::destination::Destination;

/// How many upsets the report lists.
const LISTED: usize = 200;

pub(super) fn create(destination: &mut Destination) -> Result<TableWriter, WriteError> {
    let times = ["start", "end", "detected"].map(|name| (name, Kind::Time));
    destination.table("upsets", times.into_iter().chain([("channels", Kind::Text)]))
}

pub(super) fn write(
    table: &mut TableWriter,
    upsets: &[Upset],
    channels: &[Channel],
) -> Result<(), WriteError> {
    table.write(upsets.len(), |column: usize, part: Range<usize>| {
        let rows = upsets[part].iter().map(|upset| UpsetRow::new(upset, channels, |time| time));
        match column {
            0 => Column::Time(rows.map(|row| Some(row.start)).collect()),
            1 => Column::Time(rows.map(|row| row.end).collect()),
            2 => Column::Time(rows.map(|row| Some(row.detected)).collect()),
            _ => Column::Text(rows.map(|row| row.channels.join(";")).collect()),
        }
    })
}

/// Counts upsets and keeps the latest, in bounded memory.
#[derive(Clone, Debug, Default)]
pub struct RecentUpsets {
    /// How many there have been.
    pub count: u64,
    /// The latest first.
    pub listed: VecDeque<Upset>,
}

impl RecentUpsets {
    /// Takes the next ones.
    pub fn extend<'a>(&mut self, upsets: impl IntoIterator<Item = &'a Upset>) {
        for upset in upsets {
            self.count += 1;
            self.listed.truncate(LISTED - 1);
            self.listed.push_front(upset.clone());
        }
    }
}
