//! Appends a replay to a site's log, through a sliding window.
//!
//! Several chunks are on their way at once, so that a far server is no slower than a near one. Each names its place,
//! and the site takes only the next. After a failure all that are unconfirmed are sent again, as they were.

use std::collections::VecDeque;

use async_nats::jetstream::{Context, message::PublishMessage};
use futures_util::{FutureExt, future::LocalBoxFuture};

use super::{cluster::Cluster, connect::Fallible, consumer::TOPIC_END, input::subject};
use crate::{
    Access, Error, Result, SiteName,
    replay::{Chunk, Replay},
    runtime,
    site::Place,
};

const WINDOW: usize = 16;
const MOST_FAILURES: u32 = 12;

/// Sends `replay` to the site `name`, and tells `progress` the share that is stored.
pub fn replay(
    replay: &mut Replay,
    access: &Access,
    replicas: Option<usize>,
    name: &SiteName,
    progress: &mut dyn FnMut(f64),
) -> Result<()> {
    runtime::block_on(async {
        let Cluster { context, .. } = Cluster::join(access, replicas).await?;
        let unconfirmed = VecDeque::new();
        let mut sender = Sender { context, name, id: fastrand::u32(..), unconfirmed, last: 0, failures: 0 };
        while let Err(cause) = sender.send(replay, progress).await {
            if sender.failures == MOST_FAILURES {
                return Err(Error::NatsReplay(cause));
            }
            tokio::time::sleep(runtime::back_off(sender.failures.min(4))).await;
            sender.failures += 1;
        }
        Ok(())
    })
}

struct Sender<'a> {
    context: Context,
    name: &'a SiteName,
    id: u32,
    unconfirmed: VecDeque<Chunk>,
    /// Where the stream has the last confirmed chunk, and the failures since.
    last: u64,
    failures: u32,
}

/// Resolves to a chunk's place in the stream.
type Answer = LocalBoxFuture<'static, Fallible<u64>>;

impl Sender<'_> {
    async fn send(&mut self, replay: &mut Replay, progress: &mut dyn FnMut(f64)) -> Fallible<()> {
        let mut answers = VecDeque::new();
        for chunk in &self.unconfirmed {
            answers.push_back(self.post(chunk).await?);
        }
        loop {
            let has_room = answers.len() < WINDOW;
            tokio::select! {
                Some(chunk) = replay.next(), if has_room => {
                    let answer = self.post(&chunk).await;
                    self.unconfirmed.push_back(chunk);
                    answers.push_back(answer?);
                }
                Some(place) = async { Some(answers.front_mut()?.await) } => {
                    answers.pop_front();
                    self.confirm(place?, replay)?;
                    let stored = self.unconfirmed.front().map_or(replay.position(), |next| next.span.start);
                    progress(stored as f64 / replay.end() as f64);
                }
                else => return Ok(()),
            }
        }
    }

    async fn post(&self, Chunk { topic, payload, span }: &Chunk) -> Fallible<Answer> {
        let place = Place { replay: self.id, span: span.clone() }.add_to("");
        let message = PublishMessage::build().payload(payload.clone().into()).header(TOPIC_END, place);
        let answer =
            self.context.send_publish(subject(self.name, &format!("sensemble/{topic}")), message).await?;
        Ok(async { Ok(answer.await?.sequence) }.boxed_local())
    }

    /// Takes the first chunk as stored at `place`.
    fn confirm(&mut self, place: u64, replay: &mut Replay) -> Fallible<()> {
        // It has overtaken the one before by way of another server, or a power cut has taken the stream's end.
        if std::mem::replace(&mut self.last, place) >= place {
            self.id = fastrand::u32(..);
            self.unconfirmed.clear();
            replay.seek(0);
            return Err("the stream's order was upset".into());
        }
        self.unconfirmed.pop_front();
        self.failures = 0;
        Ok(())
    }
}
