//! A mesh in a simulated world, under the faults of a [`Scenario`].
//!
//! [`simulate`] is the whole job. To compare protocols on the same events, make one world with [`worlds::make`] and
//! [`play`] each scenario in it.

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
    results::{Column, Folder, Format},
};
use sensemble_mesh::Label;

pub use self::{
    figures::{Figures, Simulation, accuracy},
    page::{chart, mistakes},
    play::{Event, History, Replay, play},
    scenario::{EXAMPLES, FaultKind, FaultSpec, LearnerKind, Scenario, WorldKind},
};
pub use crate::error::ScenarioError;
use crate::publish::{publish, write_table};
use crate::{Error, Progress};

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
    let events = &history.events;
    let name = |label: Option<Label>| label.map_or_else(String::new, |label| labels[label as usize].clone());
    let names = |of: fn(&Event) -> Option<Label>| Column::Text(events.iter().map(of).map(name).collect());
    let numbers = |of: fn(&Event) -> f64| Column::Number(events.iter().map(of).collect());
    let columns = [
        ("event", Column::Number((1..=events.len()).map(|number| number as f64).collect())),
        ("truth", names(|event| event.truth)),
        ("label", names(|event| event.label)),
        ("confidence", numbers(|event| (event.confidence * 1e4).round() / 1e4)),
        ("voters", numbers(|event| event.voters as f64)),
        ("milliseconds", numbers(|event| event.delay)),
        ("messages", numbers(|event| event.messages as f64)),
        ("bytes", numbers(|event| event.bytes as f64)),
    ];
    Ok(write_table(folder, "events", Format::Csv, Notation::Local, &Default::default(), &columns)?)
}
