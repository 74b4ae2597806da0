//! A site's messages in the input stream. Its subject is `sensemble.in.SITE.` and then a topic, with dots for slashes.

use std::{collections::BTreeSet, time::Duration};

use async_nats::jetstream::consumer::{AckPolicy, DeliverPolicy, PullConsumer, pull};
use bytes::Bytes;
use futures_util::{FutureExt, StreamExt};
use sensemble::Time;
use tokio::time::timeout;

use super::{Fallible, connect::Cluster};
use crate::{Message, SiteName};

const PREFIX: &str = "sensemble.in.";
const BATCH: usize = 256;
/// After this long without a message, the server is asked whether that is right.
const QUIET: Duration = Duration::from_millis(500);
const MOST_SITES: usize = 256;

pub fn subject(site: &SiteName, topic: &str) -> String {
    format!("{PREFIX}{site}.{}", topic.replace('/', "."))
}

/// The sites that have messages.
pub async fn sites(cluster: &Cluster) -> Fallible<BTreeSet<SiteName>> {
    let (mut subjects, mut sites) =
        (cluster.input.info_with_subjects(format!("{PREFIX}>")).await?, BTreeSet::new());
    while let Some((subject, _)) = subjects.next().await.transpose()? {
        sites.extend(subject.split('.').nth(2).and_then(|site| site.parse::<SiteName>().ok()));
        if sites.len() > MOST_SITES {
            sites.pop_last();
        }
    }
    Ok(sites)
}

/// A message, with its place in the stream.
pub struct Logged {
    pub position: u64,
    /// By the server's clock, so that every worker sees the same.
    received: Time,
    topic: String,
    payload: Bytes,
}

impl Logged {
    pub fn message(&self) -> Message<'_> {
        Message { received: self.received, topic: &self.topic, payload: &self.payload }
    }
}

/// Reads on from a position. The checkpoint holds that, so the server need remember nothing.
pub struct Input {
    consumer: PullConsumer,
    messages: pull::Stream,
    prefix: usize,
    delivered: u64,
}

impl Input {
    pub async fn open(cluster: &Cluster, site: &SiteName, position: u64) -> Fallible<Self> {
        let config = pull::Config {
            filter_subject: subject(site, ">"),
            deliver_policy: DeliverPolicy::ByStartSequence { start_sequence: position + 1 },
            ack_policy: AckPolicy::None,
            inactive_threshold: Duration::from_secs(30),
            memory_storage: true,
            num_replicas: 1,
            ..Default::default()
        };
        let consumer = cluster.input.create_consumer(config).await?;
        let messages = consumer.stream().max_messages_per_batch(BATCH).expires(10 * QUIET).messages().await?;
        Ok(Self { consumer, messages, prefix: subject(site, "").len(), delivered: 0 })
    }

    /// The next messages, or none if there have been none for a moment. It fails rather than skip one.
    pub async fn read(&mut self) -> Fallible<Vec<Logged>> {
        let (mut batch, mut next) = (Vec::new(), timeout(QUIET, self.messages.next()).await.ok());
        if next.is_none() {
            let info = self.consumer.info().await?;
            if info.delivered.consumer_sequence > self.delivered || info.num_pending > 0 {
                next = Some(timeout(4 * QUIET, self.messages.next()).await?);
            }
        }
        while let Some(message) = next {
            let message = message.ok_or("the consumer has ended")??;
            let info = message.info()?;
            self.delivered += 1;
            if info.consumer_sequence != self.delivered {
                return Err("a message was lost on the way".into());
            }
            batch.push(Logged {
                position: info.stream_sequence,
                received: (info.published.unix_timestamp_nanos() / 1000) as Time,
                topic: message.subject[self.prefix..].replace('.', "/"),
                payload: message.payload.clone(),
            });
            next = (batch.len() < BATCH).then(|| self.messages.next().now_or_never()).flatten();
        }
        Ok(batch)
    }
}
