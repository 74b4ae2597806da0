//! Has a network decide what events are.

use std::borrow::Borrow;
use std::str::FromStr;

use rayon::prelude::*;
use sensemble_learn::signal::CoincidenceTrigger;
use sensemble_mesh::{Config, Expert, NodeId, Topology};

use super::network::{Lesson, check, checksum, wakened};
use super::spelling::Spellings;
use super::{Network, Recognition, Recording, batches, design::choose};
use crate::error::{Error, EventsError};

/// A recording that is this many times as long as the longest example is taken to be continuous.
const CONTINUOUS: f64 = 2.0;

/// How events are decided.
#[derive(Clone, Debug, Default)]
pub struct Deciding {
    /// Election or auction, the weighting of votes, and the confidence from which the winner is fed back.
    pub mesh: Config,
    /// Which recordings are searched for events.
    pub search: Search,
}

/// Which recordings are searched for events. Each of the others is one event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Search {
    /// Those that are more than twice as long as the longest example.
    #[default]
    Auto,
    /// All of them.
    Always,
    /// None.
    Never,
}

impl FromStr for Search {
    type Err = EventsError;

    fn from_str(text: &str) -> Result<Self, EventsError> {
        choose(text, &[Self::Auto, Self::Always, Self::Never])
    }
}

/// A recording or a window of one, under its name.
struct Event<'a> {
    name: String,
    recording: &'a Recording,
    window: Option<[f64; 2]>,
}

/// An event's checksum, and what each node was told to learn of it.
type Taught = (u64, Vec<Option<Lesson>>);

impl Network {
    /// Classifies the events in each named recording, in order. Only feedback changes the network.
    pub fn classify<N: AsRef<str>, R: Borrow<Recording>>(
        &mut self,
        recordings: impl IntoIterator<Item = (N, R)>,
        deciding: &Deciding,
    ) -> Result<Vec<Recognition>, Error> {
        if self.known.is_empty() {
            return Err(EventsError::Untaught.into());
        }
        deciding.mesh.check(self.members.len())?;
        let (topology, mut spellings, mut found) =
            (self.topology(), Spellings::of(&self.members), Vec::new());
        for batch in batches(recordings) {
            let batch: Vec<_> = batch
                .iter()
                .map(|(name, recording)| (name.as_ref(), spellings.mend(recording.borrow())))
                .collect();
            batch.iter().try_for_each(|(name, recording)| self.recognises_nodes(name, recording))?;
            let events: Vec<Event> = batch
                .par_iter()
                .flat_map_iter(|(name, recording)| self.events(name, recording, deciding.search))
                .collect();
            if deciding.mesh.feedback.is_none() {
                found.par_extend(
                    events.par_iter().map(|event| self.decide(event, &topology, &deciding.mesh).0),
                );
                continue;
            }
            for event in &events {
                let (mut recognition, taught) = self.decide(event, &topology, &deciding.mesh);
                recognition.fed_back =
                    taught.is_some_and(|(checksum, lessons)| self.feed_back(checksum, lessons));
                found.push(recognition);
            }
        }
        Ok(found)
    }

    fn recognises_nodes(&self, name: &str, recording: &Recording) -> Result<(), EventsError> {
        check(recording)?;
        let is_known = |node: &str| self.members.iter().any(|member| member.name() == node);
        if recording.traces.iter().any(|trace| is_known(&trace.node)) {
            return Ok(());
        }
        let (has, knows) = (recording.traces.first().map_or("", |trace| &trace.node), self.members[0].name());
        Err(EventsError::OtherNodes { event: name.into(), has: has.into(), knows: knows.into() })
    }

    fn events<'a>(&self, name: &str, recording: &'a Recording, search: Search) -> Vec<Event<'a>> {
        let whole = vec![Event { name: name.into(), recording, window: None }];
        let is_long = recording.duration() > CONTINUOUS * self.longest;
        if search == Search::Never || (search == Search::Auto && !is_long) {
            return whole;
        }
        let windows = CoincidenceTrigger { usual: self.usual, longest: self.longest }.find(recording);
        // A long recording of a steady sound has nothing to rise from, and is still an event.
        let are_steady =
            || self.members.iter().all(|member| member.matcher().is_some_and(|m| !m.hears_transients()));
        if windows.is_empty() && search == Search::Auto && are_steady() {
            return whole;
        }
        let name = |number: usize| if windows.len() == 1 { name.into() } else { format!("{name}#{number}") };
        windows
            .iter()
            .zip(1..)
            .map(|(&window, number)| Event { name: name(number), recording, window: Some(window) })
            .collect()
    }

    /// Also gives what the voters were told to learn, if anything.
    fn decide(&self, event: &Event, topology: &Topology, config: &Config) -> (Recognition, Option<Taught>) {
        let cut = event.window.map(|[from, to]| event.recording.cut(from, to));
        let recording = cut.as_ref().unwrap_or(event.recording);
        let samples = self.sense(recording);
        let has_data = |node: &NodeId| samples.binary_search_by_key(node, |sample| sample.0).is_ok();
        let absent = topology.nodes().filter(|node| !has_data(node)).collect();
        let (mut run, mut lessons) = self.play(topology, config, samples.clone(), None);
        // The user has asked about this event, so if it woke no election, every node is asked.
        if run.decision.is_none() {
            let again = self.play(topology, config, wakened(samples), None);
            (run, lessons) = (run.followed_by(again.0), again.1);
        }
        let (window, origin) = (event.window, event.recording.origin);
        let recognition = Recognition { window, origin, ..self.recognition(&event.name, &run, absent) };
        (recognition, (!run.learned.is_empty()).then(|| (checksum(recording), lessons)))
    }

    /// Says whether the event was new, since none is learned twice.
    fn feed_back(&mut self, checksum: u64, lessons: Vec<Option<Lesson>>) -> bool {
        let label = lessons.iter().flatten().next().map(|lesson| lesson.label);
        let Some(label) = label.filter(|_| !self.known.contains_key(&checksum)) else { return false };
        self.known.insert(checksum, label);
        self.members.par_iter_mut().zip(lessons).for_each(|(member, lesson)| {
            lesson.inspect(|Lesson { own, around, label }| member.learn(own, around, *label));
        });
        true
    }
}
