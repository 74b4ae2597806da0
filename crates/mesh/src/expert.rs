//! What a node knows, which the protocols never look into.

use serde::{Deserialize, Serialize};

use crate::{Ballot, Label, NodeId, Tally};

/// The model on one node.
pub trait Expert {
    /// What the node extracts from its own signal. It never leaves the node.
    type Features;

    /// The few bytes of `own` that explorers carry to the nodes around.
    fn digest(&self, own: &Self::Features) -> Vec<u8>;

    /// Learns that an event had `label`. `around` is in the order of nodes, and lacks those that did not answer.
    fn learn(&mut self, own: &Self::Features, around: &[Finding], label: Label);

    /// Its opinion of an event, if it has one.
    fn judge(&self, own: &Self::Features, around: &[Finding]) -> Option<Ballot>;

    /// What the summed ballots mean. By default the highest score wins, with its share as the confidence.
    fn conclude(tally: &Tally) -> Option<Verdict> {
        let (label, confidence) = tally.leader()?;
        Some(Verdict { label, confidence, novel: tally.novelty > 0.5 })
    }
}

/// What a node's sensor made of one event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample<F> {
    /// The stimulus, in units of the node's trigger: from 1 up it wakes the node.
    pub strength: f32,
    /// What the [`Expert`] works on.
    pub features: F,
}

impl<F> Sample<F> {
    /// Whether it is strong enough to wake the node.
    pub fn stimulates(&self) -> bool {
        self.strength >= 1.0
    }
}

/// What an explorer found on one node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Where.
    pub node: NodeId,
    /// Whether the event woke that node too.
    pub stimulated: bool,
    /// That node's [`Expert::digest`].
    #[serde(with = "serde_bytes")]
    pub digest: Vec<u8>,
}

/// What the network makes of an event.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The best match.
    pub label: Label,
    /// From 0 to 1.
    pub confidence: f32,
    /// Whether even the best match is a poor one.
    pub novel: bool,
}
