//! Beliefs, desires and intentions: what a stimulated node does next, and why.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Node;
use crate::{
    Event, Expert, Label, Method, Millis, NodeId, Payload, Record, Route, Tier, config::ROUNDS, space::Key,
};

/// What a node holds true from one event to the next. What it knows of one event is in its tuple space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Beliefs {
    /// The share of its battery that is left, which its driver keeps up to date.
    pub energy: f32,
    /// How often it is right. It bids with this.
    pub record: Record,
    /// How often those were right who won its auctions.
    pub bidders: BTreeMap<NodeId, Record>,
    /// The neighbours that did not answer, and until when it avoids them.
    #[serde(skip)]
    pub(crate) silent: Vec<(NodeId, Millis)>,
}

impl Default for Beliefs {
    fn default() -> Self {
        Self { energy: 1.0, record: Record::default(), bidders: BTreeMap::new(), silent: Vec::new() }
    }
}

/// What a stimulated node wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Desire {
    /// To keep what is left of its battery.
    Rest,
    /// To learn the label that it was given.
    Learn(Label),
    /// To have the event classified.
    Classify,
}

/// What a stimulated node has committed itself to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intention {
    /// To wait until its neighbours have sensed the event too.
    Settle,
    /// To gather its region of interest.
    Explore,
    /// To wait for a call for bids, and ask for one if none comes.
    Listen,
    /// To classify if the bid that it made in this round wins.
    Bid(u8),
    /// To see its vote or its request through to an outcome.
    Await,
}

/// The learner agent's state while it is awake.
#[derive(Debug)]
pub(super) struct Plan {
    pub intention: Intention,
    pub deadline: Millis,
    /// How often it has waited in vain.
    pub setbacks: u8,
}

impl Plan {
    pub fn new(deadline: Millis) -> Self {
        Self { intention: Intention::Settle, deadline, setbacks: 0 }
    }
}

impl<E: Expert> Node<E> {
    /// What it would want, if `event` stimulated it.
    pub fn desire(&self, event: Event) -> Desire {
        if self.beliefs.energy < self.config.reserve {
            return Desire::Rest;
        }
        self.space.label(event, Key::Todo).map_or(Desire::Classify, Desire::Learn)
    }

    /// What it is doing about `event`.
    pub fn intention(&self, event: Event) -> Option<Intention> {
        self.plans.get(&event).map(|plan| plan.intention)
    }

    pub(super) fn intend(&mut self, event: Event, intention: Intention, wait: Millis) {
        if let Some(plan) = self.plans.get_mut(&event) {
            (plan.intention, plan.deadline) = (intention, self.now + wait);
        }
    }

    /// Turns its desire into an intention, once the stimulus is confirmed.
    pub(super) fn deliberate(&mut self, event: Event) {
        match (self.desire(event), self.config.method) {
            (Desire::Rest, _) => self.stand_down(event),
            (Desire::Learn(label), _) => {
                self.study(event, label);
                self.stand_down(event);
            }
            (Desire::Classify, Method::Election) => self.vote(event, false),
            (Desire::Classify, Method::Auction) => {
                // Most events reach the auctioneer too, and then its call spares everyone the request.
                let head = self.topology.head(Tier::Cluster, self.id);
                let wait = 2 * self.config.hop * self.topology.distance(head, self.id) as Millis;
                self.intend(event, Intention::Listen, wait);
                self.answer_call(event);
            }
        }
    }

    /// The time of an intention is up.
    pub(super) fn reconsider(&mut self, event: Event) {
        let Some(plan) = self.plans.get_mut(&event) else { return };
        plan.setbacks += u8::from(matches!(plan.intention, Intention::Bid(_) | Intention::Await));
        let (intention, round) = (plan.intention, plan.setbacks);
        match intention {
            Intention::Settle if self.desire(event) != Desire::Rest => {
                self.intend(event, Intention::Explore, self.config.patience());
                self.explore(event, self.id, self.id);
            }
            Intention::Settle | Intention::Explore => self.stand_down(event),
            _ if round >= ROUNDS => self.stand_down(event),
            _ if self.config.method == Method::Election => self.vote(event, true),
            _ => {
                self.intend(event, Intention::Await, self.config.patience());
                self.launch(event, Route::office(Tier::Cluster), Payload::Alarm { round });
            }
        }
    }

    /// The learner goes back to sleep.
    pub(super) fn stand_down(&mut self, event: Event) {
        self.plans.remove(&event);
        self.answer_call(event);
    }
}
