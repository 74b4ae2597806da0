//! Overlap between tables that have no time to tell it by.

use sensemble_engine::Clock;
use sensemble_io::read::Table;
use serde::{Deserialize, Serialize};

use super::Model;

/// Fewer rows than this could well be the same by chance.
const FEWEST_ROWS: usize = 10;

/// Enough of a table to recognise it at the start of another.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    rows: usize,
    checksum: u32,
}

impl Fingerprint {
    fn of(table: &Table, rows: usize) -> Option<Self> {
        let mut checksum = crc32fast::Hasher::new();
        for channel in &table.channels {
            checksum.update(bytemuck::cast_slice(channel.values.get(..rows)?));
        }
        Some(Self { rows, checksum: checksum.finalize() })
    }
}

/// Numbers a table's rows on from the state's last. A table that begins with the whole of the one
/// before, as a growing log does, keeps the old numbers for those rows, so they are not learned again.
pub(super) fn renumber(table: &mut Table, model: &mut Model) {
    if table.clock != Clock::Rows {
        return;
    }
    let repeated =
        |last: &Fingerprint| last.rows >= FEWEST_ROWS && Fingerprint::of(table, last.rows) == Some(*last);
    let overlap = model.last_table.filter(repeated).map_or(0, |last| last.rows as i64);
    let first = model.engine.last_time().map_or(0, |last| last + 1) - overlap;
    table.times = (first..).take(table.times.len()).collect();
    [table.account.start, table.account.end] =
        [first, first + table.times.len() as i64 - 1].map(|row| row.to_string());
    model.last_table = Fingerprint::of(table, table.times.len());
}
