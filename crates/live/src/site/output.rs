//! What is said of a closed step: the rows that `run --causal` would write for it.

use std::sync::Arc;

use sensemble::{
    Time,
    engine::{
        Channel, Outcome,
        network::Episode,
        targets::{self, Prediction},
    },
    io::{read::Notation, results::round_within},
    run::{cleaned_value, kind_name, reach},
};
use serde::Serialize;

/// One step, as the engine judged it. A number that is NaN is `null` in JSON.
#[derive(Clone, Debug)]
pub struct Step {
    /// When it was.
    pub time: Time,
    /// The same, as the results write it.
    pub stamp: String,
    pub(crate) notation: Notation,
    pub(crate) channels: Arc<[Channel]>,
    /// The channel of each of the outcome's predictions.
    pub(crate) targets: Vec<usize>,
    pub(crate) readings: Vec<f64>,
    pub(crate) outcome: Outcome,
    /// The faults that last.
    pub(crate) open: Vec<Episode>,
    /// The positions in `open` of those that this step revealed.
    pub(crate) revealed: Vec<usize>,
}

/// A value, as its channel holds it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Shown<'a> {
    /// NaN if there is none.
    Number(f64),
    /// The name of a class.
    Class(&'a str),
}

/// A channel's value.
#[derive(Serialize)]
pub struct Cleaned<'a> {
    /// The step.
    pub time: &'a str,
    /// The channel.
    pub channel: &'a str,
    /// The reading where it is usable, and otherwise the estimate.
    pub value: Shown<'a>,
    /// What was read.
    pub reading: Shown<'a>,
    /// The verdict, as a QARTOD code.
    pub flag: u8,
    /// Whether the value is an estimate.
    pub filled: bool,
}

/// The joint reading of interchangeable channels.
#[derive(Serialize)]
pub struct Fused<'a> {
    /// The step.
    pub time: &'a str,
    /// The member whose unit it is in.
    pub channel: &'a str,
    /// The joint reading.
    pub value: f64,
    /// The channels that it is made of.
    pub members: Vec<&'a str>,
}

/// A fault that has been found, or has ended.
#[derive(Serialize)]
pub struct Fault<'a> {
    /// The faulty channel.
    pub channel: &'a str,
    /// What went wrong.
    pub kind: &'static str,
    /// The first faulty step.
    pub start: String,
    /// The last, once it has ended.
    pub end: Option<String>,
    /// When the evidence was enough.
    pub detected: String,
    /// The typical error; for a change of gain, the factor.
    pub size: f64,
    /// The channels that showed it.
    pub witnesses: Vec<&'a str>,
}

/// A target's prediction.
#[derive(Serialize)]
pub struct Predicted<'a> {
    /// The step.
    pub time: &'a str,
    /// The channel.
    pub target: &'a str,
    /// What is expected.
    #[serde(flatten)]
    pub answer: Answer<'a>,
}

/// The part of a prediction that depends on its task.
#[derive(Serialize)]
#[serde(untagged)]
#[expect(missing_docs, reason = "the fields are the columns of predictions.csv")]
pub enum Answer<'a> {
    Number { prediction: f64, low: f64, high: f64, actual: f64 },
    Class { prediction: Option<&'a str>, confidence: f64, novel: bool, actual: Option<&'a str> },
}

/// All that is said of a step.
#[derive(Serialize)]
struct Whole<'a> {
    time: &'a str,
    channels: Vec<Cleaned<'a>>,
    fused: Vec<Fused<'a>>,
    episodes: Vec<Fault<'a>>,
    predictions: Vec<Predicted<'a>>,
}

impl Step {
    fn names(&self, channels: &[usize]) -> Vec<&str> {
        channels.iter().map(|&channel| self.channels[channel].name.as_str()).collect()
    }

    /// Every channel's value.
    pub fn cleaned(&self) -> impl Iterator<Item = Cleaned<'_>> {
        let channels = self.channels.iter().zip(&self.readings).zip(&self.outcome.checked.channels);
        channels.map(|((channel, &reading), checked)| {
            let (value, flag) = (cleaned_value(reading, checked, 0), checked.flags[0]);
            let filled = !flag.is_usable() && value.is_finite();
            let [value, reading] =
                [value, reading].map(|value| channel.class(value).map_or(Shown::Number(value), Shown::Class));
            Cleaned { time: &self.stamp, channel: &channel.name, value, reading, flag: flag as u8, filled }
        })
    }

    /// Each set of interchangeable channels.
    pub fn fused(&self) -> impl Iterator<Item = Fused<'_>> {
        self.outcome.checked.fused.iter().map(|fused| {
            let members = self.names(&fused.members);
            let value =
                round_within(fused.values[0], reach(&self.outcome.checked.channels[fused.members[0]], 0));
            Fused { time: &self.stamp, channel: members[0], value, members }
        })
    }

    /// The faults that ended at this step, and then those that it revealed.
    pub fn episodes(&self) -> impl Iterator<Item = Fault<'_>> {
        let revealed = self.revealed.iter().map(|&at| &self.open[at]);
        self.outcome.checked.episodes.iter().chain(revealed).map(|episode| self.fault(episode))
    }

    /// `episode`, with names and stamps.
    pub fn fault(&self, episode: &Episode) -> Fault<'_> {
        Fault {
            channel: &self.channels[episode.channel].name,
            kind: kind_name(episode.kind),
            start: self.notation.text(episode.start),
            end: episode.end.map(|end| self.notation.text(end)),
            detected: self.notation.text(episode.detected),
            size: round_within(episode.size, episode.size.abs() / 10.0),
            witnesses: self.names(&episode.witnesses),
        }
    }

    /// Each target's prediction.
    pub fn predictions(&self) -> impl Iterator<Item = Predicted<'_>> {
        self.targets.iter().zip(&self.outcome.predictions).map(|(&channel, predictions)| {
            let (target, actual) = (&self.channels[channel], self.readings[channel]);
            let answer = match predictions[0] {
                targets::Answer::Number(Prediction { value, low, high }) => {
                    let [prediction, low, high] =
                        [value, low, high].map(|part| round_within(part, (high - low) / 2.0));
                    Answer::Number { prediction, low, high, actual }
                }
                targets::Answer::Class(said) => Answer::Class {
                    prediction: target.class(predictions[0].value()),
                    confidence: said.map_or(f64::NAN, |said| (1e4 * said.confidence).round() / 1e4),
                    novel: said.is_some_and(|said| said.novel),
                    actual: target.class(actual),
                },
            };
            Predicted { time: &self.stamp, target: &target.name, answer }
        })
    }
}

impl Serialize for Step {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let whole = Whole {
            time: &self.stamp,
            channels: self.cleaned().collect(),
            fused: self.fused().collect(),
            episodes: self.episodes().collect(),
            predictions: self.predictions().collect(),
        };
        whole.serialize(serializer)
    }
}
