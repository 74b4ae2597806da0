//! A played scenario in a few numbers.

use sensemble_core::stats::mean;
use sensemble_report::{count, number, percent};
use serde::Serialize;

use super::{
    play::{Event, History},
    scenario::Scenario,
};

/// All results, as `summary.json` has them.
#[derive(Clone, Debug, Serialize)]
pub struct Simulation {
    /// What was simulated.
    pub scenario: Scenario,
    /// How the mesh did.
    pub figures: Figures,
    /// How it did on the same events with no faults, if the scenario has any.
    pub sound: Option<Figures>,
}

impl Simulation {
    /// A header, then each figure with and without the faults.
    pub fn table(&self) -> Vec<Vec<String>> {
        let mut rows = vec![vec!["Figure".into(), "This scenario".into()]];
        rows.extend(self.figures.lines().map(|(name, value)| vec![name.into(), value]));
        if let Some(sound) = &self.sound {
            let column = ["No faults".into()].into_iter().chain(sound.lines().map(|line| line.1));
            rows.iter_mut().zip(column).for_each(|(row, cell)| row.push(cell));
        }
        rows
    }
}

/// How a mesh did. A mean of nothing is NaN, which `summary.json` has as `null`.
#[derive(Clone, Debug, Serialize)]
pub struct Figures {
    /// The events that it lived through.
    pub events: usize,
    /// The share of real events that got the right label. No decision is a wrong one.
    pub accuracy: f64,
    /// The share of an event's counted votes that were right, on average.
    pub voter_accuracy: f64,
    /// The mean confidence of its decisions.
    pub confidence: f64,
    /// The real events with no decision.
    pub undecided: usize,
    /// The decisions at moments when nothing happened.
    pub false_alarms: usize,
    /// The mean of the votes that counted in a real event.
    pub voters: f64,
    /// The mean milliseconds to a decision.
    pub delay: f64,
    /// The mean datagrams of a real event, counted on each link.
    pub messages: f64,
    /// The mean of their bytes.
    pub bytes: f64,
    /// The bytes of the dearest event or lesson.
    pub most_bytes: u64,
    /// The mean bytes of a lesson.
    pub lesson_bytes: f64,
    /// How often a node stood in for a head.
    pub replacements: usize,
    /// How often a node took its sensor to be failing.
    pub lone_sensors: usize,
    /// The bids that were barred by the bidder's record.
    pub barred_bids: usize,
    /// The regions of interest that distributors delivered.
    pub deliveries: usize,
    /// The agents and tuples that quotas stopped.
    pub over_quota: usize,
    /// The agents and tuples left at the end.
    pub left_behind: usize,
}

impl Figures {
    /// Sums up a history.
    pub fn new(history: &History) -> Self {
        let real = || history.events.iter().filter(|event| event.truth.is_some());
        let mean_of = |figure: fn(&Event) -> f64| mean(real().map(figure).filter(|value| !value.is_nan()));
        let sum = |figure: fn(&Event) -> usize| history.events.iter().map(figure).sum();
        let costs = history.events.iter().map(|event| event.bytes).chain(history.lessons.iter().copied());
        Self {
            events: history.events.len(),
            accuracy: accuracy(&history.events),
            voter_accuracy: mean_of(|event| event.right_voters as f64 / event.voters as f64),
            confidence: mean_of(|event| event.confidence),
            undecided: sum(|event| usize::from(event.truth.is_some() && event.label.is_none())),
            false_alarms: sum(|event| usize::from(event.truth.is_none() && event.label.is_some())),
            voters: mean_of(|event| event.voters as f64),
            delay: mean_of(|event| event.delay),
            messages: mean_of(|event| event.messages as f64),
            bytes: mean_of(|event| event.bytes as f64),
            most_bytes: costs.max().unwrap_or(0),
            lesson_bytes: mean(history.lessons.iter().map(|&bytes| bytes as f64)),
            replacements: sum(|event| event.replacements),
            lone_sensors: sum(|event| event.lone),
            barred_bids: sum(|event| event.barred),
            deliveries: sum(|event| event.deliveries),
            over_quota: sum(|event| event.over_quota),
            left_behind: history.residue,
        }
    }

    /// Each figure's name and its value in words.
    pub fn lines(&self) -> [(&'static str, String); 15] {
        let whole = |value: usize| count(value as u64);
        [
            ("Events", whole(self.events)),
            ("Right", percent(self.accuracy)),
            ("Single votes right", percent(self.voter_accuracy)),
            ("Undecided", whole(self.undecided)),
            ("False alarms", whole(self.false_alarms)),
            ("Votes an event", number(self.voters)),
            ("Milliseconds to decide", number(self.delay.round())),
            ("Messages an event", number(self.messages.round())),
            ("Kilobytes an event", number(self.bytes / 1000.0)),
            ("Heads replaced", whole(self.replacements)),
            ("Lone stimuli ignored", whole(self.lone_sensors)),
            ("Bids barred", whole(self.barred_bids)),
            ("Regions delivered", whole(self.deliveries)),
            ("Stopped by a quota", whole(self.over_quota)),
            ("Agents and tuples left", whole(self.left_behind)),
        ]
    }
}

/// The share of the real `events` that got the right label.
pub fn accuracy(events: &[Event]) -> f64 {
    mean(
        events
            .iter()
            .filter(|event| event.truth.is_some())
            .map(|event| f64::from(event.label == event.truth)),
    )
}
