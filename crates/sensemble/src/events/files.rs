//! The two jobs on a catalog of files, with a state file between them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sensemble_io::read::waves::{Entry, read_catalog, read_layout, read_recording};
use sensemble_io::read::{Notation, ReadError, ReadOptions};
use sensemble_io::results::{Column, Folder, Format, Kind, TableWriter};
use sensemble_io::state::StateFile;

use super::{BATCH, Deciding, Design, Learned, Network, Recognition, Recording, page::page};
use crate::{Error, Progress};

/// Recordings are read ahead only while their files are smaller than this together.
const AHEAD_BYTES: u64 = 64 << 20;

/// What to learn, and where it is kept.
#[derive(Clone, Debug, Default)]
pub struct LearnOptions {
    /// A table of `event,path,label`.
    pub catalog: PathBuf,
    /// The places of the nodes, which the state remembers.
    pub layout: Option<PathBuf>,
    /// The state file, which is created or added to.
    pub state: PathBuf,
    /// The model on the nodes. By default it is the state's, or else [`Design::Views`].
    pub design: Option<Design>,
    /// How to read recordings that are tables.
    pub reading: ReadOptions,
}

/// What to classify, and where the results go.
#[derive(Clone, Debug, Default)]
pub struct ClassifyOptions {
    /// A table of `event,path`.
    pub catalog: PathBuf,
    /// What [`learn`] saved. It changes only with feedback.
    pub state: PathBuf,
    /// The folder for results.
    pub out: PathBuf,
    /// How events are decided.
    pub deciding: Deciding,
    /// How to read recordings that are tables.
    pub reading: ReadOptions,
    /// How to store the table of results.
    pub format: Format,
}

/// What [`classify`] found.
#[derive(Clone, Debug)]
pub struct Classified {
    /// In the catalog's order.
    pub events: Vec<Recognition>,
    /// What the user should know.
    pub notes: Vec<String>,
    /// The names of the files that were written.
    pub files: Vec<String>,
}

/// Learns a catalog's events, and gives the network as it now is. On an error, the state is as it was.
pub fn learn(
    options: &LearnOptions,
    progress: &mut dyn FnMut(Progress),
) -> Result<(Learned, Network), Error> {
    let entries = read_catalog(&options.catalog)?;
    if let Some(Entry { event, .. }) = entries.iter().find(|entry| entry.label.is_none()) {
        let catalog = options.catalog.display();
        return Err(Error::Option(format!(
            "{catalog}: the event `{event}` has no label. Give each one in a column `label`"
        )));
    }
    let state = StateFile::open(&options.state, Network::KIND)?;
    let mut network: Network =
        state.load()?.unwrap_or_else(|| Network::new(options.design.unwrap_or_default()));
    if let Some(design) = options.design.filter(|&design| design != network.design) {
        return Err(Error::Option(format!(
            "the state's nodes use {}, not {design}. Leave out --features and --learner, or name a new state",
            network.design
        )));
    }
    if let Some(layout) = &options.layout {
        network.place(read_layout(layout)?);
    }
    let mut fault = None;
    let examples = batches(&entries, &options.reading, "Learning", progress)?
        .map_while(|(batch, read)| Some((batch, read.map_err(|error| fault = Some(error)).ok()?)))
        .flat_map(|(batch, read)| batch.iter().filter_map(|entry| entry.label.as_ref()).zip(read));
    let learned = network.learn(examples)?;
    fault.map_or(Ok(()), Err)?;
    if network.known.is_empty() {
        return Err(Error::Option(
            "no sensor moves in any of these recordings. Give waveforms of four samples or more".into(),
        ));
    }
    state.stage(&network)?;
    state.commit()?;
    Ok((learned, network))
}

/// Classifies a catalog's events. On an error, earlier results and the state are as they were.
pub fn classify(options: &ClassifyOptions, progress: &mut dyn FnMut(Progress)) -> Result<Classified, Error> {
    let entries = read_catalog(&options.catalog)?;
    let unlearned = || {
        Error::Option(format!(
            "there is no state file {}. Make it with `events learn`",
            options.state.display()
        ))
    };
    if !options.state.exists() {
        return Err(unlearned());
    }
    let state = StateFile::open(&options.state, Network::KIND)?;
    let mut network: Network = state.load()?.ok_or_else(unlearned)?;
    let state = options.deciding.mesh.feedback.map(|_| state);
    let inputs = entries.iter().map(|entry| &entry.path).chain([&options.catalog, &options.state]);
    let mut folder = Folder::open(&options.out, &inputs.cloned().collect::<Vec<_>>())?;

    let (mut events, mut nodes) = (Vec::new(), BTreeSet::new());
    for (batch, read) in batches(&entries, &options.reading, "Classifying", progress)? {
        let read = read?;
        nodes.extend(read.iter().flat_map(|recording| &recording.traces).map(|trace| trace.node.clone()));
        events
            .extend(network.classify(batch.iter().map(|entry| &entry.event).zip(&read), &options.deciding)?);
    }
    let notes = notes(&network, &entries, &events, nodes);
    write_table(&mut folder, options.format, &events)?;
    folder.write("report.html", page(&network, &events, &notes, &options.deciding).into_html())?;
    let state = state.filter(|_| events.iter().any(|event| event.fed_back));
    state.iter().try_for_each(|state| state.stage(&network))?;
    let files = folder.commit()?;
    state.map(StateFile::commit).transpose()?;
    Ok(Classified { events, notes, files })
}

/// Writes events that were decided elsewhere as [`classify`] writes its own.
pub fn publish(
    mut folder: Folder,
    format: Format,
    network: &Network,
    events: Vec<Recognition>,
    mut remarks: Vec<String>,
    mesh: &sensemble_mesh::Config,
) -> Result<Classified, Error> {
    remarks.extend(notes(network, &[], &events, BTreeSet::new()));
    write_table(&mut folder, format, &events)?;
    let deciding = Deciding { mesh: mesh.clone(), ..Deciding::default() };
    folder.write("report.html", page(network, &events, &remarks, &deciding).into_html())?;
    Ok(Classified { events, notes: remarks, files: folder.commit()? })
}

type Batch<'a> = (&'a [Entry], Result<Vec<Recording>, ReadError>);

/// Reads as many recordings at a time as are quick to hold.
fn batches<'a>(
    entries: &'a [Entry],
    reading: &'a ReadOptions,
    stage: &'static str,
    progress: &'a mut dyn FnMut(Progress),
) -> Result<impl Iterator<Item = Batch<'a>>, Error> {
    if reading.step.is_some() || !reading.shifts.is_empty() || reading.on_change {
        return Err(Error::Option(
            "a waveform keeps its own sampling. Leave out --step, --shift and --on-change".into(),
        ));
    }
    let size = |path: &Path| {
        if path.is_dir() { AHEAD_BYTES / 2 } else { path.metadata().map_or(0, |file| file.len()) }
    };
    let mut left = entries;
    Ok(std::iter::from_fn(move || {
        progress(Progress { stage, done: Some(1.0 - left.len() as f64 / entries.len() as f64) });
        let mut bytes = 0;
        let fits = |entry: &&Entry| {
            bytes += size(&entry.path);
            bytes <= AHEAD_BYTES
        };
        let batch = left.split_off(..left.iter().take(BATCH).take_while(fits).count().max(1))?;
        let read: Vec<_> = batch.par_iter().map(|entry| read_recording(&entry.path, reading)).collect();
        Some((batch, read.into_iter().collect()))
    }))
}

fn notes(
    network: &Network,
    entries: &[Entry],
    events: &[Recognition],
    mut nodes: BTreeSet<String>,
) -> Vec<String> {
    let known: BTreeSet<String> = network.members.iter().map(|member| member.name().to_lowercase()).collect();
    nodes.retain(|node| !known.contains(&node.to_lowercase()));
    let numbered = events.iter().filter_map(|event| event.window.and(event.event.strip_suffix("#1")));
    let named: BTreeSet<&str> = events.iter().map(|event| event.event.as_str()).chain(numbered).collect();
    let empty = entries.iter().map(|entry| entry.event.as_str()).filter(|name| !named.contains(name));
    let unheard = events.iter().filter(|event| event.voters == 0).map(|event| event.event.as_str());
    [
        listed("These nodes have learned nothing, and did not vote", nodes.iter().map(String::as_str)),
        listed("No event stands out in these recordings (--search never takes each as one)", empty),
        listed("No known sensor moves in these events, so their labels mean nothing", unheard),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// A sentence with the first few of `names`, if there are any.
pub(super) fn listed<'a>(sentence: &str, mut names: impl Iterator<Item = &'a str>) -> Option<String> {
    let first: Vec<&str> = names.by_ref().take(8).collect();
    let more = Some(names.count())
        .filter(|&more| more > 0)
        .map_or(String::new(), |more| format!(" and {more} more"));
    (!first.is_empty()).then(|| format!("{sentence}: {}{more}", first.join(", ")))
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
