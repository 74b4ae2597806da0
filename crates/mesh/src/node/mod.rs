//! The node agent, which hosts all others. Each module is one role's behaviour.

mod auctioneer;
mod bdi;
mod bidder;
mod distributor;
mod explorer;
mod learner;
mod office;
mod travel;

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use sensemble_core::Random;
use serde::{Deserialize, Serialize};

pub use self::bdi::{Beliefs, Desire, Intention};
use self::{auctioneer::Auction, bdi::Plan, explorer::Search};
use crate::{
    Agent, Config, Endpoint, Event, Expert, Finding, Label, Millis, NodeId, Payload, Route, Sample, Tally,
    Tier, Topology, Transmit,
    election::Election,
    link::Links,
    space::{Key, Space, Tuple},
    wire::{Frame, WireError},
};

/// Something that a node did, for whoever drives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Note {
    /// It was stimulated while the nodes around were not, and took its sensor to be failing.
    Lone,
    /// It bid in an auction.
    Bid,
    /// It ran its expert, which gave this ballot or none.
    Judged(Option<Tally>),
    /// It learned a label.
    Learned(Label),
    /// It acted for its cluster or region in place of the head.
    Replaced(Tier),
    /// As auctioneer it barred the bid of this node, whose record belies it.
    Barred(NodeId),
    /// A distributor brought it the digests from around a node.
    Delivered(NodeId, Vec<Finding>),
    /// It dropped an agent or a tuple that was over a quota.
    OverQuota,
}

/// One node of a mesh. Give it samples, and drive it as an [`Endpoint`].
pub struct Node<E: Expert> {
    /// What it knows of events.
    pub expert: E,
    /// What it knows of itself and of other nodes.
    pub beliefs: Beliefs,
    id: NodeId,
    topology: Arc<Topology>,
    config: Arc<Config>,
    now: Millis,
    random: Random,
    links: Links,
    space: Space<E::Features>,
    plans: BTreeMap<Event, Plan>,
    /// By the middle of their region of interest.
    searches: BTreeMap<(Event, NodeId), Search>,
    elections: BTreeMap<(Event, Tier), Election>,
    /// By their round.
    auctions: BTreeMap<(Event, u8), Auction>,
    notes: VecDeque<(Event, Note)>,
}

impl<E: Expert> Node<E> {
    /// The node `id` of `topology`. `seed` sets its random walks.
    pub fn new(id: NodeId, topology: Arc<Topology>, config: Arc<Config>, expert: E, seed: u64) -> Self {
        Self {
            expert,
            beliefs: Beliefs::default(),
            id,
            now: 0,
            random: Random::new(seed),
            links: Links::new(id, &config),
            space: Space::new(config.quotas.tuples),
            plans: BTreeMap::new(),
            searches: BTreeMap::new(),
            elections: BTreeMap::new(),
            auctions: BTreeMap::new(),
            notes: VecDeque::new(),
            topology,
            config,
        }
    }

    /// The sensing agent: stores what the sensor made of `event`, and wakes the learner if that is a stimulus.
    pub fn handle_sample(&mut self, now: Millis, event: Event, mut sample: Sample<E::Features>) {
        self.now = now;
        let wakes = sample.stimulates();
        sample.strength = sample.strength.min(f32::MAX);
        let fresh = self.space.sample(event).is_none();
        if fresh && self.out(event, Key::Sample, Tuple::Sample(sample)) && wakes && self.admits(event) {
            self.plans.insert(event, Plan::new(now + self.config.settle()));
        }
    }

    /// The next thing that it did, and the event that it was for.
    pub fn poll_note(&mut self) -> Option<(Event, Note)> {
        self.notes.pop_front()
    }

    /// The agents at work on it or waiting to leave.
    pub fn agents(&self) -> usize {
        let voters: usize = self.elections.values().map(Election::load).sum();
        self.plans.len() + self.searches.len() + voters + self.auctions.len() + self.links.load()
    }

    /// The tuples in its space.
    pub fn tuples(&self) -> usize {
        self.space.load()
    }

    /// Loses what a power cut would: every agent and tuple, but not the expert or the records.
    pub fn restart(&mut self) {
        self.links.clear();
        self.space = Space::new(self.config.quotas.tuples);
        self.plans.clear();
        self.searches.clear();
        self.elections.clear();
        self.auctions.clear();
        self.beliefs.silent.clear();
    }

    /// Runs an agent that has reached its goal, last from the node `from`.
    fn host(&mut self, from: NodeId, Agent { event, origin, route, payload, .. }: Agent) {
        match payload {
            Payload::Explore => self.explore(event, origin, from),
            Payload::Findings(findings) => self.explorer_returns(event, origin, from, findings),
            Payload::Vote { tally, copy } => {
                if let Route::Office { tier, .. } = route {
                    self.take_vote(event, tier, origin, tally, copy);
                }
            }
            Payload::Outcome { tier: Tier::Node, label, learn } => self.hear_outcome(event, label, learn),
            Payload::Outcome { tier, label, learn } => self.announce(event, tier, label, learn),
            Payload::Lesson(label) => self.hear_lesson(event, label),
            Payload::Subscribe => self.mark_way(event, origin, from),
            Payload::Data(findings) => self.note(event, Note::Delivered(origin, findings)),
            Payload::Alarm { round } => self.open_auction(event, round),
            Payload::Call { round } => self.hear_call(event, origin, round),
            Payload::Bid { round, bid } => self.take_bid(event, round, origin, bid),
            Payload::Refuse { round, .. } => self.take_answer(event, round, origin, None),
            Payload::Accept { round } => self.serve(event, origin, round),
            Payload::Reject => self.stand_down(event),
            Payload::Ballot { round, tally } => self.take_answer(event, round, origin, Some(tally)),
        }
    }

    /// Writes a tuple for as long as an event is remembered, if the quota allows.
    fn out(&mut self, event: Event, key: Key, tuple: Tuple<E::Features>) -> bool {
        // Rounded up, so that a node wakes once to sweep an event's tuples and not once for each.
        let end = (self.now + self.config.lifetime()).next_multiple_of(self.config.patience());
        let fits = self.space.out(event, key, tuple, end);
        self.within_quota(event, fits)
    }

    /// Whether there is room for one more agent.
    fn admits(&mut self, event: Event) -> bool {
        self.within_quota(event, self.agents() < self.config.quotas.agents)
    }

    fn within_quota(&mut self, event: Event, fits: bool) -> bool {
        if !fits {
            self.note(event, Note::OverQuota);
        }
        fits
    }

    fn note(&mut self, event: Event, note: Note) {
        self.notes.push_back((event, note));
    }
}

impl<E: Expert> Endpoint for Node<E> {
    fn handle_datagram(&mut self, now: Millis, bytes: &[u8]) -> Result<(), WireError> {
        let frame = Frame::decode(bytes, self.topology.interface())?;
        let from = frame.from;
        self.now = now;
        self.beliefs.silent.retain(|silent| silent.0 != from);
        if let Some(agent) = self.links.receive(now, frame) {
            self.travel(from, agent);
        }
        Ok(())
    }

    fn handle_timeout(&mut self, now: Millis) {
        self.now = now;
        while let Some((to, agent)) = self.links.poll_failure(now) {
            self.turn_back(to, agent);
        }
        while let Some(key) = due(&self.searches, now, |search| search.deadline) {
            self.end_search(key.0, key.1);
        }
        while let Some(event) = due(&self.plans, now, |plan| plan.deadline) {
            self.reconsider(event);
        }
        while let Some(key) = due(&self.auctions, now, |auction| auction.deadline) {
            self.advance_auction(key.0, key.1);
        }
        while let Some(key) = due(&self.elections, now, |election| election.deadline) {
            self.close_election(key.0, key.1);
        }
        self.space.expire(now);
    }

    fn poll_transmit(&mut self) -> Option<Transmit> {
        self.links.poll_transmit()
    }

    fn poll_timeout(&self) -> Option<Millis> {
        (self.plans.values().map(|plan| plan.deadline))
            .chain(self.searches.values().map(|search| search.deadline))
            .chain(self.elections.values().map(|election| election.deadline))
            .chain(self.auctions.values().map(|auction| auction.deadline))
            .chain(self.links.deadline())
            .chain(self.space.deadline())
            .min()
    }
}

fn due<K: Copy, V>(agents: &BTreeMap<K, V>, now: Millis, deadline: impl Fn(&V) -> Millis) -> Option<K> {
    agents.iter().find(|agent| deadline(agent.1) <= now).map(|agent| *agent.0)
}
