//! The options of a worker.

use std::{path::PathBuf, time::Duration};

use crate::{Access, SiteName, SiteOptions, dashboard::DashboardOptions};

/// Everything that `sensemble serve --nats` takes.
#[derive(Clone, Debug)]
pub struct NatsOptions {
    /// The servers.
    pub access: Access,
    /// The sites to share in. With none, every site that has messages.
    pub sites: Vec<SiteName>,
    /// How they read and learn.
    pub site: SiteOptions,
    /// A state file for a lone site to start from, if JetStream has no checkpoint of it. It is only read.
    pub state: Option<PathBuf>,
    /// The longest time between checkpoints.
    pub checkpoint: Duration,
    /// How long a silent worker keeps its sites.
    pub lease: Duration,
    /// Copies of the streams that have to be created. By default three in a cluster, and otherwise one.
    pub replicas: Option<usize>,
    /// Where to show this worker's sites.
    pub dashboard: DashboardOptions,
}
