//! The quick way to read the input: a consumer that needs no acknowledgements, and is not kept.

use std::time::Duration;

use async_nats::jetstream::consumer::{AckPolicy, DeliverPolicy, PullConsumer, pull};
use futures_util::{FutureExt, StreamExt};
use tokio::time::timeout;

use super::{Fallible, cluster::Cluster, input::Logged};

/// A server drops a client that is 64 MB behind, so a batch has a limit of bytes too.
const BATCH: usize = 2048;
const BATCH_BYTES: usize = 4 << 20;
/// After this long without a message, the server is asked whether that is right.
const QUIET: Duration = Duration::from_millis(500);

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
            let (nanos, headers) = (info.published.unix_timestamp_nanos(), message.headers.as_ref());
            batch.push(Logged::new(
                info.stream_sequence,
                nanos,
                &message.subject,
                headers,
                message.payload.clone(),
            ));
            let has_room = batch.len() < BATCH && bytes < BATCH_BYTES;
            next = has_room.then(|| self.messages.next().now_or_never()).flatten();
        }
        Ok(batch)
    }
}
