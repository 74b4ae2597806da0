//! The bytes on a link: a version, then a [`Frame`] in the postcard format.

use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::{Agent, Cargo, Finding, NodeId, Route, Tally, Tier};

/// The first byte of every datagram.
pub const VERSION: u8 = 1;
/// The longest datagram.
pub const MAX_BYTES: usize = 65_000;
/// The most labels in a tally.
pub const MAX_LABELS: usize = 64;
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
    let cargo = match &agent.cargo {
        Cargo::Findings(findings) | Cargo::Data(findings) => known(findings),
        Cargo::Vote { tally, .. } | Cargo::Ballot { tally, .. } => counted(tally),
        Cargo::Bid { bid, .. } => bid.strength > 0.0 && bid.strength.is_finite(),
        _ => true,
    };
    // Only labels come from the interface, which has no cell and cannot be routed to.
    let from_above = matches!(agent.cargo, Cargo::Lesson(_) | Cargo::Outcome { .. });
    route && cargo && (agent.origin < nodes || from_above && agent.origin == nodes)
}

/// A number from 0 to 1 in two bytes.
pub(crate) mod share {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn pack(share: f32) -> [u8; 2] {
        ((share * f32::from(u16::MAX)).round() as u16).to_le_bytes()
    }

    pub fn unpack(bytes: [u8; 2]) -> f32 {
        f32::from(u16::from_le_bytes(bytes)) / f32::from(u16::MAX)
    }

    pub fn serialize<S: Serializer>(share: &f32, to: S) -> Result<S::Ok, S::Error> {
        pack(*share).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<f32, D::Error> {
        Deserialize::deserialize(from).map(unpack)
    }
}

/// The highest score, then each label's step from the one before and its share of that score.
pub(crate) mod scores {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::share;
    use crate::Label;

    pub fn serialize<S: Serializer>(scores: &[(Label, f32)], to: S) -> Result<S::Ok, S::Error> {
        let top = scores.iter().map(|score| score.1).fold(0.0, f32::max);
        let mut last = 0;
        let step = |&(label, score): &(Label, f32)| {
            (label.wrapping_sub(std::mem::replace(&mut last, label)), share::pack(score / top))
        };
        (top, scores.iter().map(step).collect::<Vec<_>>()).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<(Label, f32)>, D::Error> {
        let (top, steps): (f32, Vec<(Label, [u8; 2])>) = Deserialize::deserialize(from)?;
        let mut label: Label = 0;
        let score = |(step, packed)| {
            label = label.wrapping_add(step);
            (label, top * share::unpack(packed))
        };
        Ok(steps.into_iter().map(score).collect())
    }
}
