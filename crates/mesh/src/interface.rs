//! The interface agent: the user's end, which hands out labels and sums the regions' returns.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use crate::{
    Agent, Config, Endpoint, Event, Label, Millis, NodeId, Payload, Route, Tally, Tier, Topology, Transmit,
    Verdict,
    election::Election,
    link::Links,
    wire::{Frame, WireError},
};

/// How often an outcome is offered to a region that does not answer.
const OFFERS: u8 = 2;

/// The result of an event. Votes that were held up revise it, and the last one stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// Which event.
    pub event: Event,
    /// When it was reached.
    pub at: Millis,
    /// The winner.
    pub verdict: Verdict,
    /// The votes behind it.
    pub tally: Tally,
    /// Whether the voters were told to learn the winner.
    pub fed_back: bool,
}

/// The top tier.
#[derive(Debug)]
pub struct Interface {
    topology: Arc<Topology>,
    config: Arc<Config>,
    conclude: fn(&Tally) -> Option<Verdict>,
    links: Links,
    counts: BTreeMap<Event, Count>,
    /// The latest events whose counts it has let go. A straggler must not decide one anew, all alone.
    closed: VecDeque<Event>,
    decisions: VecDeque<Decision>,
}

/// An event's election. It is open while somebody waits for the outcome, and after that kept for late votes.
#[derive(Debug, Default)]
struct Count {
    election: Election,
    voters: usize,
}

impl Interface {
    /// `conclude` is the nodes' [`Expert::conclude`](crate::Expert::conclude).
    pub fn new(
        topology: Arc<Topology>,
        config: Arc<Config>,
        conclude: fn(&Tally) -> Option<Verdict>,
    ) -> Self {
        let links = Links::new(topology.interface(), &config);
        let (counts, closed, decisions) = Default::default();
        Self { topology, config, conclude, links, counts, closed, decisions }
    }

    /// Tells every node the true label of `event`, shortly before or after it.
    pub fn handle_label(&mut self, now: Millis, event: Event, label: Label) {
        let lesson = Agent::new(event, self.topology.interface(), Route::Everywhere, Payload::Lesson(label));
        for head in self.topology.region_heads() {
            self.links.send(now, head, lesson.clone());
        }
    }

    /// The next decision.
    pub fn poll_decision(&mut self) -> Option<Decision> {
        self.decisions.pop_front()
    }

    /// The agents that it holds.
    pub fn agents(&self) -> usize {
        self.counts.len() + self.links.load()
    }

    fn decide(&mut self, now: Millis, event: Event, mut count: Count) {
        let Some(tally) = count.election.total() else { return };
        let Some(verdict) = (self.conclude)(&tally) else { return };
        // A lone voter among many would only be teaching itself its own opinion.
        let quorum = tally.voters.len() >= self.topology.nodes().len().min(2);
        let sure = self.config.feedback.is_some_and(|least| verdict.confidence >= least);
        let learn = sure && quorum && !verdict.novel;
        let outcome = Payload::Outcome { tier: Tier::Region, label: verdict.label, learn };
        for region in std::mem::take(&mut count.election.senders) {
            self.links.send(
                now,
                region,
                Agent::new(event, self.topology.interface(), Route::Next, outcome.clone()),
            );
        }
        if tally.voters.len() > count.voters {
            count.voters = tally.voters.len();
            self.decisions.push_back(Decision { event, at: now, verdict, tally, fed_back: learn });
        }
        count.election.deadline = now + self.config.lifetime();
        self.counts.insert(event, count);
    }

    /// Where to try next with an agent that `silent` did not take: a label goes down the succession.
    fn fallback(&self, silent: NodeId, agent: &Agent) -> Option<NodeId> {
        if agent.route == Route::Next {
            return (agent.hops < OFFERS).then_some(silent);
        }
        self.topology
            .succession(Tier::Region, silent)
            .iter()
            .skip_while(|&&node| node != silent)
            .nth(1)
            .copied()
    }
}

impl Endpoint for Interface {
    fn handle_datagram(&mut self, now: Millis, bytes: &[u8]) -> Result<(), WireError> {
        let frame = Frame::decode(bytes, self.topology.interface())?;
        let room = self.config.quotas.agents;
        if let Some(Agent { event, origin, payload: Payload::Vote { tally, copy }, .. }) =
            self.links.receive(now, frame)
            && (self.counts.contains_key(&event) || self.counts.len() < room && !self.closed.contains(&event))
        {
            let election = &mut self.counts.entry(event).or_default().election;
            if election.load() < room.saturating_add(self.topology.nodes().len()) {
                election.add(origin, tally, copy);
                election.deadline = now + self.config.window();
            }
        }
        Ok(())
    }

    fn handle_timeout(&mut self, now: Millis) {
        while let Some((silent, agent)) = self.links.poll_failure(now) {
            if let Some(next) = self.fallback(silent, &agent) {
                let hops = agent.hops + u8::from(next == silent);
                self.links.send(now, next, Agent { hops, ..agent });
            }
        }
        let due: Vec<_> = self.counts.extract_if(.., |_, count| count.election.deadline <= now).collect();
        for (event, count) in due {
            if count.election.senders.is_empty() {
                self.closed.truncate(self.config.quotas.agents);
                self.closed.push_front(event);
            } else {
                self.decide(now, event, count);
            }
        }
    }

    fn poll_transmit(&mut self) -> Option<Transmit> {
        self.links.poll_transmit()
    }

    fn poll_timeout(&self) -> Option<Millis> {
        self.counts.values().map(|count| count.election.deadline).chain(self.links.deadline()).min()
    }
}
