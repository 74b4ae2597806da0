//! Gives back the readings at the end of a logger's scale that a note says to keep.
//!
//! Reading takes them for missing, as it does -9999. But those stand for no reading at all, and stay missing.

use sensemble_io::read::{ReadOptions, Table, read};
use sensemble_pipeline::Review;

use super::{RunOptions, wiring::Wiring};
use crate::Error;

/// The greatest numbers that the two-byte formats of data loggers hold.
const FULL_SCALES: [f64; 2] = [6999.0, 7999.0];

/// Whether the `table` has lost any, and its files can be read again.
pub(super) fn may_restore(table: &Table, options: &RunOptions) -> bool {
    let mut markers = table.account.files.iter().flat_map(|file| &file.missing);
    markers.any(|marker| marker.text.parse().is_ok_and(|value| FULL_SCALES.contains(&value)))
        && options.files.iter().all(|path| path.is_file() || path.is_dir())
}

pub(super) fn restore(
    table: &mut Table,
    (options, reading): (&RunOptions, ReadOptions),
    wiring: &Wiring,
    review: &Review,
) -> Result<(), Error> {
    let raw = read(&options.files, &ReadOptions { keep_sentinels: true, ..reading })?;
    for (channel, verdicts) in review.verdicts().filter(|_| raw.times.len() == table.times.len()) {
        let Some(own) = wiring.column(channel).map(|column| &mut table.channels[column]) else { continue };
        let Some(written) = raw.channels.iter().find(|other| other.name == own.name) else { continue };
        for ((value, written), &time) in own.values.iter_mut().zip(&written.values).zip(&table.times) {
            if FULL_SCALES.contains(written) && verdicts.within(time, time).any(|(.., is_sound)| is_sound) {
                *value = *written;
            }
        }
    }
    Ok(())
}
