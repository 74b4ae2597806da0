//! A site's messages in the input stream. Its subject is `sensemble.in.SITE.` and then a topic, with dots for slashes.

use std::time::Duration;

use async_nats::{
    HeaderMap,
    jetstream::{ErrorCode, message::StreamMessage, response::Response, stream::RawMessage},
};
use bytes::Bytes;
use sensemble::Time;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{Fallible, cluster::Cluster, consumer::Consumer};
use crate::{Message, SiteName};

pub const PREFIX: &str = "sensemble.in.";
/// A header with the rest of a topic. It keeps a replay from making a new subject for each message.
pub const TOPIC_END: &str = "Sensemble-Topic-End";
/// For this long after a consumer has failed, each message is asked for by itself.
const WARY: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(50);

pub fn subject(site: &SiteName, topic: &str) -> String {
    format!("{PREFIX}{site}.{}", topic.replace('/', "."))
}

/// Tells a message from any other, even from one that takes its place in a stream that was lost or cut short.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub position: u64,
    /// By the server's clock, so that every worker sees the same.
    received: Time,
}

/// A message of the stream.
pub struct Logged {
    mark: Mark,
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
        Self { mark: Mark { position, received: (nanos / 1000) as Time }, topic, payload }
    }

    pub fn message(&self) -> Message<'_> {
        Message { received: self.mark.received, topic: &self.topic, payload: &self.payload }
    }
}

/// Reads on from a mark. The checkpoint holds that, so the server need remember nothing.
pub struct Input {
    cluster: Cluster,
    filter: String,
    mark: Mark,
    /// The last place that was read.
    position: u64,
    /// Whether the mark is gone, and no later message has been found yet.
    is_seeking: bool,
    source: Source,
}

enum Source {
    Consumer(Box<Consumer>),
    /// The client cannot parse a delivery whose subject or headers are not UTF-8, and would never get past it.
    Requests {
        until: Instant,
    },
}

impl Input {
    pub async fn open(cluster: &Cluster, site: &SiteName, mark: Mark) -> Fallible<Self> {
        let (filter, source) = (subject(site, ">"), Source::Requests { until: Instant::now() });
        let mut input =
            Self { cluster: cluster.clone(), filter, mark, position: 0, is_seeking: true, source };
        input.consume().await?;
        Ok(input)
    }

    /// The last message that it has given.
    pub fn mark(&self) -> Mark {
        self.mark
    }

    /// The next messages, or none if there have been none for a moment.
    pub async fn read(&mut self) -> Fallible<Vec<Logged>> {
        let mut batch = Vec::new();
        match &mut self.source {
            Source::Consumer(consumer) => match consumer.read().await {
                Ok(read) => batch = read,
                Err(_) => {
                    self.source = Source::Requests { until: Instant::now() + WARY };
                    self.find_mark().await?;
                }
            },
            Source::Requests { until } if *until <= Instant::now() => self.consume().await?,
            Source::Requests { .. } => match self.request(self.position + 1).await? {
                Some(logged) => batch.push(logged),
                None => sleep(POLL).await,
            },
        }
        batch.retain(|&Logged { mark, .. }| {
            self.is_seeking &= mark.received <= self.mark.received;
            // A server that is behind starts from its own end.
            let is_new = mark.position > self.position && !self.is_seeking;
            self.position = self.position.max(mark.position);
            self.mark = if is_new { mark } else { self.mark };
            is_new
        });
        Ok(batch)
    }

    /// Where the mark is no longer at its place, the stream is read from its start for what came later.
    async fn find_mark(&mut self) -> Fallible<()> {
        let is_there = self.request(self.mark.position).await?.is_some_and(|found| found.mark == self.mark);
        (self.position, self.is_seeking) = if is_there { (self.mark.position, false) } else { (0, true) };
        Ok(())
    }

    async fn consume(&mut self) -> Fallible<()> {
        self.find_mark().await?;
        self.source =
            Source::Consumer(Consumer::open(&self.cluster, &self.filter, self.position + 1).await?.into());
        Ok(())
    }

    /// The site's first message from `position` on.
    async fn request(&self, position: u64) -> Fallible<Option<Logged>> {
        #[derive(Deserialize)]
        struct Found {
            message: RawMessage,
        }
        let subject = format!("STREAM.MSG.GET.{}", self.cluster.input.cached_info().config.name);
        let question = json!({"seq": position, "next_by_subj": self.filter});
        let raw = match self.cluster.context.request(subject, &question).await? {
            Response::Ok(Found { message }) => message,
            Response::Err { error } if error.error_code() == ErrorCode::NO_MESSAGE_FOUND => return Ok(None),
            Response::Err { error } => return Err(error.into()),
        };
        let StreamMessage { subject, sequence, headers, payload, time } =
            raw.clone().try_into().or_else(|_| RawMessage { headers: None, ..raw }.try_into())?;
        Ok(Some(Logged::new(sequence, time.unix_timestamp_nanos(), &subject, Some(&headers), payload)))
    }
}
