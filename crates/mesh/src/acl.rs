//! Agents as speech acts, in the string form of FIPA-ACL.

use crate::{Agent, Cargo, Finding, NodeId, Tally, Topology};

/// What a message does, in FIPA's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Performative {
    AcceptProposal,
    Cfp,
    Inform,
    Propose,
    QueryRef,
    Refuse,
    RejectProposal,
    Request,
    Subscribe,
}

impl Performative {
    /// As FIPA writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::AcceptProposal => "accept-proposal",
            Self::Cfp => "cfp",
            Self::Inform => "inform",
            Self::Propose => "propose",
            Self::QueryRef => "query-ref",
            Self::Refuse => "refuse",
            Self::RejectProposal => "reject-proposal",
            Self::Request => "request",
            Self::Subscribe => "subscribe",
        }
    }
}

impl Cargo {
    /// What it does.
    pub fn performative(&self) -> Performative {
        match self {
            Self::Explore => Performative::QueryRef,
            Self::Subscribe => Performative::Subscribe,
            Self::Alarm { .. } => Performative::Request,
            Self::Call { .. } => Performative::Cfp,
            Self::Bid { .. } => Performative::Propose,
            Self::Refuse { .. } => Performative::Refuse,
            Self::Accept { .. } => Performative::AcceptProposal,
            Self::Reject => Performative::RejectProposal,
            Self::Findings(_)
            | Self::Vote { .. }
            | Self::Outcome { .. }
            | Self::Lesson(_)
            | Self::Data(_)
            | Self::Ballot { .. } => Performative::Inform,
        }
    }

    fn content(&self) -> String {
        let nodes =
            |findings: &[Finding]| findings.iter().map(|at| format!(" n{}", at.node)).collect::<String>();
        let votes = |tally: &Tally| {
            let (label, share) = tally.leader().unwrap_or_default();
            format!(":voters {} :label {label} :share {share:.4}", tally.voters.len())
        };
        match self {
            Self::Explore => "(digest)".into(),
            Self::Findings(findings) | Self::Data(findings) => format!("(digests (set{}))", nodes(findings)),
            Self::Vote { tally, copy } => format!("(vote {} :copy {copy})", votes(tally)),
            Self::Outcome { label, learn, .. } => format!("(elected :label {label} :learn {learn})"),
            Self::Lesson(label) => format!("(taught :label {label})"),
            Self::Subscribe => "(digests)".into(),
            Self::Alarm { round } => format!("(auction :round {round})"),
            Self::Call { round } | Self::Accept { round } => format!("(classify :round {round})"),
            Self::Bid { bid, .. } => {
                format!(
                    "(bid :accuracy {:.4} :energy {:.4} :strength {:.4})",
                    bid.accuracy, bid.energy, bid.strength
                )
            }
            Self::Refuse { reason, .. } => format!("({reason:?})").to_lowercase(),
            Self::Reject => "(classify)".into(),
            Self::Ballot { tally, .. } => format!("(ballot {})", votes(tally)),
        }
    }
}

impl Agent {
    /// Its crossing of the link `from` one node `to` another, as one line of FIPA-ACL.
    pub fn to_acl(&self, from: NodeId, to: NodeId, topology: &Topology) -> String {
        let name = |node| if node == topology.interface() { "interface".into() } else { format!("n{node}") };
        let protocol = match self.cargo {
            Cargo::Call { .. }
            | Cargo::Bid { .. }
            | Cargo::Refuse { .. }
            | Cargo::Accept { .. }
            | Cargo::Reject
            | Cargo::Ballot { .. } => " :protocol fipa-contract-net",
            _ => "",
        };
        format!(
            "({} :sender (agent-identifier :name {}) :receiver (set (agent-identifier :name {})) :content \"{}\" \
             :ontology sensemble{protocol} :conversation-id event-{} :X-role {} :X-origin {})",
            self.cargo.performative().name(),
            name(from),
            name(to),
            self.cargo.content(),
            self.event,
            self.cargo.role().name(),
            name(self.origin),
        )
    }
}
