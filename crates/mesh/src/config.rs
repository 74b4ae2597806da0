//! The settings that all nodes of a mesh share.

use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::{Millis, NodeId, auction::Rules};

/// How often a frame is sent to a neighbour that says nothing, before the link is taken for dead.
pub(crate) const SENDINGS: u8 = 5;
/// How often a node votes, or asks for an auction, before it gives up on hearing the outcome.
pub(crate) const ROUNDS: u8 = 3;

/// How a mesh works.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Who judges an event.
    pub method: Method,
    /// What a vote weighs in an election.
    pub weighting: Weighting,
    /// The terms of an auction.
    pub auction: Rules,
    /// The region of interest reaches this many cells each way. At 0 a node neither asks nor doubts.
    pub radius: u8,
    /// The confidence from which voters learn the winner as a new example. With none they never do.
    pub feedback: Option<f32>,
    /// Where stimulated nodes send the digests of their region of interest, if anywhere.
    pub deliver: Option<Delivery>,
    /// The share of its battery under which a node only relays.
    pub reserve: f32,
    /// The longest that a sound link takes, in milliseconds. Every timeout is a multiple of it.
    pub hop: Millis,
    /// Limits that hold whatever arrives.
    pub quotas: Quotas,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            method: Method::Election,
            weighting: Weighting::Plain,
            auction: Rules::default(),
            radius: 1,
            feedback: None,
            deliver: None,
            reserve: 0.2,
            hop: 10,
            quotas: Quotas::default(),
        }
    }
}

/// The two ways to decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Every stimulated node votes.
    Election,
    /// Each cluster auctions the task to a few of its nodes.
    Auction,
}

/// What a vote weighs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weighting {
    /// What its ballot asks for.
    Plain,
    /// That times the strength of the stimulus.
    Stimulus,
}

/// The ways of a distributor agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Delivery {
    /// To one known node.
    Peer(NodeId),
    /// To every node.
    Broadcast,
    /// Along the markings that this node lays, which the senders need not know.
    Sink(NodeId),
}

/// What a node will carry and hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Quotas {
    /// The links that one agent may cross.
    pub hops: u8,
    /// The agents on one node, resident or leaving.
    pub agents: usize,
    /// The tuples on one node.
    pub tuples: usize,
}

impl Default for Quotas {
    fn default() -> Self {
        Self { hops: 250, agents: 1024, tuples: 4096 }
    }
}

/// A setting is out of its range.
#[derive(Debug, Error, PartialEq)]
#[error("{name} must be from {low} to {high}, not {value}")]
pub struct ConfigError {
    name: &'static str,
    low: f64,
    high: f64,
    value: f64,
}

impl ConfigError {
    /// Fails unless the setting `name` is from `low` to `high`.
    pub fn check(name: &'static str, value: f64, low: f64, high: f64) -> Result<(), Self> {
        if (low..=high).contains(&value) { Ok(()) } else { Err(Self { name, low, high, value }) }
    }
}

impl Config {
    /// Checks settings that came from a user, for a mesh of `nodes`.
    pub fn check(&self, nodes: usize) -> Result<(), ConfigError> {
        let check = ConfigError::check;
        check("radius", self.radius.into(), 0.0, 4.0)?;
        check("feedback", self.feedback.unwrap_or(1.0).into(), 0.0, 1.0)?;
        check("reserve", self.reserve.into(), 0.0, 1.0)?;
        check("hop", self.hop as f64, 1.0, 60_000.0)?;
        check("auction.window", self.auction.window as f64, 1.0, 3_600_000.0)?;
        check("auction.winners", self.auction.winners as f64, 1.0, 1000.0)?;
        check("auction.reinforcements", self.auction.reinforcements as f64, 0.0, 1000.0)?;
        check("auction.accuracy_exponent", self.auction.accuracy_exponent.into(), 0.0, 20.0)?;
        check("auction.strength_exponent", self.auction.strength_exponent.into(), 0.0, 20.0)?;
        match self.deliver {
            Some(Delivery::Peer(node) | Delivery::Sink(node)) => {
                check("the node to deliver to", node.into(), 0.0, nodes as f64 - 1.0)
            }
            _ => Ok(()),
        }
    }

    /// The same settings for links that take up to `hop`, with the auction's window in proportion.
    pub fn paced(mut self, hop: Millis) -> Self {
        self.auction.window = self.auction.window.saturating_mul(hop) / self.hop.max(1);
        Self { hop, ..self }
    }

    /// The wait for an acknowledgement on a sound link.
    pub(crate) fn resend(&self) -> Millis {
        2 * self.hop + self.hop.div_ceil(2)
    }

    /// The time that an agent takes to find a link dead.
    pub(crate) fn crossing(&self) -> Millis {
        self.resend() * Millis::from(SENDINGS)
    }

    /// The wait after a stimulus, for the neighbours to have sensed it too.
    pub(crate) fn settle(&self) -> Millis {
        4 * self.hop
    }

    /// The time for which an election agent gathers votes.
    pub(crate) fn window(&self) -> Millis {
        30 * self.hop
    }

    /// The wait for an outcome, after which an agent on the way is taken for dead.
    pub(crate) fn patience(&self) -> Millis {
        10 * self.window() + self.auction.window
    }

    /// The time for which a node remembers an event.
    pub fn lifetime(&self) -> Millis {
        (Millis::from(ROUNDS) + 2) * self.patience()
    }
}
