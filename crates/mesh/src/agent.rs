//! Mobile agents. An agent migrates as state: every node has the code of every role.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::{Event, Finding, Label, NodeId, Tally, Tier, auction::Bid};

/// An agent on the move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    /// The event that it is about.
    pub event: Event,
    /// The node that sent it out.
    pub origin: NodeId,
    /// The links that it has tried.
    pub hops: u8,
    /// How it finds its way.
    pub route: Route,
    /// What it carries.
    pub payload: Payload,
}

/// How an agent finds its way. A `trail` holds the nodes that it has passed since it first met a dead link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Route {
    /// Over one link.
    Next,
    /// To a known node.
    Peer { to: NodeId, trail: Vec<NodeId> },
    /// To whoever acts for the cluster or region that it is in: the one at `rank` in the succession.
    Office { tier: Tier, rank: u8, trail: Vec<NodeId> },
    /// Along a sink's markings.
    Sink { trail: Vec<NodeId> },
    /// To every node of the cluster that it is in, by replication.
    Cluster,
    /// To every node, by replication.
    Everywhere,
}

/// What an agent carries. A `round` tells the auctions of one event apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Payload {
    /// An explorer on its way out from the middle of a region of interest.
    Explore,
    /// An explorer on its way back, with what it and its children found.
    Findings(Vec<Finding>),
    /// Votes on their way up. A `copy` may also have arrived by another way.
    Vote { tally: Tally, copy: bool },
    /// The winner on its way down to `tier`, and whether to learn it.
    Outcome { tier: Tier, label: Label, learn: bool },
    /// The true label of the event.
    Lesson(Label),
    /// A sink that marks the way to itself.
    Subscribe,
    /// The digests of a region of interest.
    Data(Vec<Finding>),
    /// A request for an auction.
    Alarm { round: u8 },
    /// A call for bids.
    Call { round: u8 },
    /// An answer to the call.
    Bid { round: u8, bid: Bid },
    /// No bid, or no ballot from a winner.
    Refuse { round: u8, reason: Refusal },
    /// The bid has won.
    Accept { round: u8 },
    /// The bid has lost, or came late.
    Reject,
    /// A winner's opinion.
    Ballot { round: u8, tally: Tally },
}

/// Why a node takes no part in an auction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    /// Its battery is down to the reserve.
    Spent,
    /// It was not stimulated, or is done with the event.
    Idle,
    /// It has bid in a later round already.
    Busy,
    /// It has no opinion.
    Untaught,
}

/// The kinds of mobile agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[allow(missing_docs)]
pub enum Role {
    Explorer,
    Voter,
    Notification,
    Distributor,
    Auctioneer,
    Bidder,
}

impl Role {
    /// Every role, in the order of their numbers.
    pub const ALL: [Self; 6] =
        [Self::Explorer, Self::Voter, Self::Notification, Self::Distributor, Self::Auctioneer, Self::Bidder];

    /// In lower case.
    pub fn name(self) -> &'static str {
        ["explorer", "voter", "notification", "distributor", "auctioneer", "bidder"][self as usize]
    }
}

impl Agent {
    pub(crate) fn new(event: Event, origin: NodeId, route: Route, payload: Payload) -> Self {
        Self { event, origin, hops: 0, route, payload }
    }

    /// A number that is the same for all copies of an agent, wherever they have been.
    pub(crate) fn identity(&self) -> u64 {
        let goal = if let Route::Peer { to, .. } = self.route { Some(to) } else { None };
        let mut hasher = DefaultHasher::new();
        // A vote or an outcome is the same, whichever office sent it on.
        let origin =
            (!matches!(self.payload.role(), Role::Voter | Role::Notification)).then_some(self.origin);
        (origin, goal, postcard::to_allocvec(&self.payload).ok()).hash(&mut hasher);
        hasher.finish()
    }
}

impl Route {
    pub(crate) fn trail(&mut self) -> Option<&mut Vec<NodeId>> {
        match self {
            Self::Peer { trail, .. } | Self::Office { trail, .. } | Self::Sink { trail } => Some(trail),
            Self::Next | Self::Cluster | Self::Everywhere => None,
        }
    }

    pub(crate) fn peer(to: NodeId) -> Self {
        Self::Peer { to, trail: Vec::new() }
    }

    pub(crate) fn office(tier: Tier) -> Self {
        Self::Office { tier, rank: 0, trail: Vec::new() }
    }
}

impl Payload {
    /// The kind of agent that carries it.
    pub fn role(&self) -> Role {
        match self {
            Self::Explore | Self::Findings(_) => Role::Explorer,
            Self::Vote { .. } => Role::Voter,
            Self::Outcome { .. } | Self::Lesson(_) => Role::Notification,
            Self::Subscribe | Self::Data(_) => Role::Distributor,
            Self::Call { .. } | Self::Accept { .. } | Self::Reject => Role::Auctioneer,
            Self::Alarm { .. } | Self::Bid { .. } | Self::Refuse { .. } | Self::Ballot { .. } => Role::Bidder,
        }
    }
}
