//! Overlap between tables that have no time to tell it by.

use std::{collections::HashSet, ops::Range};

use sensemble_engine::{Clock, Time};
use sensemble_io::read::Table;
use sensemble_pipeline::decisions::Fingerprint;

/// Fewer rows than this could well be the same by chance.
const FEWEST_ROWS: usize = 10;
/// A table is recognised in a rolling export by this many of its last rows.
const LAST_ROWS: usize = 256;

fn checksum(table: &Table, rows: Range<usize>) -> u32 {
    let mut checksum = crc32fast::Hasher::new();
    for channel in &table.channels {
        checksum.update(bytemuck::cast_slice(&channel.values[rows.clone()]));
    }
    checksum.finalize()
}

/// How many of its first rows were the last of the `earlier` table: all of those in a growing log, and some in a
/// rolling export.
fn repeated_rows(table: &Table, earlier: &Fingerprint) -> usize {
    let most = earlier.rows.min(table.times.len());
    if most == earlier.rows && most >= FEWEST_ROWS && checksum(table, 0..most) == earlier.checksum {
        return most;
    }
    let (last, own) =
        (&earlier.last_rows, Vec::from_iter((0..most).map(|row| checksum(table, row..row + 1))));
    let fits = |&end: &usize| own[..end].iter().rev().zip(last.iter().rev()).all(|(own, last)| own == last);
    // Rows that stand still would fit anywhere.
    let is_telling = |&end: &usize| HashSet::<_>::from_iter(last.iter().rev().take(end)).len() >= FEWEST_ROWS;
    (0..=most).rev().find(fits).filter(is_telling).unwrap_or(0)
}

/// Numbers a table's rows on from the state's last. Rows that it repeats keep their old numbers, so they are not
/// learned again.
pub(super) fn renumber(table: &mut Table, last_learned: Option<Time>) {
    if table.clock != Clock::Rows {
        return;
    }
    let overlap =
        table.decisions.last_table.as_ref().map_or(0, |earlier| repeated_rows(table, earlier)) as i64;
    let first = last_learned.map_or(0, |last| last + 1) - overlap;
    table.times = (first..).take(table.times.len()).collect();
    [table.account.start, table.account.end] =
        [first, first + table.times.len() as i64 - 1].map(|row| row.to_string());
    let rows = table.times.len();
    let last_rows = (rows.saturating_sub(LAST_ROWS)..rows).map(|row| checksum(table, row..row + 1)).collect();
    table.decisions.last_table = Some(Fingerprint { rows, checksum: checksum(table, 0..rows), last_rows });
}
