//! The papers' experiments, with each paper's rule beside our default.

pub mod amoeba;
pub mod luda;
pub mod osdmia;
pub mod overmind;
pub mod plate;
pub mod voting;

use sensemble_io::results::Folder;
use sensemble_report::Page;
use serde::Serialize;

use crate::Error;

/// Writes an experiment's `results` and its `page`, both or neither.
pub(crate) fn publish(mut folder: Folder, results: &impl Serialize, page: Page) -> Result<(), Error> {
    folder.write("summary.json", serde_json::to_vec_pretty(results).expect("numbers and text serialise"))?;
    folder.write("report.html", page.into_html())?;
    folder.commit()?;
    Ok(())
}
