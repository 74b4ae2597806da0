//! The table of `--channels`.

use std::path::Path;

use sensemble_core::{Kind, Limits};
use sensemble_pipeline::sheet::{Declaration, Sheet};

use super::{cell, number, read_list, stations::place};
use crate::read::cells::Listing;
use crate::read::error::{ReadError, Result};
use crate::read::limits::DECLARATIONS;

/// Reads what the user declares of channels.
pub fn read_sheet(path: &Path) -> Result<Sheet> {
    read_list(path, "begin with the file that `sensemble inspect --write-channels` writes", |listing| {
        DECLARATIONS.check(listing.rows.len())?;
        let row = |(line, cells): &(u64, Vec<String>)| {
            declaration(listing, cells).map_err(|error| error.on_line(*line))
        };
        Ok(Sheet(listing.rows.iter().map(row).collect::<Result<_>>()?))
    })
}

fn declaration(listing: &Listing, cells: &[String]) -> Result<Declaration> {
    let cell = |names| cell(listing, cells, names);
    let text = |names| cell(names).map(String::from);
    let channel = text("channel")
        .ok_or_else(|| ReadError::new("a row names no channel", "give it a name or a glob"))?;
    let [min, max] = ["min minimum", "max maximum"].map(|names| cell(names).map(number).transpose());
    let limits = Limits { min: min?, max: max? };
    if limits.min.zip(limits.max).is_some_and(|(min, max)| min > max) {
        return Err(ReadError::new(format!("the min of `{channel}` is above its max"), "swap them"));
    }
    if cell("alias").is_some_and(|alias| alias == "time" || channel.contains(['*', '?'])) {
        let fix = "give an alias to one channel at a time, and call none `time`";
        return Err(ReadError::new(format!("`{channel}` cannot have that alias"), fix));
    }
    Ok(Declaration {
        kind: cell("kind").map(kind).transpose()?.flatten(),
        unit: text("unit units"),
        limits,
        group: text("group"),
        place: place(listing, cells)?,
        alias: text("alias"),
        runs_with: text("runswith"),
        setpoint: text("setpoint"),
        channel,
        is_from_input: false,
    })
}

/// Text is classes by itself, so that kind declares nothing.
fn kind(text: &str) -> Result<Option<Kind>> {
    let name = text.to_lowercase().replace(['-', ' '], "");
    match Kind::OF_NUMBERS.iter().find(|kind| kind.name() == name) {
        None if name != "classes" => {
            let kinds = Kind::OF_NUMBERS.map(|kind| kind.name()).join(", ");
            Err(ReadError::new(format!("`{text}` is no kind of channel"), format!("use one of {kinds}")))
        }
        kind => Ok(kind.cloned()),
    }
}
