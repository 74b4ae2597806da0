//! The bytes on a link: a version, then a [`Frame`] in the postcard format.

use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::{Agent, Finding, NodeId, Payload, Route, Tally, Tier, tally::MAX_LABELS};

/// The first byte of every datagram.
pub const VERSION: u8 = 1;
/// The longest datagram.
pub const MAX_BYTES: usize = 65_000;
/// The longest detour.
pub const MAX_TRAIL: usize = 48;

/// One datagram.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// The end of the link that sent it.
    pub from: NodeId,
    /// Tells a new agent from one that was sent again.
    pub serial: u16,
    /// With none, the frame acknowledges the one that had this serial.
    pub agent: Option<Agent>,
}

/// Why a datagram was refused.
#[derive(Debug, Error, PartialEq)]
#[allow(missing_docs)]
pub enum WireError {
    #[error("the datagram has version {0} of the wire format, and this node speaks version {VERSION}")]
    Version(u8),
    #[error("the datagram has {0} bytes, and the limit is {MAX_BYTES}")]
    TooLong(usize),
    #[error("the datagram is cut short or damaged")]
    Damaged,
    #[error("the datagram names a node that is not in this mesh, or holds a value out of range")]
    OutOfRange,
}

impl Frame {
    /// Its bytes.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(32);
        bytes.push(VERSION);
        postcard::to_extend(self, bytes).expect("a frame has only sequences of known length")
    }

    /// Reads and checks a datagram of a mesh of `nodes` nodes.
    pub fn decode(bytes: &[u8], nodes: NodeId) -> Result<Self, WireError> {
        let frame: Self = match bytes {
            _ if bytes.len() > MAX_BYTES => return Err(WireError::TooLong(bytes.len())),
            [VERSION, rest @ ..] => match postcard::take_from_bytes(rest) {
                Ok((frame, [])) => frame,
                _ => return Err(WireError::Damaged),
            },
            [version, ..] => return Err(WireError::Version(*version)),
            [] => return Err(WireError::Damaged),
        };
        let sound = frame.from <= nodes && frame.agent.as_ref().is_none_or(|agent| in_range(agent, nodes));
        if sound { Ok(frame) } else { Err(WireError::OutOfRange) }
    }
}

fn in_range(agent: &Agent, nodes: NodeId) -> bool {
    let short = |trail: &[NodeId]| trail.len() <= MAX_TRAIL;
    let route = match &agent.route {
        Route::Peer { to, trail } => *to < nodes && short(trail),
        Route::Office { tier, trail, .. } => matches!(tier, Tier::Cluster | Tier::Region) && short(trail),
        Route::Sink { trail } => short(trail),
        Route::Next | Route::Cluster | Route::Everywhere => true,
    };
    let known = |findings: &[Finding]| findings.iter().all(|finding| finding.node < nodes);
    let counted = |tally: &Tally| {
        tally.voters.last().is_some_and(|&last| last < nodes)
            && tally.voters.is_sorted_by(|a, b| a < b)
            && tally.scores.len() <= MAX_LABELS
            && tally.scores.iter().all(|score| score.1 >= 0.0 && score.1.is_finite())
            && tally.novelty.is_finite()
            && tally.log_weight.is_finite()
    };
    let payload = match &agent.payload {
        Payload::Findings(findings) | Payload::Data(findings) => known(findings),
        Payload::Vote { tally, .. } | Payload::Ballot { tally, .. } => counted(tally),
        Payload::Bid { bid, .. } => bid.strength > 0.0 && bid.strength.is_finite(),
        _ => true,
    };
    // Only labels come from the interface, which has no cell and cannot be routed to.
    let from_above = matches!(agent.payload, Payload::Lesson(_) | Payload::Outcome { .. });
    route && payload && (agent.origin < nodes || from_above && agent.origin == nodes)
}
