//! The learner agent, which is the only one that touches the expert's knowledge.

use super::{Desire, Intention, Node, Note};
use crate::{
    Event, Expert, Finding, Label, Method, Payload, Route, Tally, Tier, Weighting,
    space::{Key, Tuple},
};

impl<E: Expert> Node<E> {
    /// The explorers are back. A stimulus that every witness denies is a failing sensor.
    pub(super) fn perceive(&mut self, event: Event, around: Vec<Finding>) {
        if self.intention(event) != Some(Intention::Explore) {
            return;
        }
        let witnessed = self.topology.is_placed(self.id) && !around.is_empty();
        if witnessed && !around.iter().any(|finding| finding.stimulated) {
            self.note(event, Note::Lone);
            return self.stand_down(event);
        }
        self.distribute(event, &around);
        self.out(event, Key::Around, Tuple::Findings(around));
        self.deliberate(event);
    }

    /// Sends a voter to the cluster's election agent.
    pub(super) fn vote(&mut self, event: Event, copy: bool) {
        let Some(mut tally) = self.ballot(event) else { return self.stand_down(event) };
        if let (Weighting::Stimulus, Some(sample)) = (self.config.weighting, self.space.sample(event)) {
            tally = tally.weighed(sample.strength, 1.0);
        }
        self.intend(event, Intention::Await, self.config.patience());
        self.launch(event, Route::office(Tier::Cluster), Payload::Vote { tally, copy });
    }

    /// Its opinion of `event`, which it works out only once.
    pub(super) fn ballot(&mut self, event: Event) -> Option<Tally> {
        if let Some(Tuple::Ballot(tally)) = self.space.read(event, Key::Ballot) {
            return Some(tally.clone());
        }
        let (sample, around) = self.space.scene(event)?;
        let tally = self.expert.judge(&sample.features, around).and_then(|ballot| Tally::of(self.id, ballot));
        self.note(event, Note::Judged(tally.clone()));
        self.out(event, Key::Ballot, Tuple::Ballot(tally.clone()?));
        tally
    }

    pub(super) fn hear_outcome(&mut self, event: Event, label: Label, learn: bool) {
        if learn && self.space.label(event, Key::Learned).is_none() {
            self.learn(event, label);
        }
        self.stand_down(event);
    }

    /// The true label may come before the event or after it.
    pub(super) fn hear_lesson(&mut self, event: Event, label: Label) {
        self.check_committee(event, label);
        self.out(event, Key::Todo, Tuple::Label(label));
        if self.space.scene(event).is_some() && self.desire(event) != Desire::Rest {
            self.study(event, label);
        }
    }

    /// Learns a true label. Where it has to bid, it first tests itself, so as to know its accuracy.
    pub(super) fn study(&mut self, event: Event, label: Label) {
        if self.config.method == Method::Auction
            && let Some((guess, _)) = self.ballot(event).and_then(|tally| tally.leader())
        {
            self.beliefs.record.enter(guess == label);
        }
        if self.space.label(event, Key::Learned) != Some(label) {
            self.learn(event, label);
        }
    }

    fn learn(&mut self, event: Event, label: Label) {
        if let Some((sample, around)) = self.space.scene(event) {
            self.expert.learn(&sample.features, around, label);
            self.out(event, Key::Learned, Tuple::Label(label));
            self.note(event, Note::Learned(label));
        }
    }
}
