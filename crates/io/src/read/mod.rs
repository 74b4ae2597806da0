//! Reads sensor exports, as they are, into one [`Table`].
//!
//! Exports differ along a few independent axes, so there is one pipeline and no reader per vendor:
//!
//! | Stage | Gives |
//! |---|---|
//! | `cells` | any file, folder or pipe as pages of cells |
//! | `layout` | from the first page: where the table is, its time, and each column's part |
//! | `series` | numbers at their own stamps, by source |
//! | `table` | named channels on one step |
//!
//! A stage uses only those above it, and `parse`, which says what one piece of text means.
//! Whatever is skipped, converted or assumed on the way goes into the table's [`Account`].

mod account;
mod cells;
mod error;
mod layout;
mod limits;
mod lists;
mod options;
mod parse;
pub mod parts;
mod series;
mod table;
pub mod waves;

use std::path::PathBuf;

pub use account::{Account, FileAccount, Marker, Note, SetAside};
pub use error::ReadError;
pub use lists::{read_notes, read_sheet};
pub use options::ReadOptions;
pub use sensemble_core::Kind;
pub use sensemble_pipeline::decisions::{DateOrder, Decisions, Shift};
pub use sensemble_pipeline::time::{Notation, duration_text, usual_step};
pub use series::{Censored, Summary};
pub use table::{ChannelData, ClockOffset, Readings, Stream, Table, clock_offset, clock_offsets};

/// Reads files and folders, or `-` for standard input, and joins them on time.
pub fn read(paths: &[PathBuf], options: &ReadOptions) -> Result<Table, ReadError> {
    // Within the pool, handing work to another core wakes no thread from outside.
    rayon::scope(|_| Readings::load(paths, options)?.into_table(options))
}
