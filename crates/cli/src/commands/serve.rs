//! `sensemble serve`.

use std::{path::PathBuf, time::Duration};

use clap::Args;
use sensemble::{
    io::read::{read_notes, read_sheet},
    pipeline::time::parse_duration,
};
use sensemble_live::{
    SiteName, SiteOptions,
    mqtt::{self, MqttOptions},
    nats::{self, NatsOptions},
};

use crate::{
    learning::LearningOptions,
    live::{Broker, Dashboard, Transport, log_to_terminal},
    reading::step,
    reviewing::Reviewing,
    terminal::Outcome,
};

#[derive(Args)]
pub struct Serve {
    /// Go on from this file if it exists, such as one that `run` made. With MQTT it is also saved to, and has a
    /// journal beside it [default for MQTT: sensemble.state]
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// The longest time between checkpoints
    #[arg(long, value_name = "DURATION", default_value = "10min", value_parser = duration)]
    checkpoint: Duration,
    /// An independent network. With MQTT it publishes under sensemble/NAME/. With NATS it may be repeated, and
    /// the default is every site
    #[arg(long, value_name = "NAME")]
    site: Vec<SiteName>,
    #[command(flatten)]
    learning: LearningOptions,
    #[command(flatten)]
    broker: Broker,
    /// Subscribe to this filter, not to everything. May be repeated
    #[arg(long, value_name = "FILTER", conflicts_with = "nats")]
    topic: Vec<String>,
    /// The name of the MQTT session [default: a random one, kept in the journal]
    #[arg(long, value_name = "ID", conflicts_with = "nats")]
    client_id: Option<String>,
    /// Announce every output to Home Assistant
    #[arg(long, conflicts_with = "nats")]
    home_assistant: bool,
    /// Learn and show, but publish nothing
    #[arg(long, conflicts_with = "nats")]
    dry_run: bool,
    /// How long a silent NATS worker keeps its sites [default: 6s]
    #[arg(long, value_name = "DURATION", value_parser = lease, conflicts_with = "mqtt")]
    lease: Option<Duration>,
    #[command(flatten)]
    messages: Messages,
    #[command(flatten)]
    reviewing: Reviewing,
    #[command(flatten)]
    dashboard: Dashboard,
}

#[derive(Args)]
#[command(next_help_heading = "Messages")]
struct Messages {
    /// A table of what you know of channels: kind, unit, min, max, group, place and so on
    #[arg(long, value_name = "FILE")]
    channels: Option<PathBuf>,
    /// The time between steps [default: the state's, or that of the first readings]
    #[arg(long, value_name = "DURATION", value_parser = step)]
    step: Option<i64>,
    /// How long a step waits for late readings [default: a step, but 2s to 1min]
    #[arg(long, value_name = "DURATION", value_parser = lateness)]
    lateness: Option<i64>,
    /// The zone of stamps that name none, such as Europe/Paris
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    time_zone: Option<String>,
    /// Learn a field even if it looks like a counter or a battery level. May be repeated
    #[arg(long, value_name = "GLOB")]
    keep: Vec<String>,
    /// Give a channel another name, such as the one that the state knows it by. May be repeated
    #[arg(long, value_name = "FROM=TO", value_parser = rename)]
    rename: Vec<(String, String)>,
}

impl Serve {
    pub fn call(self) -> Outcome {
        let Self {
            state,
            checkpoint,
            site: mut sites,
            topic: topics,
            client_id,
            home_assistant,
            dry_run,
            ..
        } = self;
        let Messages { channels, step, lateness, time_zone, keep, rename: renames } = self.messages;
        let site = SiteOptions {
            learning: self.learning.into(),
            step,
            lateness,
            time_zone,
            keep,
            renames,
            declared: channels.as_deref().map(read_sheet).transpose()?,
            notes: self.reviewing.notes.as_ref().map_or(Ok(Vec::new()), |path| read_notes(path, None))?,
            cleaning: self.reviewing.cleaning(),
        };
        let dashboard = self.dashboard.resolve()?;
        log_to_terminal();
        match self.broker.resolve()? {
            (Transport::Mqtt, _) if sites.len() > 1 => {
                return Err("with --mqtt, a process serves one --site".into());
            }
            (Transport::Mqtt, access) => {
                let (name, state) =
                    (sites.pop().unwrap_or_default(), state.unwrap_or("sensemble.state".into()));
                mqtt::serve(&MqttOptions {
                    access,
                    topics,
                    client_id,
                    name,
                    site,
                    state,
                    checkpoint,
                    home_assistant,
                    dry_run,
                    dashboard,
                })?;
            }
            (Transport::Nats { replicas }, access) => {
                let lease = self.lease.unwrap_or(Duration::from_secs(6));
                nats::serve(&NatsOptions {
                    access,
                    sites,
                    site,
                    state,
                    checkpoint,
                    lease,
                    replicas,
                    dashboard,
                })?;
            }
        }
        Ok("Stopped".into())
    }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    step(text).map(|micros| Duration::from_micros(micros as u64))
}

fn lease(text: &str) -> Result<Duration, &'static str> {
    duration(text)
        .ok()
        .filter(|lease| (1..=3600).contains(&lease.as_secs()))
        .ok_or("give a duration from 1s to 1h")
}

fn lateness(text: &str) -> Result<i64, &'static str> {
    parse_duration(text)
        .filter(|&micros| micros <= 366 * sensemble::Clock::DAY)
        .ok_or("give a duration from 0s to 366d")
}

fn rename(text: &str) -> Result<(String, String), &'static str> {
    let is_name = |name: &str| (1..=sensemble_live::limits::NAME).contains(&name.len());
    let pair = text.split_once('=').filter(|(from, to)| is_name(from) && is_name(to));
    pair.map(|(from, to)| (from.into(), to.into())).ok_or("write it like kitchen.temperature=sensor.kitchen")
}
