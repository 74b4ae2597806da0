//! Agents as speech acts, in the string form of FIPA-ACL.

use crate::{Agent, Finding, NodeId, Payload, Role, Tally, Topology, auction::Bid};

impl Payload {
    /// Its performative and its content.
    fn speech_act(&self) -> (&'static str, String) {
        let nodes =
            |findings: &[Finding]| findings.iter().map(|at| format!(" n{}", at.node)).collect::<String>();
        let votes = |tally: &Tally| {
            let (label, share) = tally.leader().unwrap_or_default();
            format!(":voters {} :label {label} :share {share:.4}", tally.voters.len())
        };
        match self {
            Self::Explore => ("query-ref", "digest".into()),
            Self::Findings(found) | Self::Data(found) => ("inform", format!("digests (set{})", nodes(found))),
            Self::Vote { tally, copy } => ("inform", format!("vote {} :copy {copy}", votes(tally))),
            Self::Outcome { label, learn, .. } => {
                ("inform", format!("elected :label {label} :learn {learn}"))
            }
            Self::Lesson(label) => ("inform", format!("taught :label {label}")),
            Self::Subscribe => ("subscribe", "digests".into()),
            Self::Alarm { round } => ("request", format!("auction :round {round}")),
            Self::Call { round } => ("cfp", format!("classify :round {round}")),
            Self::Accept { round } => ("accept-proposal", format!("classify :round {round}")),
            Self::Bid { bid: Bid { accuracy, energy, strength }, .. } => (
                "propose",
                format!("bid :accuracy {accuracy:.4} :energy {energy:.4} :strength {strength:.4}"),
            ),
            Self::Refuse { reason, .. } => ("refuse", format!("{reason:?}").to_lowercase()),
            Self::Reject => ("reject-proposal", "classify".into()),
            Self::Ballot { tally, .. } => ("inform", format!("ballot {}", votes(tally))),
        }
    }
}

impl Agent {
    /// Its crossing of the link `from` one node `to` another, as one line of FIPA-ACL.
    pub fn to_acl(&self, from: NodeId, to: NodeId, topology: &Topology) -> String {
        let name = |node| if node == topology.interface() { "interface".into() } else { format!("n{node}") };
        let [from, to, origin] = [from, to, self.origin].map(name);
        let ((performative, content), role) = (self.payload.speech_act(), self.payload.role());
        // The request for an auction comes before the contract net begins.
        let in_auction = matches!(role, Role::Auctioneer | Role::Bidder) && performative != "request";
        let protocol = if in_auction { " :protocol fipa-contract-net" } else { "" };
        format!(
            "({performative} :sender (agent-identifier :name {from}) :receiver (set (agent-identifier :name {to})) \
             :content \"({content})\" :ontology sensemble{protocol} :conversation-id event-{} :X-role {} \
             :X-origin {origin})",
            self.event,
            role.name(),
        )
    }
}
