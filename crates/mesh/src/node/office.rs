//! Hierarchical aggregation: votes go up through the head of a cluster or region, and the outcome comes down.

use super::{Node, Note};
use crate::{
    Agent, Event, Expert, Label, NodeId, Payload, Route, Tally, Tier,
    election::Election,
    space::{Key, Tuple},
};

impl<E: Expert> Node<E> {
    /// The first vote opens an election. One that comes after the close opens another, as a supplement.
    pub(super) fn take_vote(&mut self, event: Event, tier: Tier, sender: NodeId, tally: Tally, copy: bool) {
        if !self.admits(event) {
            return;
        }
        if !self.elections.contains_key(&(event, tier)) {
            self.take_office(event, tier);
        }
        let election = self.elections.entry((event, tier)).or_default();
        if election.load() == 0 {
            election.deadline = self.now + self.config.window();
        }
        election.add(sender, tally, copy);
    }

    pub(super) fn take_office(&mut self, event: Event, tier: Tier) {
        if self.topology.head(tier, self.id) != self.id {
            self.note(event, Note::Replaced(tier));
        }
    }

    pub(super) fn close_election(&mut self, event: Event, tier: Tier) {
        if let Some(election) = self.elections.remove(&(event, tier)) {
            self.pass_up(event, tier, election);
        }
    }

    /// Sends the returns of `tier` to the tier above, and remembers who waits for the outcome.
    pub(super) fn pass_up(&mut self, event: Event, tier: Tier, mut election: Election) {
        let mut waiting = std::mem::take(&mut election.senders);
        if let Some(Tuple::Nodes(earlier)) = self.space.take(event, Key::Waiting(tier)) {
            waiting.extend(earlier);
        }
        self.out(event, Key::Waiting(tier), Tuple::Nodes(waiting));
        for (tally, copy) in election.returns() {
            let vote = Payload::Vote { tally, copy };
            if tier == Tier::Cluster {
                self.launch(event, Route::office(Tier::Region), vote);
            } else {
                self.migrate(self.topology.interface(), Agent::new(event, self.id, Route::Next, vote));
            }
        }
    }

    /// Sends a notification agent to each node that waits for the outcome from this office.
    pub(super) fn announce(&mut self, event: Event, tier: Tier, label: Label, learn: bool) {
        let Some(Tuple::Nodes(waiting)) = self.space.take(event, Key::Waiting(tier)) else { return };
        let tier = if tier == Tier::Region { Tier::Cluster } else { Tier::Node };
        for node in waiting {
            self.launch(event, Route::peer(node), Payload::Outcome { tier, label, learn });
        }
    }
}
