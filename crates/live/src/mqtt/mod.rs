//! A site on an MQTT broker.
//!
//! The `session` task owns the connection, and the `writer` thread owns the site, its journal and its state file.
//! Batches of messages go one way. Acknowledgements, sent only once the journal is on disk, and outputs go back.

mod handover;
mod home_assistant;
mod journal;
mod options;
mod outbox;
mod replay;
mod session;
mod subscription;
mod wire;
mod writer;

use std::sync::Arc;

pub use options::MqttOptions;
pub use replay::replay;
use sensemble::{Pipeline, Time, io::state::StateFile};

use self::{handover::Shared, journal::Journal, outbox::Outbox, wire::Broker, writer::JournalWriter};
use crate::{Error, Result, Site, dashboard, runtime, site::check_clock};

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
        let monitor = dashboard::open(&options.dashboard, format!("Live from {broker}")).await?;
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
