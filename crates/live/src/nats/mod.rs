//! Sites shared among workers, on NATS JetStream.
//!
//! | In JetStream | Holds | Module |
//! |---|---|---|
//! | stream `SENSEMBLE_IN` | each site's messages, in one order | `input`, `consumer` |
//! | bucket `sensemble` | each site's lease, which also names its checkpoints | `lease` |
//! | stream `SENSEMBLE_STATE` | checkpoints, in pieces | `checkpoint` |
//! | stream `SENSEMBLE_OUT` | each site's steps, once each | `output` |
//!
//! A `worker` takes its share of the leases, and runs a lease `holder` for each. There is one way to recover from
//! anything: the holder stops, and the next one, here or elsewhere, goes on from the checkpoint.

mod append;
mod checkpoint;
mod cluster;
mod connect;
mod consumer;
mod holder;
mod input;
mod lease;
mod output;
mod replay;
mod sites;
mod worker;

use std::{path::PathBuf, time::Duration};

pub use append::append_after;
pub use async_nats;
pub use connect::connect;
pub use replay::replay;
pub use worker::serve;

use crate::{Access, SiteName, SiteOptions, dashboard::DashboardOptions};

/// A failure that may pass, such as a server that has gone.
type Fallible<T> = Result<T, async_nats::Error>;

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
