//! The quick way to read the input: a consumer that needs no acknowledgements, and is not kept.

use std::time::Duration;

use async_nats::HeaderMap;
use async_nats::jetstream::consumer::{AckPolicy, DeliverPolicy, PullConsumer, pull};
use bytes::Bytes;
use futures_util::{FutureExt, StreamExt};
use sensemble::Time;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::{cluster::Cluster, connect::Fallible};
use crate::Message;

/// A server drops a client that is 64 MB behind, so a batch has a limit of bytes too.
const BATCH: usize = 2048;
const BATCH_BYTES: usize = 4 << 20;
/// After this long without a message, the server is asked whether that is right.
const QUIET: Duration = Duration::from_millis(500);

/// A header with the rest of a topic. It keeps a replay from making a new subject for each message.
pub const TOPIC_END: &str = "Sensemble-Topic-End";

/// Tells a message from any other, even from one that takes its place in a stream that was lost or cut short.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    pub position: u64,
    /// By the server's clock, so that every worker sees the same.
    pub received: Time,
}

/// A message of the stream.
pub struct Logged {
    pub cursor: Cursor,
    topic: String,
    payload: Bytes,
}

impl Logged {
    pub fn new(
        position: u64,
        nanos: i128,
        subject: &str,
        headers: Option<&HeaderMap>,
        payload: Bytes,
    ) -> Self {
        let mut topic = subject.splitn(4, '.').nth(3).unwrap_or_default().replace('.', "/");
        topic.extend(headers.and_then(|headers| headers.get(TOPIC_END)).map(|end| end.as_str()));
        Self { cursor: Cursor { position, received: (nanos / 1000) as Time }, topic, payload }
    }

    pub fn message(&self) -> Message<'_> {
        Message { received: self.cursor.received, topic: &self.topic, payload: &self.payload }
    }
}

pub struct Consumer {
    consumer: PullConsumer,
    messages: pull::Stream,
    delivered: u64,
}

impl Consumer {
    pub async fn open(cluster: &Cluster, filter: &str, start_sequence: u64) -> Fallible<Self> {
        let config = pull::Config {
            filter_subject: filter.into(),
            deliver_policy: DeliverPolicy::ByStartSequence { start_sequence },
            ack_policy: AckPolicy::None,
            inactive_threshold: Duration::from_secs(30),
            memory_storage: true,
            num_replicas: 1,
            ..Default::default()
        };
        let consumer = cluster.input.create_consumer(config).await?;
        let batches = consumer.stream().max_messages_per_batch(BATCH).max_bytes_per_batch(BATCH_BYTES);
        let messages = batches.expires(10 * QUIET).messages().await?;
        Ok(Self { consumer, messages, delivered: 0 })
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
        let mut bytes = 0;
        while let Some(message) = next {
            let message = message.ok_or("the consumer has ended")??;
            let info = message.info()?;
            (self.delivered, bytes) = (self.delivered + 1, bytes + message.length);
            if info.consumer_sequence != self.delivered {
                return Err("a message was lost on the way".into());
            }
            let (position, nanos) = (info.stream_sequence, info.published.unix_timestamp_nanos());
            let (headers, payload) = (message.headers.as_ref(), message.payload.clone());
            batch.push(Logged::new(position, nanos, &message.subject, headers, payload));
            let has_room = batch.len() < BATCH && bytes < BATCH_BYTES;
            next = has_room.then(|| self.messages.next().now_or_never()).flatten();
        }
        Ok(batch)
    }
}
