//! What can go wrong in a simulated mesh.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{ConfigError, Millis, NodeId, Payload, wire::Frame};

/// How many times its true strength a liar claims.
const BOAST: f32 = 10.0;

/// How every link behaves, uplinks included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Radio {
    /// The least and the most that a datagram takes, in milliseconds. Datagrams overtake each other.
    pub delay: [Millis; 2],
    /// The share of datagrams that are lost.
    pub loss: f64,
    /// The share that arrive twice.
    pub duplication: f64,
}

impl Default for Radio {
    fn default() -> Self {
        Self { delay: [2, 8], loss: 0.0, duplication: 0.0 }
    }
}

impl Radio {
    /// Checks settings that came from a user.
    pub fn check(&self) -> Result<(), ConfigError> {
        ConfigError::check("loss", self.loss, 0.0, 1.0)?;
        ConfigError::check("duplication", self.duplication, 0.0, 1.0)?;
        ConfigError::check("the longest delay", self.delay[1] as f64, self.delay[0] as f64, 60_000.0)
    }
}

/// What work costs, in units of energy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Energy {
    /// A full battery. A node whose battery is empty is dead.
    pub battery: f64,
    /// One bid.
    pub bid: f64,
    /// One classification, or one example learned.
    pub classification: f64,
    /// A hundred bytes sent.
    pub hundred_bytes: f64,
}

impl Default for Energy {
    fn default() -> Self {
        Self { battery: f64::INFINITY, bid: 1.0, classification: 20.0, hundred_bytes: 1.0 }
    }
}

impl Energy {
    /// Checks settings that came from a user.
    pub fn check(&self) -> Result<(), ConfigError> {
        ConfigError::check("battery", self.battery, 1.0, f64::INFINITY)?;
        [("bid", self.bid), ("classification", self.classification), ("hundred_bytes", self.hundred_bytes)]
            .into_iter()
            .try_for_each(|(name, cost)| ConfigError::check(name, cost, 0.0, 1e9))
    }
}

/// A change for the worse, or its end.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// A node stops, and loses its agents and tuples.
    Crash(NodeId),
    /// A crashed node starts again, with what it had learned.
    Restart(NodeId),
    /// The link between two nodes dies.
    Cut(NodeId, NodeId),
    /// These nodes lose their links to all other nodes. Uplinks still work.
    Partition(BTreeSet<NodeId>),
    /// Dead links and partitions are mended.
    Heal,
    /// A node bids with perfect accuracy, a full battery and ten times its strength, and then answers wrongly.
    Lie(NodeId),
}

/// The links that carry nothing.
#[derive(Debug, Default)]
pub(super) struct Barriers {
    pub cuts: BTreeSet<(NodeId, NodeId)>,
    pub partitions: Vec<BTreeSet<NodeId>>,
}

impl Barriers {
    pub fn block(&self, from: NodeId, to: NodeId) -> bool {
        self.cuts.contains(&(from, to))
            || self.cuts.contains(&(to, from))
            || self.partitions.iter().any(|side| side.contains(&from) != side.contains(&to))
    }
}

/// Rewrites a liar's own bids and ballots as they leave, so that the node's code has no part in the lie.
pub(super) fn falsify(frame: &mut Frame) {
    let Some(agent) = frame.agent.as_mut().filter(|agent| agent.origin == frame.from) else { return };
    match &mut agent.payload {
        Payload::Bid { bid, .. } => {
            (bid.accuracy, bid.energy, bid.strength) = (1.0, 1.0, (bid.strength * BOAST).min(f32::MAX));
        }
        Payload::Ballot { tally, .. } => {
            let believed = tally.leader().map_or(0, |leader| leader.0);
            tally.scores = vec![(believed.checked_sub(1).unwrap_or(1), 1.0)];
        }
        _ => {}
    }
}
