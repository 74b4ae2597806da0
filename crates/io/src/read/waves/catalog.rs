//! The list of events: `event,path` and, for learning, `label`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::read::cells::Listing;
use crate::read::cells::input::Input;
use crate::read::error::{ReadError, Result};

const PATH: &str = "path file filename filepath";

/// One row of a catalog. Names and labels are text, however numeric they look.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Unique in the catalog. Without an `event` column, it is the path as written.
    pub event: String,
    /// What kind of event it is, if the catalog says.
    pub label: Option<String>,
    /// Its file or folder, which exists.
    pub path: PathBuf,
}

/// Reads a catalog. A relative path starts at the catalog's folder or else at the current one.
pub fn read_catalog(path: &Path) -> Result<Vec<Entry>> {
    entries(path).map_err(|error| error.in_file(&path.display().to_string()))
}

fn entries(path: &Path) -> Result<Vec<Entry>> {
    let fix = "give a CSV with the columns event, path and, for learning, label";
    let listing = if path.is_dir() { None } else { Listing::read(&Input::list(&[path.into()])?[0], PATH)? };
    let Some((file, listing)) = listing.and_then(|listing| Some((listing.column(PATH)?, listing))) else {
        return Err(ReadError::new("this is no catalog, as it has no column `path`", fix));
    };
    let (event, label) = (listing.column("event eventid id").unwrap_or(file), listing.column("label class"));
    let (folder, mut lines, mut entries) = (path.parent().unwrap_or(path), HashMap::new(), Vec::new());
    for (line, cells) in &listing.rows {
        let refuse = |cause: String, fix: &str| ReadError::new(cause, fix).on_line(*line);
        let (name, written) = (&cells[event], &cells[file]);
        if name.is_empty() || written.is_empty() {
            return Err(refuse("an event has no name or no path".into(), "fill it in, or remove the row"));
        }
        if let Some(earlier) = lines.insert(name, line) {
            let fix = "give each event its own name, and put the files of one event in a folder";
            return Err(refuse(format!("the event `{name}` is also on line {earlier}"), fix));
        }
        let places = [folder.join(written), written.into(), folder.join(written.replace('\\', "/"))];
        let path = places.into_iter().find(|place| place.exists()).ok_or_else(|| {
            refuse(
                format!("there is no file `{written}`"),
                "write paths from the catalog's folder, or in full",
            )
        })?;
        // Labels that look the same are the same.
        let label = label
            .map(|column| cells[column].replace('\u{a0}', " ").nfc().collect::<String>())
            .filter(|label| !label.is_empty());
        entries.push(Entry { event: name.clone(), label, path });
    }
    if entries.is_empty() { Err(ReadError::new("it lists no events", fix)) } else { Ok(entries) }
}
