//! A site on an MQTT broker.
//!
//! The `session` task owns the connection, and the `writer` thread owns the site, its journal and its state file.
//! Batches of messages go one way. Acknowledgements, sent only once the journal is on disk, and outputs go back.

mod home_assistant;
mod journal;
mod outbox;
mod replay;
mod session;
mod subscription;
mod wire;
mod writer;

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicI64, AtomicUsize},
    },
    time::Duration,
};

use bytes::Bytes;
pub use replay::replay;
use sensemble::{Pipeline, Time, io::state::StateFile};

use self::{
    journal::{Journal, Records},
    outbox::Outbox,
    wire::Broker,
    writer::JournalWriter,
};
use crate::{
    Access, Error, Result, Site, SiteName, SiteOptions,
    dashboard::{DashboardOptions, Monitor, View},
    runtime,
    site::check_clock,
};

/// Under a site's root: `online` or `offline`, retained.
const STATUS: &str = "status";
/// Under a site's root: the latest step, after its other outputs.
const STEP: &str = "step";
/// Under a site's root: how far it has each replay on disk.
const RECEIPTS: &str = "replayed";

/// Everything that `sensemble serve --mqtt` takes.
#[derive(Clone, Debug)]
pub struct MqttOptions {
    /// The broker.
    pub access: Access,
    /// The topic filters to subscribe to. With none, everything.
    pub topics: Vec<String>,
    /// The name of the session that the broker keeps. By default the journal holds a random one.
    pub client_id: Option<String>,
    /// The site's name.
    pub name: SiteName,
    /// How it reads and learns.
    pub site: SiteOptions,
    /// The file to go on from and to save to. The journal lies beside it.
    pub state: PathBuf,
    /// The longest time between checkpoints.
    pub checkpoint: Duration,
    /// Announce the outputs to Home Assistant.
    pub home_assistant: bool,
    /// Publish nothing.
    pub dry_run: bool,
    /// Where to show it.
    pub dashboard: DashboardOptions,
}

/// Messages in the order of their arrival, on their way to the writer.
#[derive(Default)]
struct Batch {
    records: Records,
    awaited: PendingAcks,
    /// Whether Home Assistant may have forgotten what was announced.
    announce: bool,
}

/// Packets to acknowledge. Their numbers mean nothing on any other connection.
#[derive(Default)]
struct PendingAcks {
    connection: u64,
    packets: Vec<u16>,
}

/// What the writer asks of the session.
enum Command {
    Acknowledge(PendingAcks),
    Publish(Outputs),
}

/// Encoded packets. Brokers keep a client's order, so the acknowledgement of the last confirms them all.
struct Outputs {
    packets: Bytes,
    /// None for announcements alone, which are made again after a break anyway.
    last_packet: Option<u16>,
    /// The latest step so far.
    until: Time,
}

/// What the session and the writer both see.
struct Shared {
    /// Bytes of batches that wait.
    queued: AtomicUsize,
    /// The latest step whose outputs the broker has.
    confirmed: AtomicI64,
    is_stopping: AtomicBool,
    monitor: Arc<Monitor>,
    view: Arc<View>,
}

/// Serves until SIGTERM or SIGINT, and then saves the state.
pub fn serve(options: &MqttOptions) -> Result<()> {
    let broker = Broker::new(&options.access)?;
    if let Some(topic) = options.topics.iter().find(|topic| !rumqttc::valid_filter(topic)) {
        return Err(Error::TopicFilter(topic.clone()));
    }
    let state = StateFile::open(&options.state, Pipeline::KIND)?;
    let saved = state.load()?;
    saved.iter().try_for_each(|model| check_clock(model, runtime::now()))?;
    let site = Site::new(options.name.root(), &options.site, saved)?;
    runtime::block_on(async {
        let stop = runtime::stop_signal()?;
        let monitor = Monitor::open(&options.dashboard, format!("Live from {broker}")).await?;
        monitor.await_broker();
        let (journal, unsaved) = Journal::open(&options.state, site.position())?;
        let client_id = options.client_id.clone().unwrap_or_else(|| journal.client_id().into());
        let view = monitor.show(&options.name);
        let (queued, confirmed, is_stopping) = (0.into(), Time::MIN.into(), false.into());
        let shared = Arc::new(Shared { queued, confirmed, is_stopping, monitor, view });
        let (batches, inbox) = std::sync::mpsc::channel();
        let (to_session, commands) = tokio::sync::mpsc::channel(8);
        let (outbox, checkpoint) = (Outbox::new(options, to_session), options.checkpoint);
        let writer = JournalWriter { site, state, journal, outbox, checkpoint, shared: shared.clone() };
        let writer = tokio::task::spawn_blocking(move || writer.run(unsaved, inbox));
        let served = session::run(options, &broker, client_id, (batches, commands), &shared, stop).await;
        writer.await.unwrap_or_else(|panic| std::panic::resume_unwind(panic.into_panic())).and(served)
    })
}
