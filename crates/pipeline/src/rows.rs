//! Results as typed rows, with names and with the digits that they deserve. Files, topics and frames only spell them.

use std::ops::Range;

use sensemble_core::{Channel, Flag, Time};
use sensemble_engine::{
    Block, Outcome,
    network::{CheckedChannel, Episode, Upset},
    targets::{Answer, Prediction},
};
use serde::Serialize;

use crate::{Review, round_within};

/// The results of some steps. A row is a position in the block, and a target one in `targets`.
#[derive(Clone)]
pub struct Rows<'a> {
    /// One for each column of the block.
    pub channels: &'a [Channel],
    /// The channel of each of the outcome's predictions.
    pub targets: Vec<usize>,
    /// The readings.
    pub block: Block<'a>,
    /// What the engine made of them.
    pub outcome: &'a Outcome,
    /// What the user has said of them.
    pub review: &'a Review,
}

/// A value, as its channel holds it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value<'a> {
    /// NaN if there is none.
    Number(f64),
    /// The name of a class.
    Class(&'a str),
}

impl<'a> Value<'a> {
    /// What `number` stands for in `channel`.
    pub fn of(channel: &'a Channel, number: f64) -> Self {
        channel.class(number).map_or(Self::Number(number), Self::Class)
    }
}

/// A row of `predictions.csv`, after its time and target.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(untagged)]
#[expect(missing_docs, reason = "the fields are the columns")]
pub enum PredictionRow<'a> {
    Number { prediction: f64, low: f64, high: f64, actual: f64 },
    Class { prediction: Option<&'a str>, confidence: f64, novel: bool, actual: Option<&'a str> },
}

/// A row of `episodes.csv`, with its times as `T`.
#[derive(Clone, Debug, Serialize)]
pub struct EpisodeRow<'a, T = Time> {
    /// The faulty channel.
    pub channel: &'a str,
    /// What went wrong.
    pub kind: &'static str,
    /// The first faulty step.
    pub start: T,
    /// The last, once it has ended.
    pub end: Option<T>,
    /// When the evidence was enough.
    pub detected: T,
    /// The typical error; for a change of gain, the factor.
    pub size: f64,
    /// The channels that showed it.
    pub witnesses: Vec<&'a str>,
    /// The test that called it.
    pub test: &'static str,
}

impl<'a, T> EpisodeRow<'a, T> {
    /// The row of `episode`, with each of its times as `spell` gives it.
    pub fn new(episode: &Episode, channels: &'a [Channel], spell: impl Fn(Time) -> T) -> Self {
        Self {
            channel: &channels[episode.channel].name,
            kind: episode.kind.name(),
            start: spell(episode.start),
            end: episode.end.map(&spell),
            detected: spell(episode.detected),
            size: round_within(episode.size, episode.size.abs() / 10.0),
            witnesses: names(channels, &episode.witnesses),
            test: episode.test.name(),
        }
    }
}

/// A row of `upsets.csv`, with its times as `T`.
#[derive(Clone, Debug, Serialize)]
pub struct UpsetRow<'a, T = Time> {
    /// The first step that was out of the usual.
    pub start: T,
    /// The last, once it has ended.
    pub end: Option<T>,
    /// When the evidence was enough.
    pub detected: T,
    /// The channels that showed it.
    pub channels: Vec<&'a str>,
}

impl<'a, T> UpsetRow<'a, T> {
    /// The row of `upset`, with each of its times as `spell` gives it.
    pub fn new(upset: &Upset, channels: &'a [Channel], spell: impl Fn(Time) -> T) -> Self {
        Self {
            start: spell(upset.start),
            end: upset.end.map(&spell),
            detected: spell(upset.detected),
            channels: names(channels, &upset.channels),
        }
    }
}

/// The names of the channels at these `positions`.
pub fn names<'a>(channels: &'a [Channel], positions: &[usize]) -> Vec<&'a str> {
    positions.iter().map(|&position| channels[position].name.as_str()).collect()
}

impl<'a> Rows<'a> {
    /// A channel's reading where it is kept, and otherwise its estimate.
    pub fn cleaned(&self, channel: usize, row: usize) -> f64 {
        self.cleaned_column(channel, row..row + 1).next().unwrap_or(f64::NAN)
    }

    /// The same for several rows.
    pub fn cleaned_column(&self, channel: usize, rows: Range<usize>) -> impl Iterator<Item = f64> + use<'a> {
        let (readings, checked) = (self.block.columns[channel], &self.outcome.checked.channels[channel]);
        let (times, review, is_corrected) = (self.block.times, self.review, self.review.corrects(channel));
        let cleaning = review.cleaning;
        rows.map(
            #[inline(always)]
            move |row| match cleaning.keeps(checked.flags[row]) {
                true if is_corrected => review.corrected(channel, times[row], readings[row]),
                true => readings[row],
                false => round_within(checked.estimates[row], half_width(checked, row)),
            },
        )
    }

    /// The rows in which a channel's cleaned value is not its reading.
    pub fn changed(&self, channel: usize) -> impl Iterator<Item = usize> + use<'a> {
        let (readings, checked) = (self.block.columns[channel], &self.outcome.checked.channels[channel]);
        let (times, review, is_corrected) = (self.block.times, self.review, self.review.corrects(channel));
        let is_changed = move |&(row, &flag): &(usize, &Flag)| match review.cleaning.keeps(flag) {
            true => is_corrected && review.corrected(channel, times[row], readings[row]) != readings[row],
            false => !readings[row].is_nan() || !checked.estimates[row].is_nan(),
        };
        checked.flags.iter().enumerate().filter(is_changed).map(|(row, _)| row)
    }

    /// The 90% interval of a cleaned value that is an estimate.
    pub fn interval(&self, channel: usize, row: usize) -> [f64; 2] {
        let checked = &self.outcome.checked.channels[channel];
        let estimate =
            if self.review.cleaning.keeps(checked.flags[row]) { f64::NAN } else { checked.estimates[row] };
        let ends = [estimate - f64::from(checked.below[row]), estimate + f64::from(checked.above[row])];
        ends.map(|end| round_within(self.channels[channel].limits.clamp(end), half_width(checked, row)))
    }

    /// How a cleaned value that is not the reading came about.
    pub fn method(&self, channel: usize, row: usize) -> &'static str {
        match self.flags(channel)[row] {
            flag if self.review.cleaning.keeps(flag) => "calibrated",
            _ if self.cleaned(channel, row).is_nan() => "removed",
            Flag::Missing => "filled",
            _ => "replaced",
        }
    }

    /// The verdicts on a channel's readings.
    pub fn flags(&self, channel: usize) -> &'a [Flag] {
        &self.outcome.checked.channels[channel].flags
    }

    /// The joint reading of one of the outcome's sets of interchangeable channels.
    pub fn fused(&self, series: usize, row: usize) -> f64 {
        let checked = &self.outcome.checked;
        let fused = &checked.fused[series];
        round_within(fused.values[row], half_width(&checked.channels[fused.members[0]], row))
    }

    /// What was predicted of a target, and its label if there is one.
    pub fn prediction(&self, target: usize, row: usize) -> PredictionRow<'a> {
        let channel = self.targets[target];
        let (answer, actual) = (self.outcome.predictions[target][row], self.block.columns[channel][row]);
        match answer {
            Answer::Number(Prediction { value, low, high }) => {
                let [prediction, low, high] =
                    [value, low, high].map(|part| round_within(part, (high - low) / 2.0));
                PredictionRow::Number { prediction, low, high, actual }
            }
            Answer::Class(said) => PredictionRow::Class {
                prediction: self.channels[channel].class(answer.value()),
                confidence: said.map_or(f64::NAN, |said| (1e4 * said.confidence).round() / 1e4),
                novel: said.is_some_and(|said| said.novel),
                actual: self.channels[channel].class(actual),
            },
        }
    }
}

/// Half the width of a step's 90% interval.
#[inline]
pub fn half_width(checked: &CheckedChannel, row: usize) -> f64 {
    f64::from(checked.below[row] + checked.above[row]) / 2.0
}
