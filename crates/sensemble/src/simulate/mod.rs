//! A mesh in a simulated world, under the faults of a [`Scenario`].

pub(crate) mod figures;
mod mishaps;
pub(crate) mod page;
pub(crate) mod play;
pub(crate) mod pupil;
mod replay;
mod scenario;
pub(crate) mod worlds;

use std::path::{Path, PathBuf};

use sensemble_io::{
    read::Notation,
    results::{Column, Folder, Format, Kind, TableWriter},
};
use sensemble_mesh::Label;
use serde::Serialize;

use self::play::{Event, Played, play};
pub use self::{
    figures::Figures,
    scenario::{EXAMPLES, Mishap, MishapKind, Model, Scenario, WorldKind},
};
use crate::{Error, Progress};

/// All results, as `summary.json` has them.
#[derive(Clone, Debug, Serialize)]
pub struct Simulation {
    /// What was simulated.
    pub scenario: Scenario,
    /// How the mesh did.
    pub figures: Figures,
    /// How it did on the same events with no faults, if the scenario has any.
    pub sound: Option<Figures>,
}

impl Simulation {
    /// A header, then each figure with and without the faults.
    pub fn table(&self) -> Vec<Vec<String>> {
        let mut rows = vec![vec!["Figure".into(), "This scenario".into()]];
        rows.extend(self.figures.lines().map(|(name, value)| vec![name.into(), value]));
        if let Some(sound) = &self.sound {
            let column = ["No faults".into()].into_iter().chain(sound.lines().map(|line| line.1));
            rows.iter_mut().zip(column).for_each(|(row, cell)| row.push(cell));
        }
        rows
    }
}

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
    let sound = Some(scenario.sound()).filter(|sound| sound != scenario);
    let (played, sound) = rayon::join(|| play(scenario, world), || sound.map(|sound| play(&sound, world)));
    let simulation = Simulation {
        scenario: scenario.clone(),
        figures: Figures::new(&played),
        sound: sound.as_ref().map(Figures::new),
    };
    write_events(&mut folder, &played, &world.labels())?;
    folder.write("trace.acl", replay::trace(&played))?;
    crate::reproduce::publish(folder, &simulation, page::page(&simulation, &played, sound.as_ref(), world))?;
    Ok(simulation)
}

fn write_events(folder: &mut Folder, played: &Played, labels: &[String]) -> Result<(), Error> {
    let names = ["event", "truth", "label", "confidence", "voters", "milliseconds", "messages", "bytes"];
    let fields =
        names.map(|name| (name, if ["truth", "label"].contains(&name) { Kind::Text } else { Kind::Number }));
    let mut table = TableWriter::create(folder, "events", Format::Csv, Notation::Local, fields)?;
    table.write(played.events.len(), |column, rows: std::ops::Range<usize>| {
        let events = || played.events[rows.clone()].iter();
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
