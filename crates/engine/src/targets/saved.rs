//! A target as it is saved.

use std::borrow::Cow;
use std::collections::VecDeque;

use sensemble_learn::saved::{Committee, Unsound, require};
use serde::{Deserialize, Serialize};

use super::class_score::ClassTally;
use super::score::Tally;
use super::target::{Issued, Target};
use crate::network::saved::is_time;
use crate::{Channel, Time};

#[derive(Serialize, Deserialize)]
pub struct SavedTarget<'a> {
    channel: usize,
    last_time: Option<Time>,
    committee: Cow<'a, Committee>,
    /// Predictions with the labels that the committee may not know yet, in order of time.
    withheld: Cow<'a, VecDeque<(Issued, f64)>>,
    /// Predictions whose label may still come, likewise.
    unlabelled: Cow<'a, VecDeque<Issued>>,
    last_label: Option<(Time, f64)>,
    tally: Cow<'a, Tally>,
    class_tally: Cow<'a, ClassTally>,
}

impl Target {
    pub(crate) fn save(&self) -> SavedTarget<'_> {
        SavedTarget {
            channel: self.channel,
            last_time: self.last_time,
            committee: Cow::Borrowed(&self.committee),
            withheld: Cow::Borrowed(&self.withheld),
            unlabelled: Cow::Borrowed(&self.unlabelled),
            last_label: self.last_label,
            tally: Cow::Borrowed(&self.tally),
            class_tally: Cow::Borrowed(&self.class_tally),
        }
    }

    /// Takes a new target, of this `channel` and with so many `inputs`, to where `saved` was at `last_time`.
    pub(crate) fn restore(
        &mut self,
        saved: SavedTarget,
        channel: &Channel,
        inputs: usize,
        last_time: Option<Time>,
    ) -> Result<(), Unsound> {
        let fits = (saved.channel, saved.committee.task()) == (self.channel, self.committee.task())
            && saved.committee.width() <= inputs
            && saved.last_time.is_none_or(|time| Some(time) == last_time);
        require(fits, format_args!("the committee of '{}' is not of its channels and steps", channel.name))?;
        (self.last_time, self.last_label) = (saved.last_time, saved.last_label);
        (self.withheld, self.unlabelled) = (saved.withheld.into_owned(), saved.unlabelled.into_owned());
        (self.tally, self.class_tally) = (saved.tally.into_owned(), saved.class_tally.into_owned());
        self.committee = saved.committee.into_owned();
        require(self.is_sound(), format_args!("the labels or scores of '{}' are impossible", channel.name))?;
        let waiting = self.withheld.iter_mut().map(|(issued, _)| issued).chain(&mut self.unlabelled);
        self.committee.renew_all(waiting.map(|issued| &mut issued.ticket));
        Ok(())
    }

    fn is_sound(&self) -> bool {
        let is_label = |label: f64| self.committee.is_label(label);
        let is_sound = |issued: &Issued| {
            is_time(issued.time)
                && Some(issued.time) <= self.last_time
                && self.committee.admits(&issued.ticket)
                && issued.answer.class().is_none_or(|said| is_label(said.class as f64))
        };
        self.withheld.iter().all(|(issued, label)| is_sound(issued) && is_label(*label))
            && self.withheld.iter().is_sorted_by_key(|(issued, _)| issued.time)
            && self.unlabelled.iter().all(is_sound)
            && self.unlabelled.iter().is_sorted_by_key(|issued| issued.time)
            && self.last_label.is_none_or(|(_, label)| is_label(label))
            && self.tally.is_sound()
            && self.class_tally.is_sound()
    }
}
