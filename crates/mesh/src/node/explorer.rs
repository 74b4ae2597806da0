//! The echo algorithm: explorers gather a region of interest by forking outwards and merging on the way back.

use super::Node;
use crate::{Agent, Event, Expert, Finding, Millis, NodeId, Payload, Role, Route, space::Key};

/// An explorer that waits for its children.
#[derive(Debug)]
pub(super) struct Search {
    pub deadline: Millis,
    parent: NodeId,
    children: Vec<NodeId>,
    findings: Vec<Finding>,
}

impl<E: Expert> Node<E> {
    /// An explorer of the region around `middle` arrives from `parent`, or starts here.
    pub(super) fn explore(&mut self, event: Event, middle: NodeId, parent: NodeId) {
        if !(self.mark(event, Key::Marking(Role::Explorer, middle)) && self.admits(event)) {
            return self.report(event, middle, parent, Vec::new());
        }
        let topology = self.topology.clone();
        let (radius, depth) = (usize::from(self.config.radius), topology.distance(middle, self.id));
        let mut children = Vec::new();
        for &next in topology.neighbours(self.id) {
            let inside = topology.offset(middle, next).iter().all(|&cells| cells <= radius);
            if inside
                && topology.distance(middle, next) > depth
                && !self.is_silent(next)
                && self.migrate(next, Agent::new(event, middle, Route::Next, Payload::Explore))
            {
                children.push(next);
            }
        }
        let findings = self.finding(event).filter(|_| middle != self.id).into_iter().collect();
        if children.is_empty() || !self.admits(event) {
            return self.report(event, middle, parent, findings);
        }
        // Each level further out has a link to cross, there and back.
        let deadline = self.now + 2 * self.config.crossing() * (2 * radius).saturating_sub(depth) as Millis;
        self.searches.insert((event, middle), Search { deadline, parent, children, findings });
    }

    pub(super) fn explorer_returns(
        &mut self,
        event: Event,
        middle: NodeId,
        child: NodeId,
        findings: Vec<Finding>,
    ) {
        let Some(search) = self.searches.get_mut(&(event, middle)) else { return };
        let Some(place) = search.children.iter().position(|&awaited| awaited == child) else { return };
        search.children.swap_remove(place);
        search.findings.extend(findings);
        if search.children.is_empty() {
            self.end_search(event, middle);
        }
    }

    pub(super) fn end_search(&mut self, event: Event, middle: NodeId) {
        if let Some(search) = self.searches.remove(&(event, middle)) {
            self.report(event, middle, search.parent, search.findings);
        }
    }

    /// What an explorer finds on this node.
    pub(super) fn finding(&self, event: Event) -> Option<Finding> {
        let sample = self.space.sample(event)?;
        Some(Finding {
            node: self.id,
            stimulated: sample.stimulates(),
            digest: self.expert.digest(&sample.features),
        })
    }

    fn report(&mut self, event: Event, middle: NodeId, parent: NodeId, mut findings: Vec<Finding>) {
        if middle == self.id {
            findings.sort_by_key(|finding| finding.node);
            findings.dedup_by_key(|finding| finding.node);
            self.perceive(event, findings);
        } else {
            self.migrate(parent, Agent::new(event, middle, Route::Next, Payload::Findings(findings)));
        }
    }
}
