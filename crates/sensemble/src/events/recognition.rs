//! The account of one event, in the user's terms.

use sensemble_mesh::{Expert, Label, NodeId, Run, Tally, Verdict, Vote};
use serde::Serialize;

use super::{Member, Network};

/// What the network made of one event.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recognition {
    /// The recording's name, with `#1`, `#2` and so on if several events were found in it.
    pub event: String,
    /// The best match.
    pub label: String,
    /// From 0 to 1.
    pub confidence: f32,
    /// Whether even the best match is a poor one.
    pub novel: bool,
    /// The nodes whose votes were counted.
    pub voters: usize,
    /// The encoded bytes of all messages, counted on each link.
    pub bytes: u64,
    /// If it was found by searching, the seconds from the recording's start to its window's start and end.
    pub window: Option<[f64; 2]>,
    /// When the recording starts, in microseconds since 1970, if that is known.
    pub origin: Option<i64>,
    /// Whether the voters learned it as a new example.
    pub fed_back: bool,
    /// Each opinion that a node formed.
    pub votes: Vec<NodeVote>,
    /// The nodes that had no data.
    pub absent: Vec<NodeId>,
    /// The nodes that woke while their neighbours were quiet, as a failing sensor does.
    pub lone: Vec<NodeId>,
}

/// One node's opinion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct NodeVote {
    /// Its place among the network's members.
    pub node: NodeId,
    /// Its best label's place among the network's labels.
    pub label: Label,
    /// That label's probability among the known ones.
    pub confidence: f32,
    /// Whether it is in the decision.
    pub counted: bool,
}

impl Network {
    /// What a run of its mesh made of the event `name`, for which the `absent` nodes had no data.
    pub fn recognition(&self, name: &str, run: &Run, absent: Vec<NodeId>) -> Recognition {
        // Nodes elsewhere can send any number for a label.
        let is_known = |label: Label| (label as usize) < self.labels.len();
        let decision = run.decision.as_ref().filter(|decision| is_known(decision.verdict.label));
        let label = self.members[0].labels.first().copied().unwrap_or(0);
        let guess = Verdict { label, confidence: 0.0, novel: true };
        let Verdict { label, confidence, novel } = decision.map_or(guess, |decision| decision.verdict);
        let vote = |vote: &Vote| NodeVote {
            node: vote.node,
            label: vote.label,
            confidence: Member::conclude(&Tally { novelty: 0.0, ..vote.ballot.clone() })
                .map_or(0.0, |verdict| verdict.confidence),
            counted: vote.counted,
        };
        Recognition {
            event: name.into(),
            label: self.labels[label as usize].clone(),
            confidence,
            novel,
            voters: decision.map_or(0, |decision| decision.tally.voters.len()),
            bytes: run.bytes,
            window: None,
            origin: None,
            fed_back: false,
            votes: run.votes.iter().filter(|vote| is_known(vote.label)).map(vote).collect(),
            absent,
            lone: run.lone.clone(),
        }
    }
}
