//! The interface's process: it calls the roll, has the nodes sense events, and takes their decisions.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use async_nats::Client;
use futures_util::StreamExt;
use indexmap::IndexSet;
use sensemble::{
    events::{Classified, Member, Network, Recognition, publish},
    io::results::{Folder, Format},
    mesh::{Config, Expert, Interface, NodeId, Run, Topology},
};
use serde::{Serialize, de::DeserializeOwned};
use tokio::time::{Instant, sleep, timeout_at};

use super::{
    control::{MOST_EVENTS, Order, Reading, Request, Session, Status, pack, unpack},
    failed, load,
    port::Port,
};
use crate::{Access, Error, Result, nats::connect, runtime};

/// A node that has not answered by now is taken for dead, unless it has recordings to read first.
const ANSWER: Duration = Duration::from_secs(2);
const READING: Duration = Duration::from_secs(60);
/// The time between two looks at whether the mesh has come to rest.
const LOOK: Duration = Duration::from_millis(100);

/// Everything that `sensemble events elect` takes.
#[derive(Clone, Debug)]
pub struct ElectOptions {
    /// The server.
    pub access: Access,
    /// The state file that the nodes have. It is only read.
    pub state: PathBuf,
    /// The events to decide. With none, all that the nodes have.
    pub events: Vec<String>,
    /// How to decide them.
    pub mesh: Config,
    /// The folder for results.
    pub out: PathBuf,
    /// How to store the table of results.
    pub format: Format,
}

struct Coordinator<'a> {
    client: Client,
    subject: String,
    network: &'a Network,
    topology: Arc<Topology>,
    config: &'a Config,
    /// The nodes that have answered everything so far.
    roster: BTreeSet<NodeId>,
    notes: Vec<String>,
}

/// Has the nodes that are listening decide events, and writes what `events classify` would.
pub fn elect(options: &ElectOptions) -> Result<Classified> {
    let (network, subject) = load(&options.state)?;
    let topology = Arc::new(network.topology());
    options.mesh.check(topology.nodes().len())?;
    let folder = Folder::open(&options.out, std::slice::from_ref(&options.state))?;
    let (events, notes) = runtime::block_on(async {
        let (client, roster) = (connect(&options.access).await?, topology.nodes().collect());
        let (network, config, notes) = (&network, &options.mesh, Vec::new());
        let mut coordinator = Coordinator { client, subject, network, topology, config, roster, notes };
        let mut events = Vec::new();
        for names in coordinator.call_roll(&options.events).await?.chunks(MOST_EVENTS) {
            events.extend(coordinator.decide(names).await?);
        }
        Ok((events, coordinator.notes))
    })?;
    Ok(publish(folder, options.format, &network, events, notes, &options.mesh)?)
}

impl Coordinator<'_> {
    /// The events to decide: those that are `wanted`, or else all.
    async fn call_roll(&mut self, wanted: &[String]) -> Result<Vec<String>> {
        let mut known = IndexSet::new();
        for (node, events) in
            self.ask::<Result<Vec<String>, String>>(self.subject.clone(), Request::Roll, ANSWER).await?
        {
            known.extend(events.map_err(|cause| self.blame(node, &cause))?);
        }
        match wanted.iter().find(|&event| !known.contains(event)) {
            Some(event) => Err(Error::UnknownEvent(event.clone())),
            None if wanted.is_empty() => Ok(known.into_iter().collect()),
            None => Ok(wanted.to_vec()),
        }
    }

    async fn decide(&mut self, names: &[String]) -> Result<Vec<Recognition>> {
        let mut runs = self.play(names.to_vec(), false).await?;
        // As in `events classify`, every node is asked about an event that woke no election.
        let silent: Vec<usize> = (0..names.len()).filter(|&event| runs[event].0.decision.is_none()).collect();
        if !silent.is_empty() {
            let again = self.play(silent.iter().map(|&event| names[event].clone()).collect(), true).await?;
            for (event, (run, _)) in silent.into_iter().zip(again) {
                runs[event].0 = std::mem::take(&mut runs[event].0).followed_by(run);
            }
        }
        Ok(names
            .iter()
            .zip(runs)
            .map(|(name, (run, absent))| self.network.recognition(name, &run, absent))
            .collect())
    }

    /// One session: each event's run, and the nodes that had no data for it.
    async fn play(&mut self, events: Vec<String>, wake: bool) -> Result<Vec<(Run, Vec<NodeId>)>> {
        let session = Session { id: fastrand::u64(..), config: self.config.clone(), events, wake };
        let (subject, count) = (format!("{}.{}", self.subject, session.id), session.events.len());
        let mut port = Port::open(&self.client, &subject, self.topology.interface()).await?;
        let readings =
            self.ask::<Vec<Reading>>(self.subject.clone(), Request::Open(session), READING).await?;

        let mut interface =
            Interface::new(self.topology.clone(), self.config.clone().into(), Member::conclude);
        self.client.publish(subject.clone(), pack(&Order::Sense)).await.map_err(failed)?;
        let drive = async {
            loop {
                port.feed(&mut interface).await;
                port.flush(&mut interface).await;
            }
        };
        let statuses = tokio::select! {
            statuses = self.await_rest(&subject) => statuses,
            never = drive => never,
        };
        self.client.publish(subject, pack(&Order::Close)).await.map_err(failed)?;
        self.client.flush().await.map_err(failed)?;
        let statuses: BTreeMap<NodeId, Status> = statuses?;

        let decisions: BTreeMap<_, _> =
            std::iter::from_fn(|| interface.poll_decision()).map(|one| (one.event as usize, one)).collect();
        let account = |event: usize| {
            let mut run =
                Run { decision: decisions.get(&event).cloned(), bytes: port.bytes[event], ..Run::default() };
            for (&node, Status { bytes, notes, .. }) in &statuses {
                run.bytes = run.bytes.saturating_add(bytes[event]);
                notes
                    .iter()
                    .filter(|note| note.0 as usize == event)
                    .for_each(|note| run.enter(0, node, note.1.clone()));
            }
            let mut absent = Vec::new();
            for node in self.topology.nodes() {
                match readings.get(&node).and_then(|readings| readings.get(event)) {
                    Some(Err(cause)) => return Err(self.blame(node, cause)),
                    Some(Ok(true)) => {}
                    _ => absent.push(node),
                }
            }
            Ok((run.finish(), absent))
        };
        (0..count).map(account).collect()
    }

    /// Waits until no node holds an agent. A voter stays until it has heard the outcome, so by then all is decided.
    async fn await_rest(&mut self, session: &str) -> Result<BTreeMap<NodeId, Status>> {
        let mut statuses = BTreeMap::new();
        loop {
            sleep(LOOK).await;
            let latest = self.ask::<Status>(session.into(), Order::Report, ANSWER).await?;
            let at_rest = latest.values().all(|status| status.agents == 0);
            statuses.extend(latest);
            if at_rest {
                return Ok(statuses);
            }
        }
    }

    /// Asks all on the roster, and strikes off those that do not answer in time.
    async fn ask<T: DeserializeOwned>(
        &mut self,
        subject: String,
        question: impl Serialize,
        limit: Duration,
    ) -> Result<BTreeMap<NodeId, T>> {
        let (inbox, deadline) = (self.client.new_inbox(), Instant::now() + limit);
        let mut replies = self.client.subscribe(inbox.clone()).await.map_err(failed)?;
        self.client.publish_with_reply(subject, inbox, pack(&question)).await.map_err(failed)?;
        let mut answers = BTreeMap::new();
        while answers.len() < self.roster.len()
            && let Ok(Some(reply)) = timeout_at(deadline, replies.next()).await
        {
            if let Some((node, answer)) =
                unpack::<(NodeId, T)>(&reply).filter(|reply| self.roster.contains(&reply.0))
                && answers.insert(node, answer).is_some()
            {
                return Err(self.blame(node, "two processes run it. Stop one"));
            }
        }
        if answers.is_empty() {
            return Err(Error::NoNodeAnswers);
        }
        let gone = self.roster.extract_if(.., |node| !answers.contains_key(node));
        let gone: Vec<_> = gone.map(|node| self.network.members()[node as usize].name()).collect();
        self.notes
            .extend((!gone.is_empty()).then(|| format!("These nodes did not answer: {}", gone.join(", "))));
        Ok(answers)
    }

    fn blame(&self, node: NodeId, cause: &str) -> Error {
        Error::Node { name: self.network.members()[node as usize].name().into(), cause: cause.into() }
    }
}
