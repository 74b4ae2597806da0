//! A node's process: it has its own recordings, and joins each session that an interface opens.

use std::{collections::BTreeSet, path::PathBuf, sync::Arc, time::Duration};

use async_nats::{Client, Message};
use futures_util::{StreamExt, future::try_join_all};
use sensemble::{
    events::{Network, Sensed, Spellings},
    io::read::{
        ReadOptions,
        waves::{read_catalog, read_recording},
    },
    mesh::{Node, NodeId, Sample, Topology},
};
use tokio::{
    task::{JoinSet, spawn_blocking},
    time::{Instant, sleep_until},
};

use super::{
    control::{MOST_EVENTS, Order, Reading, Request, Session, Status, answer, unpack},
    failed, load,
    port::Port,
};
use crate::{Access, Error, Result, nats::connect, runtime};

/// The sessions that a node takes part in at once.
const MOST_SESSIONS: usize = 8;
/// A session ends when its interface has been silent for this long.
const ABANDONED: Duration = Duration::from_secs(120);

/// Everything that `sensemble events node` takes.
#[derive(Clone, Debug)]
pub struct NodeOptions {
    /// The server.
    pub access: Access,
    /// What `events learn` saved. It is only read.
    pub state: PathBuf,
    /// The nodes that this process runs.
    pub nodes: Vec<String>,
    /// A table of `event,path`, which is read again for each session.
    pub catalog: PathBuf,
    /// How to read recordings that are tables.
    pub reading: ReadOptions,
}

/// What the nodes of one process share.
struct NodeProcess {
    network: Network,
    topology: Arc<Topology>,
    options: NodeOptions,
    subject: String,
    client: Client,
}

/// Runs the nodes until SIGTERM or SIGINT.
pub fn serve(options: &NodeOptions) -> Result<()> {
    let (network, subject) = load(&options.state)?;
    read_catalog(&options.catalog)?;
    let (members, topology) = (network.members(), Arc::new(network.topology()));
    let find = |name: &String| {
        let exact = members.iter().position(|member| member.name() == name);
        let any_case =
            || members.iter().position(|member| member.name().to_lowercase() == name.to_lowercase());
        exact.or_else(any_case).ok_or_else(|| {
            let known = members.iter().take(8).map(|member| member.name().into()).collect();
            Error::UnknownNode { name: name.clone(), known }
        })
    };
    let ids = options.nodes.iter().map(find).collect::<Result<BTreeSet<_>>>()?;
    runtime::block_on(async {
        let (stop, client) = (runtime::stop_signal()?, connect(&options.access).await?);
        let process = Arc::new(NodeProcess { network, topology, options: options.clone(), subject, client });
        tokio::select! {
            ended = try_join_all(ids.into_iter().map(|id| process.clone().listen(id as NodeId))) => ended.map(drop),
            () = stop => Ok(()),
        }
    })
}

impl NodeProcess {
    async fn listen(self: Arc<Self>, id: NodeId) -> Result<()> {
        let name = self.network.members()[id as usize].name();
        let mut requests = self.client.subscribe(self.subject.clone()).await.map_err(failed)?;
        self.client.flush().await.map_err(failed)?;
        log::info!("The node {name} is listening");
        let mut sessions = JoinSet::new();
        while let Some(message) = requests.next().await {
            while sessions.try_join_next().is_some() {}
            match unpack(&message) {
                Some(Request::Roll) => {
                    let entries = read_catalog(&self.options.catalog).map_err(|error| error.to_string());
                    let events =
                        entries.map(|entries| Vec::from_iter(entries.into_iter().map(|entry| entry.event)));
                    answer(&self.client, &message, id, events).await;
                }
                Some(Request::Open(session))
                    if sessions.len() < MOST_SESSIONS
                        && session.events.len() <= MOST_EVENTS
                        && session.config.check(self.topology.nodes().len()).is_ok() =>
                {
                    sessions.spawn(self.clone().join(id, session, message));
                }
                _ => log::warn!("{name} ignored a request that is malformed or over a limit"),
            }
        }
        Err(failed("the connection was closed"))
    }

    /// What a node's sensors make of each event.
    fn sense(&self, id: NodeId, events: &[String]) -> Vec<Result<Option<Sample<Sensed>>, String>> {
        let entries = read_catalog(&self.options.catalog).map_err(|error| error.to_string());
        let sense = |event: &String| {
            let Some(entry) = entries.as_ref()?.iter().find(|entry| entry.event == *event) else {
                return Ok(None);
            };
            let recording =
                read_recording(&entry.path, &self.options.reading).map_err(|error| error.to_string())?;
            let members = self.network.members();
            Ok(members[id as usize].sense(&Spellings::of(members).mend(&recording).traces))
        };
        events.iter().map(sense).collect()
    }

    async fn join(self: Arc<Self>, id: NodeId, session: Session, invitation: Message) -> Result<()> {
        let Session { id: number, config, events, wake } = session;
        let (subject, process) = (format!("{}.{number}", self.subject), self.clone());
        let mut samples = spawn_blocking(move || process.sense(id, &events)).await.map_err(failed)?;
        let mut port = Port::open(&self.client, &subject, id).await?;
        let mut orders = self.client.subscribe(subject).await.map_err(failed)?;
        let reading =
            |sample: &Result<Option<_>, String>| sample.as_ref().map(Option::is_some).map_err(String::clone);
        let readings: Vec<Reading> = samples.iter().map(reading).collect();
        answer(&self.client, &invitation, id, readings).await;

        let member = &self.network.members()[id as usize];
        let mut node = Node::new(id, self.topology.clone(), config.into(), member.clone(), id.into());
        node.beliefs.record = member.record();
        let (mut notes, mut heard) = (Vec::new(), Instant::now());
        loop {
            port.flush(&mut node).await;
            notes.extend(std::iter::from_fn(|| node.poll_note()));
            let message = tokio::select! {
                () = port.feed(&mut node) => continue,
                () = sleep_until(heard + ABANDONED) => return Ok(()),
                Some(message) = orders.next() => message,
            };
            heard = Instant::now();
            match unpack(&message) {
                Some(Order::Sense) => {
                    for (event, sample) in (0..).zip(samples.drain(..)) {
                        let Ok(Some(mut sample)) = sample else { continue };
                        sample.strength = if wake { sample.strength.max(1.0) } else { sample.strength };
                        node.handle_sample(port.now(), event, sample);
                    }
                }
                Some(Order::Report) => {
                    let status = Status { agents: node.agents(), bytes: port.bytes, notes: notes.clone() };
                    answer(&self.client, &message, id, status).await;
                }
                Some(Order::Close) | None => return Ok(()),
            }
        }
    }
}
