//! Writes what the events were: a table and a report.

use sensemble_io::read::Notation;
use sensemble_io::results::{Column, Folder, Format, Kind, TableWriter};
use sensemble_mesh::Config;
use sensemble_pipeline::some_of;

use super::{Network, Recognition, page::page};
use crate::Error;

/// What [`classify`](super::classify) found.
#[derive(Clone, Debug)]
pub struct Classified {
    /// In the catalog's order.
    pub events: Vec<Recognition>,
    /// What the user should know.
    pub notes: Vec<String>,
    /// The names of the files that were written.
    pub files: Vec<String>,
}

/// Writes `events`, which were decided by a mesh with these settings, here or elsewhere.
pub fn publish(
    mut folder: Folder,
    format: Format,
    network: &Network,
    events: Vec<Recognition>,
    mut notes: Vec<String>,
    mesh: &Config,
) -> Result<Classified, Error> {
    let unheard = events.iter().filter(|event| event.voters == 0).map(|event| event.event.as_str());
    notes.extend(listed("No known sensor moves in these events, so their labels mean nothing", unheard));
    write_table(&mut folder, format, &events)?;
    folder.write("report.html", page(network, &events, &notes, mesh.method).into_html())?;
    Ok(Classified { events, notes, files: folder.commit()? })
}

/// A sentence with the first few of `names`, if there are any.
pub(super) fn listed<'a>(sentence: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names = some_of(names, 8);
    (!names.is_empty()).then(|| format!("{sentence}: {names}"))
}

/// `start` and `end` are added only when events were found by searching.
fn write_table(folder: &mut Folder, format: Format, events: &[Recognition]) -> Result<(), Error> {
    let found = || events.iter().filter(|event| event.window.is_some());
    let are_dated = found().all(|event| event.origin.is_some());
    let notation = if are_dated { Notation::Zoned { offset: 0 } } else { Notation::Elapsed };
    let fields = [
        ("event", Kind::Text),
        ("label", Kind::Text),
        ("confidence", Kind::Number),
        ("novel", Kind::Code),
        ("voters", Kind::Number),
        ("bytes", Kind::Number),
        ("start", Kind::Time),
        ("end", Kind::Time),
    ];
    let fields = fields.into_iter().take(if found().next().is_some() { 8 } else { 6 });
    let mut writer = TableWriter::create(folder, "events", format, notation, fields)?;
    writer.write(events.len(), |column: usize, rows: std::ops::Range<usize>| {
        let events = events[rows].iter();
        let time = |event: &Recognition| {
            let origin = event.origin.filter(|_| are_dated).unwrap_or(0);
            Some(origin.saturating_add((event.window?[column - 6] * 1e6).round() as i64))
        };
        match column {
            0 => Column::Text(events.map(|event| event.event.clone()).collect()),
            1 => Column::Text(events.map(|event| event.label.clone()).collect()),
            2 => Column::Number(
                events.map(|event| (f64::from(event.confidence) * 1e4).round() / 1e4).collect(),
            ),
            3 => Column::Code(events.map(|event| event.novel.into()).collect()),
            4 => Column::Number(events.map(|event| event.voters as f64).collect()),
            5 => Column::Number(events.map(|event| event.bytes as f64).collect()),
            _ => Column::Time(events.map(time).collect()),
        }
    })?;
    Ok(writer.finish()?)
}
