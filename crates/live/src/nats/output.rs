//! A site's steps in the output stream: each once, in order, and only from the holder of the lease.
//!
//! Every write names the message that it must follow, and the server refuses it otherwise. A new holder first
//! writes an empty message, after which nothing that an earlier holder sends can be stored.

use async_nats::jetstream::{Context, message::PublishMessage, stream::LastRawMessageErrorKind};
use sensemble::Time;

use super::{Fallible, connect::Cluster};
use crate::{SiteName, Step};

/// The latest step so far, in microseconds.
const UNTIL: &str = "Sensemble-Until";
const WORKER: &str = "Sensemble-Worker";
const MESSAGE_BYTES: usize = 256 << 10;

pub struct Output {
    context: Context,
    subject: String,
    worker: String,
    /// The place of the subject's last message.
    last: u64,
    until: Time,
    /// Steps that wait to be written, a line of JSON each.
    lines: Vec<u8>,
}

impl Output {
    /// Finds the end of the site's output. This must come before the lease is taken, and [`Self::write`] after:
    /// a worker that is suspended in between then cannot shut out its successor.
    pub async fn find(cluster: &Cluster, site: &SiteName, worker: &str) -> Fallible<Self> {
        let subject = format!("sensemble.out.{site}");
        let (last, until) = match cluster.output.get_last_raw_message_by_subject(&subject).await {
            Ok(last) => {
                (last.sequence, last.headers.get(UNTIL).and_then(|until| until.as_str().parse().ok()))
            }
            Err(cause) if cause.kind() == LastRawMessageErrorKind::NoMessageFound => (0, None),
            Err(cause) => return Err(cause.into()),
        };
        let (context, until) = (cluster.context.clone(), until.unwrap_or(Time::MIN));
        Ok(Self { context, subject, worker: worker.into(), last, until, lines: Vec::new() })
    }

    /// Adds `step`, unless an earlier tenure has written it. Says whether it is time to write.
    pub fn add(&mut self, step: &Step) -> bool {
        if step.time > self.until {
            self.until = step.time;
            serde_json::to_writer(&mut self.lines, step).expect("every key is a string");
            self.lines.push(b'\n');
        }
        self.lines.len() >= MESSAGE_BYTES
    }

    pub fn is_written(&self) -> bool {
        self.lines.is_empty()
    }

    pub async fn write(&mut self) -> Fallible<()> {
        let message = PublishMessage::build()
            .payload(std::mem::take(&mut self.lines).into())
            .header(UNTIL, self.until.to_string())
            .header(WORKER, self.worker.as_str())
            .expected_last_subject_sequence(self.last);
        self.last = self.context.send_publish(self.subject.clone(), message).await?.await?.sequence;
        Ok(())
    }
}
