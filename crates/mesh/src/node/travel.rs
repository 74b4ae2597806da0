//! Dimension-order routing: along the row, then along the column, with a random walk around what is dead.

use super::Node;
use crate::{
    Agent, Event, Expert, NodeId, Payload, Route, Tier,
    space::{Key, Tuple},
    wire::MAX_TRAIL,
};

/// How often an agent tries the uplink, each time with all the sendings of a link.
const UPLINK_TRIES: u8 = 3;
/// The detour after which the way to a cluster's office is given up. A region's may take [`MAX_TRAIL`].
const CLUSTER_TRAIL: usize = 12;
/// How often a walk may lead through one node: once for each of its links.
const PASSAGES: u8 = 4;

impl<E: Expert> Node<E> {
    /// Sends out a new agent.
    pub(super) fn launch(&mut self, event: Event, route: Route, payload: Payload) {
        self.travel(self.id, Agent::new(event, self.id, route, payload));
    }

    /// Moves on, or runs, an agent that has come `from` a neighbour.
    pub(super) fn travel(&mut self, from: NodeId, mut agent: Agent) {
        let next = match &mut agent.route {
            Route::Next => Some(self.id),
            Route::Peer { to, trail } => self.step(*to, trail, None),
            Route::Office { tier, rank, trail } => Some(self.step_to_office(*tier, rank, trail)),
            Route::Sink { trail } => self.step_to_sink(agent.event, trail),
            Route::Cluster | Route::Everywhere => return self.replicate(from, agent),
        };
        match next {
            Some(next) if next == self.id => {
                // Every copy of a bid or an award would draw an answer of its own.
                let answered = matches!(agent.payload, Payload::Bid { .. } | Payload::Accept { .. });
                if !answered || self.mark(agent.event, Key::Passage(agent.identity(), PASSAGES)) {
                    self.host(from, agent);
                }
            }
            Some(next) => {
                if agent.route.trail().is_none_or(|trail| trail.is_empty()) || self.lets_pass(&agent) {
                    self.migrate(next, agent);
                } else if matches!(agent.route, Route::Office { .. }) {
                    self.host(from, agent);
                }
            }
            None => {}
        }
    }

    /// Puts an agent on the link to `next`, if the quotas allow.
    pub(super) fn migrate(&mut self, next: NodeId, agent: Agent) -> bool {
        let event = agent.event;
        let sent = agent.hops < self.config.quotas.hops
            && self.agents() < self.config.quotas.agents
            && self.links.send(self.now, next, Agent { hops: agent.hops + 1, ..agent });
        self.within_quota(event, sent)
    }

    /// Takes back an agent that `silent` never acknowledged.
    pub(super) fn turn_back(&mut self, silent: NodeId, mut agent: Agent) {
        if let Payload::Vote { copy, .. } = &mut agent.payload {
            // It may be only the acknowledgements that were lost.
            *copy = true;
        }
        if silent == self.topology.interface() {
            if agent.hops < UPLINK_TRIES {
                self.migrate(silent, agent);
            }
            return;
        }
        self.beliefs.silent.retain(|known| known.0 != silent);
        self.beliefs.silent.push((silent, self.now + self.config.patience()));
        match (&agent.route, &agent.payload) {
            (_, Payload::Explore) => self.explorer_returns(agent.event, agent.origin, silent, Vec::new()),
            (Route::Next | Route::Cluster | Route::Everywhere, _) => {}
            _ => {
                let trail = agent.route.trail().filter(|trail| trail.is_empty());
                trail.into_iter().for_each(|trail| trail.push(self.id));
                self.travel(self.id, agent);
            }
        }
    }

    /// Whether an agent on a detour may pass. One that was turned back when only its acknowledgements
    /// were lost has arrived as well, and would double at every step if nodes did not count its passages.
    fn lets_pass(&mut self, agent: &Agent) -> bool {
        let (event, identity, end) = (agent.event, agent.identity(), self.now + self.config.patience() / 2);
        let mut passages = (0..PASSAGES).map(|passage| Key::Passage(identity, passage));
        let free = passages.find(|&passage| self.space.read(event, passage).is_none());
        free.is_some_and(|passage| self.space.out(event, passage, Tuple::Marking, end))
    }

    /// Whether the link to `node` is believed to be dead.
    pub(super) fn is_silent(&self, node: NodeId) -> bool {
        self.beliefs.silent.iter().any(|&(silent, until)| silent == node && self.now < until)
    }

    /// Leaves a marking, unless it is there already or the space is full.
    pub(super) fn mark(&mut self, event: Event, marking: Key) -> bool {
        self.space.read(event, marking).is_none() && self.out(event, marking, Tuple::Marking)
    }

    /// The next node on the way to `goal`, staying within this node's cluster or region if `bounds` is one.
    pub(super) fn step(
        &mut self,
        goal: NodeId,
        trail: &mut Vec<NodeId>,
        bounds: Option<Tier>,
    ) -> Option<NodeId> {
        if goal == self.id {
            return Some(goal);
        }
        let topology = &self.topology;
        let inside =
            |node| bounds.is_none_or(|tier| topology.head(tier, node) == topology.head(tier, self.id));
        let open = topology
            .neighbours(self.id)
            .iter()
            .copied()
            .filter(|&node| !self.is_silent(node) && inside(node));
        let here = topology.distance(self.id, goal);
        let nearer = open.clone().find(|node| topology.distance(*node, goal) < here && !trail.contains(node));
        if nearer.is_some() && trail.is_empty() {
            return nearer;
        }
        // On slow links, a long detour would end after its event had been forgotten.
        let longest = if bounds == Some(Tier::Cluster) { CLUSTER_TRAIL } else { MAX_TRAIL };
        if trail.len() * self.links.slowness().div_ceil(4) >= longest {
            return None;
        }
        trail.push(self.id);
        if nearer.is_some() {
            return nearer;
        }
        // The walk prefers new ground, and then the ground that it left longest ago, which leads out of a pocket.
        let last_seen = |node: NodeId| trail.iter().rposition(|&passed| passed == node);
        let stalest = open.clone().map(last_seen).min()?;
        let choices: Vec<NodeId> = open.filter(|&node| last_seen(node) == stalest).collect();
        Some(choices[self.random.below(choices.len())])
    }

    /// The next node on the way to an office. A holder that does not answer is passed over for the next in
    /// line, and when none can be reached this node takes the office itself.
    fn step_to_office(&mut self, tier: Tier, rank: &mut u8, trail: &mut Vec<NodeId>) -> NodeId {
        let line = self.topology.succession(tier, self.id);
        let holder =
            (*rank..=u8::MAX).zip(line.iter().skip((*rank).into())).find(|(_, node)| !self.is_silent(**node));
        let Some((place, &holder)) = holder else { return self.id };
        *rank = place;
        self.step(holder, trail, Some(tier)).unwrap_or(self.id)
    }

    /// Runs the first copy of an agent that arrives, and sends copies over all other links.
    fn replicate(&mut self, from: NodeId, agent: Agent) {
        let marking = match agent.payload {
            // Only a round's first call counts, or rival auctioneers would each draw an answer from every node.
            Payload::Call { round } => Key::Called(round),
            Payload::Subscribe => Key::Subscribed,
            _ => Key::Marking(agent.payload.role(), agent.origin),
        };
        if !self.mark(agent.event, marking) {
            return;
        }
        let topology = self.topology.clone();
        let cluster = |node| topology.head(Tier::Cluster, node);
        for &next in topology.neighbours(self.id) {
            if next != from && (agent.route == Route::Everywhere || cluster(next) == cluster(self.id)) {
                self.migrate(next, agent.clone());
            }
        }
        self.host(from, agent);
    }
}
