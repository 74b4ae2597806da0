//! Writes the results of a job that holds them all in memory.

use sensemble_io::read::Notation;
use sensemble_io::results::{Column, Folder, Format, Kind, TableWriter, WriteError};
use sensemble_report::Page;
use serde::Serialize;

/// Adds `summary.json` and `report.html` to `folder`, and commits all its files or none.
pub fn publish(mut folder: Folder, summary: &impl Serialize, page: Page) -> Result<(), WriteError> {
    folder.write("summary.json", serde_json::to_vec_pretty(summary).expect("numbers and text serialise"))?;
    folder.write("report.html", page.into_html())?;
    folder.commit().map(drop)
}

/// Adds a table of `rows` rows to `folder`.
pub(crate) fn write_table(
    folder: &mut Folder,
    stem: &str,
    format: Format,
    notation: Notation,
    rows: usize,
    columns: &[(impl AsRef<str> + Sync, Column)],
) -> Result<(), WriteError> {
    let kind = |column: &Column| match column {
        Column::Time(_) => Kind::Time,
        Column::Number(_) => Kind::Number,
        Column::Code(_) => Kind::Code,
        Column::Text(_) => Kind::Text,
    };
    let fields = columns.iter().map(|(name, column)| (name.as_ref(), kind(column)));
    let mut writer = TableWriter::create(folder, stem, format, notation, fields)?;
    writer.write(rows, |column: usize, rows: std::ops::Range<usize>| match &columns[column].1 {
        Column::Time(times) => Column::Time(times[rows].into()),
        Column::Number(numbers) => Column::Number(numbers[rows].into()),
        Column::Code(codes) => Column::Code(codes[rows].into()),
        Column::Text(texts) => Column::Text(texts[rows].into()),
    })?;
    writer.finish()
}
