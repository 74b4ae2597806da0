//! A mesh in a simulated world, under the faults of a [`Scenario`].
//!
//! [`simulate`] is the whole job. To compare protocols on the same events, make one world with [`worlds::make`] and
//! [`play`] each scenario in it.

mod error;
mod expert;
mod figures;
mod injector;
mod page;
mod play;
mod replay;
mod scenario;
pub mod worlds;

use std::path::{Path, PathBuf};

use sensemble_io::{
    read::Notation,
    results::{Column, Folder, Format, Kind, TableWriter},
};
use sensemble_mesh::Label;

pub use self::{
    error::ScenarioError,
    expert::PcaGaussian,
    figures::{Figures, Simulation, accuracy},
    play::{Event, History, Replay, play},
    scenario::{EXAMPLES, FaultKind, FaultSpec, LearnerKind, Scenario, WorldKind},
};
use crate::{Error, Progress, publish};

/// Plays `scenario`, and writes `report.html`, `summary.json`, `events.csv` and `trace.acl` to `out`. The
/// `protected` files are not overwritten.
pub fn simulate(
    scenario: &Scenario,
    out: &Path,
    protected: &[PathBuf],
    progress: &mut dyn FnMut(Progress),
) -> Result<Simulation, Error> {
    let world = &*worlds::make(scenario)?;
    scenario.check(world.positions().len())?;
    let mut folder = Folder::open(out, &[protected, scenario.recordings.as_slice()].concat())?;
    progress(Progress { stage: "Simulating", done: None });
    let sound = Some(scenario.without_faults()).filter(|sound| sound != scenario);
    let (history, sound) = rayon::join(|| play(scenario, world), || sound.map(|sound| play(&sound, world)));
    let simulation = Simulation {
        scenario: scenario.clone(),
        figures: Figures::new(&history),
        sound: sound.as_ref().map(Figures::new),
    };
    write_events(&mut folder, &history, &world.labels())?;
    folder.write("trace.acl", replay::trace(&history))?;
    publish(folder, &simulation, page::page(&simulation, &history, sound.as_ref(), world))?;
    Ok(simulation)
}

fn write_events(folder: &mut Folder, history: &History, labels: &[String]) -> Result<(), Error> {
    let names = ["event", "truth", "label", "confidence", "voters", "milliseconds", "messages", "bytes"];
    let fields =
        names.map(|name| (name, if ["truth", "label"].contains(&name) { Kind::Text } else { Kind::Number }));
    let mut table = TableWriter::create(folder, "events", Format::Csv, Notation::Local, fields)?;
    table.write(history.events.len(), |column, rows: std::ops::Range<usize>| {
        let events = || history.events[rows.clone()].iter();
        let name =
            |label: Option<Label>| label.map_or_else(String::new, |label| labels[label as usize].clone());
        let numbers = |figure: fn(&Event) -> f64| Column::Number(events().map(figure).collect());
        match column {
            0 => Column::Number(rows.clone().map(|row| row as f64 + 1.0).collect()),
            1 => Column::Text(events().map(|event| name(event.truth)).collect()),
            2 => Column::Text(events().map(|event| name(event.label)).collect()),
            3 => numbers(|event| (event.confidence * 1e4).round() / 1e4),
            4 => numbers(|event| event.voters as f64),
            5 => numbers(|event| event.delay),
            6 => numbers(|event| event.messages as f64),
            _ => numbers(|event| event.bytes as f64),
        }
    })?;
    Ok(table.finish()?)
}
