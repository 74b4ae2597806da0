//! A simulated network with planted faults, put through the whole of [`run`](crate::run()).

mod faults;
mod network;
mod weather;

use std::path::Path;

use sensemble_engine::network::{Episode, Fault};
use sensemble_io::{
    read::Notation,
    results::{Column, Folder, Format},
};
use sensemble_report::{Cell, Section, Table, Tone};

use self::{
    faults::{PLANTED, Planted},
    network::{LAB, LAB_DELAY},
    weather::{STEPS, time_of},
};
use crate::{
    Error, Progress, RunOptions, Summary,
    publish::write_table,
    run::{Delay, Listed, run_with},
};

/// What the demo found, beside what it planted.
#[derive(Clone, Debug)]
pub struct Demo {
    /// The run's findings.
    pub summary: Summary,
    /// How many faults were planted.
    pub planted: usize,
    /// How many of those were found, on the right channel at the right time.
    pub found: usize,
    /// How many faults were reported where none was planted.
    pub false_alarms: usize,
}

impl Demo {
    /// The comparison in a sentence.
    pub fn verdict(&self) -> String {
        verdict(self.found, self.false_alarms)
    }
}

/// Writes the simulated readings to `out/simulated/network.csv`, and the results of a run on them to `out`.
pub fn demo(out: &Path, seed: u64, progress: &mut dyn FnMut(Progress)) -> Result<Demo, Error> {
    let options = prepare(out, seed)?;
    let (mut found, mut false_alarms) = (0, 0);
    let summary = run_with(&options, progress, |summary, listed| {
        let matches = |planted: &Planted, fault: &Listed| overlaps(planted, &fault.episode, summary);
        let finds = PLANTED.each_ref().map(|planted| listed.iter().find(|fault| matches(planted, fault)));
        let real =
            listed.iter().filter(|fault| PLANTED.iter().any(|planted| matches(planted, fault))).count();
        // The simulated outages are silences, and no false alarms.
        let alarms = summary.faults.iter().filter(|(kind, _)| **kind != Fault::Silent.name());
        let alarms = alarms.map(|(_, &count)| count as usize).sum::<usize>();
        (found, false_alarms) = (finds.iter().flatten().count(), alarms - real);
        Some(section(summary, &finds, verdict(found, false_alarms)))
    })?;
    Ok(Demo { summary, planted: PLANTED.len(), found, false_alarms })
}

/// Writes the simulated readings, and gives the options of a run on them.
pub fn prepare(out: &Path, seed: u64) -> Result<RunOptions, Error> {
    let input = out.join("simulated");
    write_readings(&input, seed)?;
    let mut options = RunOptions::new([input.join("network.csv")], out);
    options.learning.targets.push(LAB.into());
    options.learning.label_delay = Some(Delay::Rows(LAB_DELAY));
    Ok(options)
}

fn write_readings(folder: &Path, seed: u64) -> Result<(), Error> {
    let mut columns = vec![("time".into(), Column::Time((0..STEPS).map(time_of).map(Some).collect()))];
    columns.extend(network::simulate(seed).into_iter().map(|(name, values)| (name, Column::Number(values))));
    let mut folder = Folder::open(folder, &[])?;
    write_table(&mut folder, "network", Format::Csv, Notation::Local, &Default::default(), &columns)?;
    folder.commit()?;
    Ok(())
}

fn overlaps(planted: &Planted, episode: &Episode, summary: &Summary) -> bool {
    let steps = planted.steps();
    summary.channels[episode.channel].name == planted.channel
        && episode.kind != Fault::Silent
        && episode.start < time_of(steps.end)
        && episode.end.is_none_or(|end| end >= time_of(steps.start))
}

fn verdict(found: usize, false_alarms: usize) -> String {
    let (planted, alarms) = (PLANTED.len(), sensemble_report::plural(false_alarms as u64, "false alarm"));
    format!("Simulated data: {found} of the {planted} planted faults were found, with {alarms}")
}

fn section(summary: &Summary, finds: &[Option<&Listed>], verdict: String) -> Section {
    let row = |(planted, find): (&Planted, &Option<&Listed>)| {
        let steps = planted.steps();
        let context = (steps.len() / 2).max(48);
        let span = Some((time_of(steps.start.saturating_sub(context)), time_of(steps.end + context)));
        let trace = summary.channels.iter().position(|channel| channel.name == planted.channel);
        let found = find.map_or(Cell::badge("missed", Tone::Bad), |find| {
            let kind = find.episode.kind;
            Cell::badge(kind.name(), if kind == planted.kind { Tone::Good } else { Tone::Warning })
        });
        vec![
            trace.map_or(planted.channel.into(), |trace| Cell::Trace { trace, span }),
            planted.story.into(),
            planted.kind.name().into(),
            found,
        ]
    };
    Section::new("The simulation")
        .text(
            "Six simulated stations watch one town's weather and air, in mixed units, with outages and one day of \
             smoke that is real and no fault. A laboratory measures benzene every two hours and reports it a day \
             late. The run was told only which channel to predict, and that delay.",
        )
        .note(Tone::Plain, verdict + ". Click a channel to see its fault.")
        .table(Table::new(["Channel", "What was planted", "Kind", "Found as"]).with(PLANTED.iter().zip(finds).map(row)))
}
