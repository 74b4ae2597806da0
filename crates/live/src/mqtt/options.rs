//! The options of a site on MQTT, and the topics of its own.

use std::{path::PathBuf, time::Duration};

use crate::{Access, SiteName, SiteOptions, dashboard::DashboardOptions};

/// Under a site's root: `online` or `offline`, retained.
pub const STATUS: &str = "status";
/// Under a site's root: the latest step, after its other outputs.
pub const STEP: &str = "step";
/// Under a site's root: how far it has each replay on disk.
pub const RECEIPTS: &str = "replayed";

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
