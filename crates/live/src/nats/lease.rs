//! A lease on a site: a key that is only ever changed by compare-and-set.
//!
//! A lease has lapsed for whoever has seen it unchanged for its whole length, by their own clock. So no two clocks
//! need agree, and the key never expires, which lets it hold the site's checkpoints under the same protection.

use std::time::Duration;

use async_nats::jetstream::{Context, kv::Operation, message::PublishMessage};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{
    append_after,
    checkpoint::Checkpoints,
    cluster::{BUCKET, Cluster},
    connect::Fallible,
};
use crate::{SiteName, replay::json};

/// What the key holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LeaseRecord {
    /// None once it is given back.
    pub worker: Option<String>,
    pub seconds: f64,
    #[serde(default)]
    pub checkpoints: Checkpoints,
}

/// The key, as it was last read or written.
#[derive(Clone)]
pub struct Lease {
    context: Context,
    subject: String,
    pub record: LeaseRecord,
    pub revision: u64,
    /// For its holder, no later than when the key was written. For anyone else, no earlier.
    pub since: Instant,
}

impl Lease {
    pub async fn read(cluster: &Cluster, site: &SiteName) -> Fallible<Self> {
        let entry = cluster.leases.entry(site.to_string()).await?;
        let revision = entry.as_ref().map_or(0, |entry| entry.revision);
        let value = entry.filter(|entry| entry.operation == Operation::Put).map(|entry| entry.value);
        let record = value.map(|value| serde_json::from_slice(&value)).transpose()?.unwrap_or_default();
        let subject = format!("$KV.{BUCKET}.{site}");
        Ok(Self { context: cluster.context.clone(), subject, record, revision, since: Instant::now() })
    }

    pub fn has_lapsed(&self) -> bool {
        self.record.worker.is_none() || self.since.elapsed().as_secs_f64() >= self.record.seconds
    }

    /// Takes it, unless it has changed since it was read.
    pub async fn take(&mut self, worker: &str, length: Duration) -> Fallible<()> {
        self.write(LeaseRecord {
            worker: Some(worker.into()),
            seconds: length.as_secs_f64(),
            ..self.record.clone()
        })
        .await
    }

    pub async fn renew(&mut self) -> Fallible<()> {
        self.write(self.record.clone()).await
    }

    pub async fn set_checkpoints(&mut self, checkpoints: Checkpoints) -> Fallible<()> {
        self.write(LeaseRecord { checkpoints, ..self.record.clone() }).await
    }

    pub async fn give_back(&mut self) -> Fallible<()> {
        self.write(LeaseRecord { worker: None, ..self.record.clone() }).await
    }

    async fn write(&mut self, record: LeaseRecord) -> Fallible<()> {
        let (since, value) = (Instant::now(), PublishMessage::build().payload(json(&record).into()));
        self.revision =
            append_after(self.context.clone(), self.subject.clone(), self.revision, value).await?;
        (self.record, self.since) = (record, since);
        Ok(())
    }
}
