//! A state file's bytes in JetStream. They count only once the lease names them.

use serde::{Deserialize, Serialize};

use super::{Fallible, connect::Cluster};
use crate::SiteName;

/// Well within a server's default limit of a megabyte, even as base64 in an answer.
const PIECE_BYTES: usize = 512 << 10;

/// The pieces' places in their stream.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pieces(Vec<u64>);

fn subject(site: &SiteName) -> String {
    format!("sensemble.state.{site}")
}

impl Pieces {
    pub async fn store(cluster: &Cluster, site: &SiteName, bytes: &[u8]) -> Fallible<Self> {
        let mut places = Vec::new();
        for piece in bytes.chunks(PIECE_BYTES) {
            places.push(cluster.context.publish(subject(site), piece.to_vec().into()).await?.await?.sequence);
        }
        Ok(Self(places))
    }

    /// The bytes, or `None` if there is no checkpoint yet.
    pub async fn fetch(&self, cluster: &Cluster) -> Fallible<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        for &place in &self.0 {
            bytes.extend_from_slice(&cluster.states.get_raw_message(place).await?.payload);
        }
        Ok((!self.0.is_empty()).then_some(bytes))
    }

    /// Drops the site's earlier pieces, and any that a killed worker left.
    pub async fn drop_earlier(&self, cluster: &Cluster, site: &SiteName) -> Fallible<()> {
        // A server takes a purge up to 1 for a purge with no limit.
        if let Some(&first @ 2..) = self.0.first() {
            cluster.states.purge().filter(subject(site)).sequence(first).await?;
        }
        Ok(())
    }
}
