//! The short tables in which users say what they know: of channels, of stations, and in their field book.

mod notes;
mod sheet;
mod stations;

use std::path::Path;

pub use notes::read_notes;
pub use sheet::read_sheet;
pub(super) use stations::Stations;

use super::cells::{Listing, input::Input};
use super::error::{ReadError, Result};
use super::parse::number;

/// Gives `take` the list at `path`, which has a column `channel`.
fn read_list<T>(path: &Path, fix: &str, take: impl FnOnce(&Listing) -> Result<T>) -> Result<T> {
    let read = || {
        let listing =
            if path.is_dir() { None } else { Listing::read(&Input::list(&[path.into()])?[0], "channel")? };
        take(&listing.ok_or_else(|| ReadError::new("it has no column `channel`", fix))?)
    };
    read().map_err(|error| error.in_file(&path.display().to_string()))
}

/// A row's text in the column of one of these `names`, unless it is empty.
fn cell<'a>(listing: &Listing, cells: &'a [String], names: &str) -> Option<&'a str> {
    let text = cells[listing.column(names)?].trim();
    // Our own files put an apostrophe before what a spreadsheet would run.
    let unguarded = text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@']));
    Some(unguarded.unwrap_or(text)).filter(|text| !text.is_empty())
}

/// Nobody separates thousands in such a list, so either mark is the decimal one.
fn number(text: &str) -> Result<f64> {
    let written = number::written(text, !text.contains('.')).filter(|written| written.value.is_finite());
    written
        .map(|written| written.value)
        .ok_or_else(|| ReadError::new(format!("`{text}` is no number"), "write it like -1.5"))
}
