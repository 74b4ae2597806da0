//! A site's steps in the output stream: each once, in order, and only from the holder of the lease.
//!
//! Every write names the message that it must follow, and the server refuses it otherwise. A new holder first
//! writes an empty message, after which nothing that an earlier holder sends can be stored.

use async_nats::jetstream::{Context, message::PublishMessage, stream::LastRawMessageErrorKind};
use sensemble::Time;
use serde_json::json;

use super::{Fallible, connect::Cluster};
use crate::{SiteName, Step, replay::json};

/// The latest step so far, in microseconds.
const UNTIL: &str = "Sensemble-Until";
const WORKER: &str = "Sensemble-Worker";
/// Half of a server's default limit.
const MESSAGE_BYTES: usize = 512 << 10;
const PART_RECORDS: usize = 100;

pub struct Output {
    context: Context,
    subject: String,
    worker: String,
    /// The place of the subject's last message.
    last: u64,
    until: Time,
    /// Steps that wait to be written, a line of JSON each.
    lines: String,
    /// Messages to write before those, each with the latest step that is whole by then.
    full: Vec<(String, Time)>,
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
        Ok(Self {
            context,
            subject,
            worker: worker.into(),
            last,
            until,
            lines: String::new(),
            full: Vec::new(),
        })
    }

    /// Adds `step`, unless an earlier tenure has written it. Says whether it is time to write.
    pub fn add(&mut self, step: &Step) -> bool {
        if step.time > self.until {
            let line = json(step);
            for line in if line.len() > MESSAGE_BYTES { parts(step) } else { vec![line] } {
                if self.lines.len() + line.len() > MESSAGE_BYTES && !self.lines.is_empty() {
                    self.full.push((std::mem::take(&mut self.lines), self.until));
                }
                self.lines.extend([&line, "\n"]);
            }
            self.until = step.time;
        }
        !self.full.is_empty()
    }

    pub fn is_written(&self) -> bool {
        self.lines.is_empty()
    }

    /// Writes what waits, or else an empty message.
    pub async fn write(&mut self) -> Fallible<()> {
        let rest = (std::mem::take(&mut self.lines), self.until);
        for (lines, until) in std::mem::take(&mut self.full).into_iter().chain([rest]) {
            let message = PublishMessage::build()
                .payload(lines.into())
                .header(UNTIL, until.to_string())
                .header(WORKER, self.worker.as_str())
                .expected_last_subject_sequence(self.last);
            self.last = self.context.send_publish(self.subject.clone(), message).await?.await?.sequence;
        }
        Ok(())
    }
}

/// A step that is too long for one message, as objects with the same `time` and some of its records each.
fn parts(step: &Step) -> Vec<String> {
    let whole = json!(step);
    let lists =
        whole.as_object().into_iter().flatten().filter_map(|(name, list)| Some((name, list.as_array()?)));
    let parts = lists.flat_map(|(name, list)| {
        list.chunks(PART_RECORDS).map(move |records| json!({"time": step.stamp, name: records}))
    });
    parts.map(|part| part.to_string()).collect()
}
