//! A site's messages in the input stream. Its subject is `sensemble.in.SITE.` and then a topic, with dots for slashes.

use std::time::Duration;

use async_nats::jetstream::{ErrorCode, message::StreamMessage, response::Response, stream::RawMessage};
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{
    cluster::Cluster,
    connect::Fallible,
    consumer::{Consumer, Cursor, Logged},
};
use crate::SiteName;

pub const PREFIX: &str = "sensemble.in.";
/// For this long after a consumer has failed, each message is asked for by itself.
const WARY: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(50);

pub fn subject(site: &SiteName, topic: &str) -> String {
    format!("{PREFIX}{site}.{}", topic.replace('/', "."))
}

/// Reads on from a cursor. The checkpoint holds that, so the server need remember nothing.
pub struct Input {
    cluster: Cluster,
    filter: String,
    cursor: Cursor,
    /// The last place that was read.
    position: u64,
    /// Whether the cursor is gone, and no later message has been found yet.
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
    pub async fn open(cluster: &Cluster, site: &SiteName, cursor: Cursor) -> Fallible<Self> {
        let (filter, source) = (subject(site, ">"), Source::Requests { until: Instant::now() });
        let mut input =
            Self { cluster: cluster.clone(), filter, cursor, position: 0, is_seeking: true, source };
        input.consume().await?;
        Ok(input)
    }

    /// The last message that it has given.
    pub fn cursor(&self) -> Cursor {
        self.cursor
    }

    /// The next messages, or none if there have been none for a moment.
    pub async fn read(&mut self) -> Fallible<Vec<Logged>> {
        let mut batch = Vec::new();
        match &mut self.source {
            Source::Consumer(consumer) => match consumer.read().await {
                Ok(read) => batch = read,
                Err(_) => {
                    self.source = Source::Requests { until: Instant::now() + WARY };
                    self.find_cursor().await?;
                }
            },
            Source::Requests { until } if *until <= Instant::now() => self.consume().await?,
            Source::Requests { .. } => match self.request(self.position + 1).await? {
                Some(logged) => batch.push(logged),
                None => sleep(POLL).await,
            },
        }
        batch.retain(|&Logged { cursor, .. }| {
            self.is_seeking &= cursor.received <= self.cursor.received;
            // A server that is behind starts from its own end.
            let is_new = cursor.position > self.position && !self.is_seeking;
            self.position = self.position.max(cursor.position);
            self.cursor = if is_new { cursor } else { self.cursor };
            is_new
        });
        Ok(batch)
    }

    /// Where the cursor is no longer at its place, the stream is read from its start for what came later.
    async fn find_cursor(&mut self) -> Fallible<()> {
        let is_there =
            self.request(self.cursor.position).await?.is_some_and(|found| found.cursor == self.cursor);
        (self.position, self.is_seeking) = if is_there { (self.cursor.position, false) } else { (0, true) };
        Ok(())
    }

    async fn consume(&mut self) -> Fallible<()> {
        self.find_cursor().await?;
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
