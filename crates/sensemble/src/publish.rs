//! Writes the results of a job that holds them all in memory.

use sensemble_io::read::Notation;
use sensemble_io::results::{Column, Folder, Format, Kind, TableWriter, Units, WriteError};
use sensemble_report::Page;
use serde::Serialize;

/// Adds `summary.json` and `report.html` to `folder`, and commits all its files or none.
pub fn publish(mut folder: Folder, summary: &impl Serialize, page: Page) -> Result<(), WriteError> {
    folder.write("summary.json", serde_json::to_vec_pretty(summary).expect("numbers and text serialise"))?;
    folder.write("report.html", page.into_html())?;
    folder.commit().map(drop)
}

/// Adds a table to `folder`.
pub(crate) fn write_table(
    folder: &mut Folder,
    stem: &str,
    format: Format,
    notation: Notation,
    units: &Units,
    columns: &[(impl AsRef<str> + Sync, Column)],
) -> Result<(), WriteError> {
    let writer = TableWriter::create(folder, stem, format, notation, fields(columns))?;
    write_columns(writer.with_column_units(units), columns)
}

/// The name and kind of each column.
pub(crate) fn fields(columns: &[(impl AsRef<str>, Column)]) -> impl Iterator<Item = (&str, Kind)> {
    let kind = |column: &Column| match column {
        Column::Time(_) => Kind::Time,
        Column::Number(_) => Kind::Number,
        Column::Code(_) => Kind::Code,
        Column::Text(_) => Kind::Text,
    };
    columns.iter().map(move |(name, column)| (name.as_ref(), kind(column)))
}

/// Writes the whole of a table.
pub(crate) fn write_columns(
    mut writer: TableWriter,
    columns: &[(impl Sync, Column)],
) -> Result<(), WriteError> {
    let rows = columns.first().map_or(0, |(_, column)| column.len());
    writer.write(rows, |column: usize, rows: std::ops::Range<usize>| match &columns[column].1 {
        Column::Time(times) => Column::Time(times[rows].into()),
        Column::Number(numbers) => Column::Number(numbers[rows].into()),
        Column::Code(codes) => Column::Code(codes[rows].into()),
        Column::Text(texts) => Column::Text(texts[rows].into()),
    })?;
    writer.finish()
}
