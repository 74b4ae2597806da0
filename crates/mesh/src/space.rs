//! A Linda tuple space, through which the agents on one node talk. Every tuple has a lifetime.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Event, Finding, Label, Millis, NodeId, Role, Sample, Tally, Tier};

/// The pattern that finds a tuple of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    Sample,
    /// The region of interest, once it has confirmed the stimulus.
    Around,
    /// The label to learn.
    Todo,
    /// The label that was learned.
    Learned,
    Ballot,
    /// A call for bids that has yet to be answered.
    Call,
    /// What each member of the last committee said.
    Committee,
    /// Who waits for the outcome from the office of a tier.
    Waiting(Tier),
    /// A replicating agent of this role and origin has been here.
    Marking(Role, NodeId),
    /// So has a call for bids in this round, or a sink's subscription.
    Called(u8),
    Subscribed,
    /// An agent with this identity has passed on a detour, after so many others.
    Passage(u64, u8),
    /// The way to the sink.
    Way,
}

#[derive(Debug)]
pub(crate) enum Tuple<F> {
    Sample(Sample<F>),
    Findings(Vec<Finding>),
    Label(Label),
    Ballot(Tally),
    Call { auctioneer: NodeId, round: u8 },
    Answers(Vec<(NodeId, Label)>),
    Nodes(BTreeSet<NodeId>),
    Marking,
    Way { sink: NodeId, next: NodeId },
}

#[derive(Debug)]
pub(crate) struct Space<F> {
    tuples: BTreeMap<(Event, Key), (Tuple<F>, Millis)>,
    quota: usize,
    /// No tuple ends before this.
    sweep: Option<Millis>,
}

impl<F> Space<F> {
    pub fn new(quota: usize) -> Self {
        Self { tuples: BTreeMap::new(), quota, sweep: None }
    }

    /// Writes a tuple that lasts until `end`, in place of any that matches, unless the space is full.
    pub fn out(&mut self, event: Event, key: Key, tuple: Tuple<F>, end: Millis) -> bool {
        let fits = self.tuples.len() < self.quota || self.read(event, key).is_some();
        if fits {
            self.tuples.insert((event, key), (tuple, end));
            self.sweep = Some(self.sweep.map_or(end, |sweep| sweep.min(end)));
        }
        fits
    }

    pub fn read(&self, event: Event, key: Key) -> Option<&Tuple<F>> {
        self.tuples.get(&(event, key)).map(|entry| &entry.0)
    }

    pub fn take(&mut self, event: Event, key: Key) -> Option<Tuple<F>> {
        self.tuples.remove(&(event, key)).map(|entry| entry.0)
    }

    pub fn sample(&self, event: Event) -> Option<&Sample<F>> {
        if let Tuple::Sample(sample) = self.read(event, Key::Sample)? { Some(sample) } else { None }
    }

    /// The node's own sample and the findings around it.
    pub fn scene(&self, event: Event) -> Option<(&Sample<F>, &[Finding])> {
        let Tuple::Findings(around) = self.read(event, Key::Around)? else { return None };
        Some((self.sample(event)?, around))
    }

    pub fn label(&self, event: Event, key: Key) -> Option<Label> {
        if let Tuple::Label(label) = self.read(event, key)? { Some(*label) } else { None }
    }

    /// Removes the tuples whose time is up.
    pub fn expire(&mut self, now: Millis) {
        if self.sweep.is_some_and(|sweep| sweep <= now) {
            self.tuples.retain(|_, entry| entry.1 > now);
            self.sweep = self.tuples.values().map(|entry| entry.1).min();
        }
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.sweep
    }

    pub fn load(&self) -> usize {
        self.tuples.len()
    }
}
