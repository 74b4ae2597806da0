//! Says how files are read, without learning or writing anything.

use std::path::PathBuf;

use sensemble_io::read::{Account, ChannelData, ClockOffset, ReadOptions, clock_offsets, read};
use serde::Serialize;

use crate::Error;

/// How files were read, and what they hold.
#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    /// The span, the step and every decision taken.
    #[serde(flatten)]
    pub account: Account,
    /// Sources whose clocks seem to disagree.
    pub clock_offsets: Vec<ClockOffset>,
    /// Each with a summary of its readings.
    pub channels: Vec<ChannelData>,
}

impl Inspection {
    /// As `inspect --json` prints it.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string")
    }
}

/// Reads `files` as [`run`](crate::run()) would.
pub fn inspect(files: &[PathBuf], options: &ReadOptions) -> Result<Inspection, Error> {
    let table = read(files, options)?;
    Ok(Inspection { clock_offsets: clock_offsets(&table), account: table.account, channels: table.channels })
}
