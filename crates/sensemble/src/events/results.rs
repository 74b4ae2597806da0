//! Writes what the events were: a table and a report.

use sensemble_io::read::Notation;
use sensemble_io::results::{Column, Folder, Format};
use sensemble_mesh::Config;

use super::{Network, Recognition, network::listed, page::page};
use crate::{Error, publish::write_table};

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
    write_events(&mut folder, format, &events)?;
    folder.write("report.html", page(network, &events, &notes, mesh.method).into_html())?;
    Ok(Classified { events, notes, files: folder.commit()? })
}

/// `start` and `end` are added only when events were found by searching.
fn write_events(folder: &mut Folder, format: Format, events: &[Recognition]) -> Result<(), Error> {
    let found = || events.iter().filter(|event| event.window.is_some());
    let are_dated = found().all(|event| event.origin.is_some());
    let notation = if are_dated { Notation::Zoned { offset: 0 } } else { Notation::Elapsed };
    let texts = |of: fn(&Recognition) -> &String| Column::Text(events.iter().map(of).cloned().collect());
    let numbers = |of: fn(&Recognition) -> f64| Column::Number(events.iter().map(of).collect());
    let mut columns = vec![
        ("event", texts(|event| &event.event)),
        ("label", texts(|event| &event.label)),
        ("confidence", numbers(|event| (f64::from(event.confidence) * 1e4).round() / 1e4)),
        ("novel", Column::Code(events.iter().map(|event| event.novel.into()).collect())),
        ("voters", numbers(|event| event.voters as f64)),
        ("bytes", numbers(|event| event.bytes as f64)),
    ];
    for (end, name) in ["start", "end"].into_iter().enumerate().filter(|_| found().next().is_some()) {
        let time = |event: &Recognition| {
            let origin = event.origin.filter(|_| are_dated).unwrap_or(0);
            Some(origin.saturating_add((event.window?[end] * 1e6).round() as i64))
        };
        columns.push((name, Column::Time(events.iter().map(time).collect())));
    }
    Ok(write_table(folder, "events", format, notation, &Default::default(), &columns)?)
}
