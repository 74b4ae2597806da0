//! The two files that end a job.

use sensemble_io::results::{Folder, WriteError};
use sensemble_report::Page;
use serde::Serialize;

/// Adds `summary.json` and `report.html` to `folder`, and commits all its files or none.
pub fn publish(mut folder: Folder, summary: &impl Serialize, page: Page) -> Result<(), WriteError> {
    folder.write("summary.json", serde_json::to_vec_pretty(summary).expect("numbers and text serialise"))?;
    folder.write("report.html", page.into_html())?;
    folder.commit().map(drop)
}
