//! Directed diffusion: distributors take the digests of a region of interest to those who want them.

use super::Node;
use crate::{
    Delivery, Event, Expert, Finding, Millis, NodeId, Payload, Route,
    space::{Key, Tuple},
};

impl<E: Expert> Node<E> {
    /// Makes this node the sink of `event`, by marking the way to it on every node.
    pub fn handle_subscription(&mut self, now: Millis, event: Event) {
        self.now = now;
        self.launch(event, Route::Everywhere, Payload::Subscribe);
    }

    pub(super) fn mark_way(&mut self, event: Event, sink: NodeId, next: NodeId) {
        self.out(event, Key::Way, Tuple::Way { sink, next });
    }

    pub(super) fn distribute(&mut self, event: Event, around: &[Finding]) {
        let route = match self.config.deliver {
            None => return,
            Some(Delivery::Peer(node)) => Route::peer(node),
            Some(Delivery::Broadcast) => Route::Everywhere,
            Some(Delivery::Sink(_)) => Route::Sink { trail: Vec::new() },
        };
        let findings = self.finding(event).into_iter().chain(around.iter().cloned()).collect();
        self.launch(event, route, Payload::Data(findings));
    }

    /// Follows the markings, and where they lead over a dead link makes for the sink that they name.
    pub(super) fn step_to_sink(&mut self, event: Event, trail: &mut Vec<NodeId>) -> Option<NodeId> {
        let &Tuple::Way { sink, next } = self.space.read(event, Key::Way)? else { return None };
        if trail.is_empty() && !self.is_silent(next) {
            return Some(next);
        }
        if trail.is_empty() {
            // A trail keeps it off the markings, which would lead it back here.
            trail.push(self.id);
        }
        self.step(sink, trail, None)
    }
}
