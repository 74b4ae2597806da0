//! One predicted channel: its model, and the predictions that wait for their labels.

use std::collections::VecDeque;

use sensemble_learn::saved::{Committee, Pending};
use sensemble_learn::{Classifier, Explanation, Regimes, classes::tree::Table};
use serde::{Deserialize, Serialize};

use super::Feeds;
use super::answer::Answer;
use super::class_score::{ClassScore, ClassTally};
use super::score::{Score, Tally};
use crate::network::{Checked, grid::blanks};
use crate::{Block, Channel, Clock, Time};

/// A channel that is predicted from the inputs.
#[derive(Clone, Debug)]
pub struct Target {
    pub(super) channel: usize,
    clock: Clock,
    delay: i64,
    pub(super) last_time: Option<Time>,
    pub(super) committee: Committee,
    /// Labels that the model may not know yet, in order of time.
    pub(super) withheld: VecDeque<(Issued, f64)>,
    /// The latest steps without a label, in case one still comes.
    pub(super) unlabelled: VecDeque<Issued>,
    /// The bytes that those two may take, together with the committee's remembered rows.
    room: usize,
    /// The latest label that has arrived, which is the naive answer.
    pub(super) last_label: Option<(Time, f64)>,
    pub(super) tally: Tally,
    pub(super) class_tally: ClassTally,
}

/// A prediction as it was made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Issued {
    pub(super) time: Time,
    pub(super) ticket: Pending,
    pub(super) answer: Answer,
    naive: f64,
}

impl Target {
    pub(crate) fn new(channel: usize, clock: Clock, delay: i64, committee: Committee, room: usize) -> Self {
        let (withheld, unlabelled, tally, class_tally) = Default::default();
        Self {
            channel,
            clock,
            delay,
            last_time: None,
            committee,
            withheld,
            unlabelled,
            room,
            last_label: None,
            tally,
            class_tally,
        }
    }

    /// Its column.
    pub fn channel(&self) -> usize {
        self.channel
    }

    /// In regression, its record since the engine was made, once a prediction has met its label.
    pub fn score(&self) -> Option<Score> {
        self.tally.score()
    }

    /// The same in classification.
    pub fn class_score(&self) -> Option<ClassScore> {
        self.class_tally.score()
    }

    /// Each tree among its learners, by name. [`Engine::input_names`](crate::Engine::input_names) names their inputs.
    pub fn trees(&self) -> Vec<(&str, Table)> {
        self.committee.classifier().map(Classifier::trees).unwrap_or_default()
    }

    /// Predicts each step of `block`. Fails, with the room that would do, if the withheld labels outgrow theirs.
    pub(crate) fn advance(
        &mut self,
        channels: &[Channel],
        block: &Block,
        checked: &Checked,
        feeds: &Feeds,
    ) -> Result<Vec<Answer>, usize> {
        let (mut inputs, mut predictions) = (Vec::new(), Vec::with_capacity(block.times.len()));
        for (row, (&time, &label)) in block.times.iter().zip(block.columns[self.channel]).enumerate() {
            for blank in blanks(self.clock, self.last_time.replace(time), time) {
                self.deliver(blank);
                self.committee.issue(&[]);
            }
            self.deliver(time);
            feeds.gather(channels, block, checked, row, &mut inputs);
            let naive = self.last_label.map_or(f64::NAN, |(_, label)| label);
            let (reply, ticket) = self.committee.issue(&inputs);
            let answer = Answer::new(reply, naive);
            predictions.push(answer);
            let issued = Issued { time, ticket, answer, naive };
            let size = issued.footprint();
            match label.is_finite() {
                true => self.withheld.push_back((issued, label)),
                false => self.unlabelled.push_back(issued),
            }
            self.fit(size, time)?;
        }
        Ok(predictions)
    }

    /// Teaches the labels that have arrived by `now`.
    fn deliver(&mut self, now: Time) {
        let arrived = |(issued, _): &mut (Issued, f64)| issued.time.saturating_add(self.delay) < now;
        while let Some((issued, label)) = self.withheld.pop_front_if(arrived) {
            match &issued.answer {
                Answer::Number(prediction) => self.tally.add(prediction, issued.naive, label),
                Answer::Class(Some(prediction)) => self.class_tally.add(prediction, label as usize),
                Answer::Class(None) => {}
            }
            if self.last_label.is_none_or(|(time, _)| time < issued.time) {
                self.last_label = Some((issued.time, label));
            }
            self.committee.settle(issued.ticket, label);
        }
    }

    /// Gives up on the oldest unlabelled steps as far as needed to keep within its room, at `size` bytes a step.
    fn fit(&mut self, size: usize, now: Time) -> Result<(), usize> {
        let Some(spare) = (self.room / size).checked_sub(self.withheld.len()) else {
            let waited = self.withheld.front().map_or(0, |(oldest, _)| now - oldest.time).max(1);
            return Err(
                (1.1 * (self.room.max(size) as f64) * (self.delay as f64 / waited as f64).max(1.0)) as usize
            );
        };
        let spare = spare.saturating_sub(self.committee.remembered_bytes().div_ceil(size));
        self.unlabelled.drain(..self.unlabelled.len().saturating_sub(spare.max(1)));
        Ok(())
    }

    pub(crate) fn late_label(&mut self, time: Time, label: f64) -> bool {
        let place = self.unlabelled.binary_search_by_key(&time, |issued| issued.time).ok();
        let Some(issued) =
            place.filter(|_| label.is_finite()).and_then(|place| self.unlabelled.remove(place))
        else {
            return false;
        };
        self.withheld.insert(self.withheld.partition_point(|(other, _)| other.time < time), (issued, label));
        true
    }

    fn latest(&self) -> Option<&Issued> {
        let labelled = self.withheld.back().map(|(issued, _)| issued);
        labelled.into_iter().chain(self.unlabelled.back()).max_by_key(|issued| issued.time)
    }

    pub(crate) fn explain(&self) -> Option<Explanation> {
        self.committee.explain(&self.latest()?.ticket)
    }

    pub(crate) fn regimes(&self) -> Option<Regimes> {
        self.committee.regressor()?.regimes()
    }

    pub(crate) fn footprint(&self) -> usize {
        let waiting = self.withheld.len() + self.unlabelled.len();
        self.committee.footprint()
            + self.class_tally.footprint()
            + waiting * self.latest().map_or(0, Issued::footprint)
    }
}

impl Issued {
    fn footprint(&self) -> usize {
        size_of::<(Self, f64)>() + self.ticket.allocated()
    }
}
