//! The two jobs on a catalog of files, with a state file between them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sensemble_io::read::waves::{Entry, read_catalog, read_layout, read_recording};
use sensemble_io::read::{ReadError, ReadOptions};
use sensemble_io::results::{Folder, Format};
use sensemble_io::state::{Problem, StateError, StateFile, decode};

use super::network::listed;
use super::results::{Classified, publish};
use super::{BATCH, Deciding, Design, Learned, Network, Recognition, Recording};
use crate::{Error, Progress, error::EventsError};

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

/// Learns a catalog's events, and gives the network as it now is. On an error, the state is as it was.
pub fn learn(
    options: &LearnOptions,
    progress: &mut dyn FnMut(Progress),
) -> Result<(Learned, Network), Error> {
    let entries = read_catalog(&options.catalog)?;
    if let Some(Entry { event, .. }) = entries.iter().find(|entry| entry.label.is_none()) {
        return Err(EventsError::Unlabelled { catalog: options.catalog.clone(), event: event.clone() }.into());
    }
    let state = StateFile::open(&options.state, Network::KIND)?;
    let mut network: Network =
        state.load()?.unwrap_or_else(|| Network::new(options.design.unwrap_or_default()));
    if let Some(design) = options.design.filter(|&design| design != network.design) {
        let [saved, given] = [network.design, design].map(|design| design.to_string());
        return Err(EventsError::OtherDesign { saved, given }.into());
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
        return Err(EventsError::NoMovement.into());
    }
    state.stage(&network)?;
    state.commit()?;
    Ok((learned, network))
}

/// Classifies a catalog's events. On an error, earlier results and the state are as they were.
pub fn classify(options: &ClassifyOptions, progress: &mut dyn FnMut(Progress)) -> Result<Classified, Error> {
    let entries = read_catalog(&options.catalog)?;
    // Without feedback the file is only read, so any number may use it at once, even where they cannot write.
    let claim = |_| StateFile::open(&options.state, Network::KIND);
    let state = options.deciding.mesh.feedback.map(claim).transpose()?;
    let (mut network, _) = read_state(&options.state)?;
    let inputs = entries.iter().map(|entry| &entry.path).chain([&options.catalog, &options.state]);
    let folder = Folder::open(&options.out, &inputs.cloned().collect::<Vec<_>>())?;

    let (mut events, mut nodes) = (Vec::new(), BTreeSet::new());
    for (batch, read) in batches(&entries, &options.reading, "Classifying", progress)? {
        let read = read?;
        nodes.extend(read.iter().flat_map(|recording| &recording.traces).map(|trace| trace.node.clone()));
        events
            .extend(network.classify(batch.iter().map(|entry| &entry.event).zip(&read), &options.deciding)?);
    }
    let notes = notes(&network, &entries, &events, nodes);
    let state = state.filter(|_| events.iter().any(|event| event.fed_back));
    state.iter().try_for_each(|state| state.stage(&network))?;
    let classified = publish(folder, options.format, &network, events, notes, &options.deciding.mesh)?;
    state.map(StateFile::commit).transpose()?;
    Ok(classified)
}

/// What [`learn`] saved, and a checksum that tells this file from others. It takes no lock.
pub fn read_state(path: &Path) -> Result<(Network, u32), Error> {
    if !path.exists() {
        return Err(EventsError::NoState(path.into()).into());
    }
    let read = |bytes: Vec<u8>| Ok((decode(&bytes[..], Network::KIND)?, crc32fast::hash(&bytes)));
    let loaded = std::fs::read(path).map_err(Problem::Io).and_then(read);
    Ok(loaded.map_err(|problem| StateError { path: path.into(), problem })?)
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
        return Err(EventsError::Resampling.into());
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

/// What the catalog has that came to nothing: `nodes` that the network lacks, and recordings with no event.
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
    let strangers =
        listed("These nodes have learned nothing, and did not vote", nodes.iter().map(String::as_str));
    let empty = listed("No event stands out in these recordings (--search never takes each as one)", empty);
    strangers.into_iter().chain(empty).collect()
}
