//! A site's state files in JetStream. One counts only once the lease names it.
//!
//! A server acknowledges what it has not yet synced to disk, so a power cut can take the latest checkpoint and leave
//! the lease that names it. An earlier one is therefore kept until a later one must be on disk.

use async_nats::jetstream::{
    consumer::{AckPolicy, pull},
    response::Response,
    stream::RawMessageErrorKind,
};
use futures_util::StreamExt;
use sensemble::{
    Pipeline, Time,
    io::state::{self, Problem},
};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::json;

use super::{
    cluster::Cluster,
    connect::{Fallible, TIMEOUT},
    consumer::Cursor,
};
use crate::{SiteName, runtime};

/// By default a server syncs every two minutes.
const SYNCED: Time = 180_000_000;

/// Oldest first. A site that has none is at its beginning.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Checkpoints(Vec<Checkpoint>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Checkpoint {
    /// The places of its pieces in their stream. The beginning has none.
    pieces: Vec<u64>,
    /// The last message that it has learned.
    mark: Cursor,
    stored: Time,
}

fn subject(site: &SiteName) -> String {
    format!("sensemble.state.{site}")
}

impl Checkpoints {
    /// Stores `model`, which has learned up to `mark`, as the latest.
    pub async fn add(
        &mut self,
        cluster: &Cluster,
        site: &SiteName,
        model: &Pipeline,
        mark: Cursor,
    ) -> Fallible<()> {
        let (mut bytes, mut pieces) = (Vec::new(), Vec::new());
        state::encode(model, Pipeline::KIND, &mut bytes)?;
        for piece in bytes.chunks(cluster.message_bytes) {
            pieces.push(cluster.context.publish(subject(site), piece.to_vec().into()).await?.await?.sequence);
        }
        self.push(Checkpoint { pieces, mark, stored: runtime::now() });
        Ok(())
    }

    /// Keeps the last one that is on disk, and the next, which will be soonest.
    fn push(&mut self, latest: Checkpoint) {
        if self.0.is_empty() {
            self.0.push(Checkpoint::default());
        }
        let synced = self.0.iter().rposition(|earlier| earlier.stored + SYNCED <= latest.stored);
        self.0.drain(..synced.unwrap_or(0));
        self.0.truncate(2);
        self.0.push(latest);
    }

    /// The latest model that is whole, unless the site is at its beginning. Those that are not whole are forgotten.
    pub async fn load(&mut self, cluster: &Cluster, site: &SiteName) -> Fallible<Option<(Pipeline, Cursor)>> {
        while let Some(latest) = self.0.last().filter(|latest| !latest.pieces.is_empty()) {
            match state::decode(&latest.fetch(cluster).await?[..], Pipeline::KIND) {
                Ok(model) => return Ok(Some((model, latest.mark))),
                Err(Problem::Foreign | Problem::Damaged(_)) => self.go_back(cluster, site).await?,
                Err(problem) => return Err(format!("its checkpoint {problem}").into()),
            }
        }
        Ok(None)
    }

    /// Forgets the latest, if all that it has learned can be learned again.
    async fn go_back(&mut self, cluster: &Cluster, site: &SiteName) -> Fallible<()> {
        let first = cluster.input.get_info().await?.state.first_sequence;
        self.0.pop();
        if self.0.last().is_none_or(|earlier| earlier.mark.position + 1 < first) {
            let fix = format!("Restore SENSEMBLE_STATE, or start afresh with `nats kv del sensemble {site}`");
            return Err(
                format!("JetStream has lost its checkpoint, and the input that made it. {fix}").into()
            );
        }
        log::warn!("JetStream has lost a checkpoint of {site}, so it goes back to an earlier one");
        Ok(())
    }

    /// Deletes the site's earlier pieces that belong to none of these, such as those that a killed worker left.
    ///
    /// It does not purge them: after a restart, nats-server up to 2.9.17 can repeat a purge on the whole stream.
    pub async fn sweep(&self, cluster: &Cluster, site: &SiteName) -> Fallible<()> {
        let Some(&latest) = self.0.last().and_then(|latest| latest.pieces.first()) else { return Ok(()) };
        let config = pull::Config {
            filter_subject: subject(site),
            headers_only: true,
            ack_policy: AckPolicy::None,
            memory_storage: true,
            num_replicas: 1,
            ..Default::default()
        };
        let consumer = cluster.states.create_consumer(config).await?;
        let mut pieces = consumer.fetch().max_messages(10_000).expires(TIMEOUT).messages().await?;
        while let Some(piece) = pieces.next().await {
            let place = piece?.info()?.stream_sequence;
            if place >= latest {
                break;
            } else if !self.0.iter().any(|kept| kept.pieces.contains(&place)) {
                delete(cluster, place).await?;
            }
        }
        Ok(())
    }
}

/// The client's own way has the server overwrite the piece. A crash soon after that leaves it counted for ever.
async fn delete(cluster: &Cluster, place: u64) -> Fallible<()> {
    let subject = format!("STREAM.MSG.DELETE.{}", cluster.states.cached_info().config.name);
    match cluster.context.request(subject, &json!({"seq": place, "no_erase": true})).await? {
        Response::Ok(IgnoredAny) => Ok(()),
        Response::Err { error } => Err(error.into()),
    }
}

impl Checkpoint {
    /// Its bytes, up to the first piece that is missing.
    async fn fetch(&self, cluster: &Cluster) -> Fallible<Vec<u8>> {
        let mut bytes = Vec::new();
        for &place in &self.pieces {
            match cluster.states.get_raw_message(place).await {
                Ok(piece) => bytes.extend_from_slice(&piece.payload),
                Err(cause) if cause.kind() == RawMessageErrorKind::NoMessageFound => break,
                Err(cause) => return Err(cause.into()),
            }
        }
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_of_at_most_three_is_on_disk_and_recent() {
        for interval in [SYNCED / 90, SYNCED / 2, 4 * SYNCED] {
            let mut kept = Checkpoints::default();
            for stored in (0..1000).map(|count| 100 * SYNCED + count * interval) {
                kept.push(Checkpoint { stored, ..Checkpoint::default() });
                let age = stored - kept.0[0].stored;
                assert!(kept.0.len() <= 3 && age >= SYNCED);
                assert!(age <= 2 * SYNCED + interval || stored <= 102 * SYNCED);
            }
        }
    }
}
