//! The account of one simulated event.

use crate::{Agent, Decision, Finding, Label, Millis, NodeId, Note, Role, Tally, Tier};

/// What happened, from an event's start until the last trace of it had gone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// The last decision, timed from the stimulus. There is none if nobody voted.
    pub decision: Option<Decision>,
    /// The opinion of each node that formed one.
    pub votes: Vec<Vote>,
    /// The nodes that learned, and what.
    pub learned: Vec<(NodeId, Label)>,
    /// The nodes that took their sensor to be failing.
    pub lone: Vec<NodeId>,
    /// The nodes that stood in for a head.
    pub replacements: Vec<(NodeId, Tier)>,
    /// The bidders that an auctioneer barred.
    pub barred: Vec<NodeId>,
    /// What distributors brought: to which node, from which, and the digests.
    pub deliveries: Vec<(NodeId, NodeId, Vec<Finding>)>,
    /// The agents and tuples that quotas stopped.
    pub over_quota: usize,
    /// The time from the start to the stimulus, in which a label or a sink's markings spread.
    pub lead: Millis,
    /// The time until the last agent and tuple had gone.
    pub lasted: Millis,
    /// Datagrams sent, counted on each link, with repeats and acknowledgements.
    pub messages: u64,
    /// Their encoded bytes.
    pub bytes: u64,
    /// The part of those bytes that each [`Role`] took. The rest are acknowledgements.
    pub bytes_by_role: [u64; Role::ALL.len()],
    /// Every agent's every crossing, if the simulator is tracing.
    pub hops: Vec<Hop>,
    /// If it is tracing, the nodes that were dead, and from when.
    pub dead: Vec<(NodeId, Millis)>,
    /// If it is tracing, the links that were dead at the end.
    pub cuts: Vec<(NodeId, NodeId)>,
}

/// One node's opinion.
#[derive(Clone, Debug, PartialEq)]
pub struct Vote {
    /// Whose.
    pub node: NodeId,
    /// When it was formed, from the stimulus.
    pub at: Millis,
    /// Its best label.
    pub label: Label,
    /// That label's share of its scores.
    pub share: f32,
    /// The whole of its ballot.
    pub ballot: Tally,
    /// Whether it is in the decision.
    pub counted: bool,
}

/// An agent on a link.
#[derive(Clone, Debug, PartialEq)]
pub struct Hop {
    /// When it was sent, from the start of the run.
    pub sent: Millis,
    /// When it arrived, or would have.
    pub due: Millis,
    /// The sender.
    pub from: NodeId,
    /// The receiver.
    pub to: NodeId,
    /// Whether the link or the receiver failed it.
    pub lost: bool,
    /// The agent.
    pub agent: Agent,
}

impl Run {
    /// The label that was decided.
    pub fn label(&self) -> Option<Label> {
        self.decision.as_ref().map(|decision| decision.verdict.label)
    }

    /// Enters what `node` did, `at` this time from the stimulus.
    pub fn enter(&mut self, at: Millis, node: NodeId, note: Note) {
        match note {
            Note::Judged(Some(tally)) => {
                let (label, share) = tally.leader().unwrap_or_default();
                self.votes.push(Vote { node, at, label, share, ballot: tally, counted: false });
            }
            Note::Lone => self.lone.push(node),
            Note::Learned(label) => self.learned.push((node, label)),
            Note::Replaced(tier) => self.replacements.push((node, tier)),
            Note::Barred(bidder) => self.barred.push(bidder),
            Note::Delivered(from, findings) => self.deliveries.push((node, from, findings)),
            Note::OverQuota => self.over_quota += 1,
            Note::Judged(None) | Note::Bid => {}
        }
    }

    /// The account of an event that nobody decided in this run, and that was played `again`.
    pub fn followed_by(self, again: Self) -> Self {
        Self { bytes: self.bytes.saturating_add(again.bytes), lone: self.lone, ..again }
    }

    /// Marks the votes that the decision counted.
    pub fn finish(mut self) -> Self {
        let voters = self.decision.as_ref().map_or(&[][..], |decision| &decision.tally.voters);
        self.votes.sort_by_key(|vote| vote.node);
        for vote in &mut self.votes {
            vote.counted = voters.binary_search(&vote.node).is_ok();
        }
        self.replacements.sort_unstable();
        self.replacements.dedup();
        self
    }
}
