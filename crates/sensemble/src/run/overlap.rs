//! Overlap between tables that have no time to tell it by.

use sensemble_engine::{Clock, Time};
use sensemble_io::read::Table;
use sensemble_pipeline::decisions::Fingerprint;

/// Fewer rows than this could well be the same by chance.
const FEWEST_ROWS: usize = 10;

fn fingerprint(table: &Table, rows: usize) -> Option<Fingerprint> {
    let mut checksum = crc32fast::Hasher::new();
    for channel in &table.channels {
        checksum.update(bytemuck::cast_slice(channel.values.get(..rows)?));
    }
    Some(Fingerprint { rows, checksum: checksum.finalize() })
}

/// Numbers a table's rows on from the state's last. A table that begins with the whole of the one
/// before, as a growing log does, keeps the old numbers for those rows, so they are not learned again.
pub(super) fn renumber(table: &mut Table, last_learned: Option<Time>) {
    if table.clock != Clock::Rows {
        return;
    }
    let repeated =
        |last: &Fingerprint| last.rows >= FEWEST_ROWS && fingerprint(table, last.rows) == Some(*last);
    let overlap = table.decisions.last_table.filter(repeated).map_or(0, |last| last.rows as i64);
    let first = last_learned.map_or(0, |last| last + 1) - overlap;
    table.times = (first..).take(table.times.len()).collect();
    [table.account.start, table.account.end] =
        [first, first + table.times.len() as i64 - 1].map(|row| row.to_string());
    table.decisions.last_table = fingerprint(table, table.times.len());
}
