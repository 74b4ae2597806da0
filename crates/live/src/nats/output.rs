//! Fenced writes of a site's steps to the output stream: each once, in order, and only by the lease's holder.
//!
//! Every write names the message that it must follow, and the server refuses it otherwise. A new holder first
//! writes an empty message, after which nothing that an earlier holder sends can be stored.

use async_nats::jetstream::{Context, message::PublishMessage, stream::LastRawMessageErrorKind};
use sensemble::Time;
use serde_json::json;
use tokio::task::JoinHandle;

use super::{append_after, cluster::Cluster, connect::Fallible};
use crate::{SiteName, Step, replay::json};

/// The latest line so far.
const UNTIL: &str = "Sensemble-Until";
const WORKER: &str = "Sensemble-Worker";
const PART_RECORDS: usize = 100;

/// A step's time in microseconds, and a line's number within the step.
type Line = (Time, usize);

pub struct Output {
    context: Context,
    subject: String,
    worker: String,
    message_bytes: usize,
    /// The place of the subject's last message, and the write that is on its way to follow that.
    last: u64,
    writing: Option<JoinHandle<Fallible<u64>>>,
    until: Line,
    /// Steps that wait to be written, a line of JSON each.
    lines: String,
    /// Messages to write before those, each with its last line.
    full: Vec<(String, Line)>,
}

impl Output {
    /// Finds the end of the site's output. This must come before the lease is taken, and [`Self::claim`] after:
    /// a worker that is suspended in between then cannot shut out its successor.
    pub async fn find(cluster: &Cluster, site: &SiteName, worker: &str) -> Fallible<Self> {
        let subject = format!("sensemble.out.{site}");
        let (last, until) = match cluster.output.get_last_raw_message_by_subject(&subject).await {
            Ok(last) => (last.sequence, last.headers.get(UNTIL).map(|until| until.to_string())),
            Err(cause) if cause.kind() == LastRawMessageErrorKind::NoMessageFound => (0, None),
            Err(cause) => return Err(cause.into()),
        };
        Ok(Self {
            context: cluster.context.clone(),
            subject,
            worker: worker.into(),
            message_bytes: cluster.message_bytes,
            last,
            writing: None,
            until: until.and_then(|until| serde_json::from_str(&until).ok()).unwrap_or((Time::MIN, 0)),
            lines: String::new(),
            full: Vec::new(),
        })
    }

    /// Shuts out earlier holders.
    pub async fn claim(&mut self) -> Fallible<()> {
        self.full.push((String::new(), self.until));
        self.write().await?;
        self.settle().await
    }

    /// Adds `step`, as far as no earlier holder has written it. Says whether it is time to write.
    pub fn add(&mut self, step: &Step) -> bool {
        if step.time < self.until.0 {
            return false;
        }
        let whole = json(step);
        let lines = if whole.len() > self.message_bytes { parts(step) } else { vec![whole] };
        let written = self.until;
        for (number, line) in lines.iter().enumerate().filter(|line| (step.time, line.0) > written) {
            if self.lines.len() + line.len() > self.message_bytes {
                self.close();
            }
            self.lines.extend([line, "\n"]);
            self.until = (step.time, number);
        }
        !self.full.is_empty()
    }

    /// Makes a message of the lines that wait, and says whether there is any to write.
    pub fn close(&mut self) -> bool {
        if !self.lines.is_empty() {
            self.full.push((std::mem::take(&mut self.lines), self.until));
        }
        !self.full.is_empty()
    }

    /// Sends the messages that are made. The site goes on while the server stores the last of them.
    pub async fn write(&mut self) -> Fallible<()> {
        for (lines, until) in std::mem::take(&mut self.full) {
            let message = PublishMessage::build().payload(lines.into());
            let message = message.header(UNTIL, json(&until)).header(WORKER, self.worker.as_str());
            self.settle().await?;
            let write = append_after(self.context.clone(), self.subject.clone(), self.last, message);
            self.writing = Some(tokio::spawn(write));
        }
        Ok(())
    }

    /// Waits until all that was sent is stored.
    pub async fn settle(&mut self) -> Fallible<()> {
        if let Some(writing) = self.writing.take() {
            self.last = writing.await??;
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
