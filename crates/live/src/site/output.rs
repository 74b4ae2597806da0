//! What is said of a closed step: the rows that `run --causal` would write for it.

use std::sync::Arc;

use sensemble::{
    Block, Channel, Time,
    engine::{
        Outcome,
        network::{Episode, Upset},
    },
    pipeline::{
        Review, Rows,
        rows::{EpisodeRow, PredictionRow, UpsetRow, Value, names},
        time::Notation,
    },
};
use serde::{Serialize, ser::SerializeStruct};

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
    pub(crate) review: Arc<Review>,
    /// The faults that last.
    pub(crate) open: Vec<Episode>,
    /// The positions in `open` of those that this step revealed.
    pub(crate) revealed: Vec<usize>,
    /// The upset that lasts.
    pub(crate) open_upset: Option<Upset>,
}

/// A channel's value.
#[derive(Serialize)]
pub struct Cleaned<'a> {
    /// The step.
    pub time: &'a str,
    /// The channel.
    pub channel: &'a str,
    /// The reading where it is usable, and otherwise the estimate.
    pub value: Value<'a>,
    /// What was read.
    pub reading: Value<'a>,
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

/// A target's prediction.
#[derive(Serialize)]
pub struct Predicted<'a> {
    /// The step.
    pub time: &'a str,
    /// The channel.
    pub target: &'a str,
    /// What is expected.
    #[serde(flatten)]
    pub answer: PredictionRow<'a>,
}

impl Step {
    fn rows(&self) -> Rows<'_> {
        let block =
            Block { times: std::slice::from_ref(&self.time), columns: self.readings.chunks(1).collect() };
        Rows {
            channels: &self.channels,
            targets: self.targets.clone(),
            block,
            outcome: &self.outcome,
            review: &self.review,
        }
    }

    /// Every channel's value.
    pub fn cleaned(&self) -> impl Iterator<Item = Cleaned<'_>> {
        let rows = self.rows();
        self.channels.iter().enumerate().map(move |(at, channel)| {
            let (value, flag) = (rows.cleaned(at, 0), rows.flags(at)[0]);
            let filled = !self.review.cleaning.keeps(flag) && value.is_finite();
            let [value, reading] = [value, self.readings[at]].map(|value| Value::of(channel, value));
            Cleaned { time: &self.stamp, channel: &channel.name, value, reading, flag: flag as u8, filled }
        })
    }

    /// Each set of interchangeable channels.
    pub fn fused(&self) -> impl Iterator<Item = Fused<'_>> {
        let rows = self.rows();
        self.outcome.checked.fused.iter().enumerate().map(move |(series, fused)| {
            let members = names(&self.channels, &fused.members);
            Fused { time: &self.stamp, channel: members[0], value: rows.fused(series, 0), members }
        })
    }

    /// The faults that ended at this step, and then those that it revealed.
    pub fn episodes(&self) -> impl Iterator<Item = EpisodeRow<'_, String>> {
        let revealed = self.revealed.iter().map(|&at| &self.open[at]);
        self.outcome.checked.episodes.iter().chain(revealed).map(|episode| self.fault(episode))
    }

    /// `episode`, with names and stamps.
    pub fn fault(&self, episode: &Episode) -> EpisodeRow<'_, String> {
        EpisodeRow::new(episode, &self.channels, |time| self.notation.text(time))
    }

    /// An upset that ended at this step, and then one that it revealed.
    pub fn upsets(&self) -> impl Iterator<Item = UpsetRow<'_, String>> {
        let revealed = self.open_upset.iter().filter(|upset| upset.detected == self.time);
        self.outcome.checked.upsets.iter().chain(revealed).map(|upset| self.upset(upset))
    }

    /// `upset`, with names and stamps.
    pub fn upset(&self, upset: &Upset) -> UpsetRow<'_, String> {
        UpsetRow::new(upset, &self.channels, |time| self.notation.text(time))
    }

    /// Each target's prediction.
    pub fn predictions(&self) -> impl Iterator<Item = Predicted<'_>> {
        let rows = self.rows();
        self.targets.iter().enumerate().map(move |(target, &channel)| Predicted {
            time: &self.stamp,
            target: &self.channels[channel].name,
            answer: rows.prediction(target, 0),
        })
    }
}

impl Serialize for Step {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut step = serializer.serialize_struct("Step", 6)?;
        step.serialize_field("time", &self.stamp)?;
        step.serialize_field("channels", &Vec::from_iter(self.cleaned()))?;
        step.serialize_field("fused", &Vec::from_iter(self.fused()))?;
        step.serialize_field("episodes", &Vec::from_iter(self.episodes()))?;
        step.serialize_field("upsets", &Vec::from_iter(self.upsets()))?;
        step.serialize_field("predictions", &Vec::from_iter(self.predictions()))?;
        step.end()
    }
}
