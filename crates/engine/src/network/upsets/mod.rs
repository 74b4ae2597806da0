//! Statistical process monitoring: a control chart per channel, and a vote among those that are out of control.
//!
//! This is Bosse's rule that a stimulus which several sensors share is an event, and a lone one a failing sensor.

mod chart;
mod course;
mod vote;

use std::ops::Range;

use sensemble_core::Flag;
use serde::{Deserialize, Serialize};

pub use self::vote::Voters;
use self::{
    chart::Chart,
    course::Course,
    vote::{LONE_VOTE, VOTE},
};
use super::findings::{Checked, Upset};
use crate::{Block, Time};

/// The steps between two renewals of the limits.
const BATCH: usize = 16;
/// A vote must stand for this many steps to begin an upset, and so must the calm that ends it.
const PERSISTENCE: u32 = 4;
/// A change that has lasted this many steps is the new normal.
const LONGEST: u32 = 1024;

/// Watches all channels for upsets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Monitor {
    charts: Vec<Chart>,
    /// The steps taken of this batch.
    taken: usize,
    phase: Phase,
    /// A batch's departures for each channel.
    #[serde(skip)]
    departures: Vec<[f32; BATCH]>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum Phase {
    #[default]
    Usual,
    /// Enough channels are beyond their limits `since` then, and have voted for the last `steps`.
    Warning {
        since: Time,
        steps: u32,
    },
    Upset(Course),
    /// An upset has ended within this batch. The charts of these channels begin again.
    Ended {
        changed: Vec<usize>,
    },
}

impl Monitor {
    /// The most bytes that it holds for a channel.
    pub const BYTES_PER_CHANNEL: usize = size_of::<Chart>();

    /// The upset that has not ended.
    pub fn open(&self) -> Option<&Upset> {
        if let Phase::Upset(course) = &self.phase { Some(&course.upset) } else { None }
    }

    /// Goes on with an upset that was open at the step `now`.
    pub fn resume(&mut self, upset: Upset, now: Time) {
        self.phase = Phase::Upset(Course::new(upset, now));
    }

    /// Takes the `rows` of `block`, whose flags are in `checked`, and adds the upsets that end to that.
    pub fn watch(&mut self, block: &Block, mut rows: Range<usize>, voters: Voters, checked: &mut Checked) {
        self.charts.resize_with(block.columns.len(), Chart::default);
        self.departures.resize(block.columns.len(), [0.0; BATCH]);
        while !rows.is_empty() {
            let part = rows.start..rows.end.min(rows.start + BATCH - self.taken);
            let mut is_any_out = false;
            for (channel, (chart, departures)) in self.charts.iter_mut().zip(&mut self.departures).enumerate()
            {
                if voters.is_watched(channel) {
                    let (flags, departures) =
                        (&checked.channels[channel].flags, &mut departures[..part.len()]);
                    chart.take(&block.columns[channel][part.clone()], &flags[part.clone()], departures);
                    is_any_out |= departures.iter().fold(false, |any, &departure| any | (departure > 1.0));
                }
            }
            if is_any_out || !matches!(self.phase, Phase::Usual) {
                for (at, row) in part.clone().enumerate() {
                    let is_sound = |channel: usize| checked.channels[channel].flags[row] != Flag::Suspect;
                    let ended = self.step(block.times[row], at, voters, is_sound);
                    checked.upsets.extend(ended);
                }
            }
            (rows.start, self.taken) = (part.end, (self.taken + part.len()) % BATCH);
            if self.taken == 0 {
                self.renew_limits();
            }
        }
    }

    /// Takes the step whose departures are `at` this position, and gives an upset that it ends.
    fn step(
        &mut self,
        time: Time,
        at: usize,
        voters: Voters,
        is_sound: impl Fn(usize) -> bool,
    ) -> Option<Upset> {
        let departures = || self.departures.iter().map(|departures| departures[at]);
        let agree = |vote: f32, lone_vote: f32| {
            let out = departures().enumerate().filter(|&(_, departure)| departure > vote);
            let out = Vec::from_iter(out.map(|(channel, _)| channel));
            let ready = || self.charts.iter().filter(|chart| chart.is_ready()).count();
            let may_stand_alone =
                |channel: usize| self.departures[channel][at] > lone_vote && is_sound(channel);
            !out.is_empty() && voters.agree(&out, ready(), may_stand_alone)
        };
        let warning = match self.phase {
            Phase::Usual => Some((time, 0)),
            Phase::Warning { since, steps } => Some((since, steps)),
            _ => None,
        };
        if let Some((since, steps)) = warning {
            self.phase = match () {
                () if !agree(1.0, 1.0) => Phase::Usual,
                () if !agree(VOTE, LONE_VOTE) => Phase::Warning { since, steps: 0 },
                () if steps + 1 < PERSISTENCE => Phase::Warning { since, steps: steps + 1 },
                () => {
                    let upset = Upset { start: since, end: None, detected: time, channels: Vec::new() };
                    Phase::Upset(Course::new(upset, time))
                }
            };
        }
        let Phase::Upset(course) = &mut self.phase else { return None };
        course.follow(time, departures());
        let has_stayed = course.steps >= LONGEST;
        if course.calm < PERSISTENCE && !has_stayed {
            return None;
        }
        let ended = Upset { end: Some(course.last_strong), ..course.upset.clone() };
        self.phase = Phase::Ended { changed: if has_stayed { ended.channels.clone() } else { Vec::new() } };
        Some(ended)
    }

    fn renew_limits(&mut self) {
        match &self.phase {
            Phase::Usual | Phase::Warning { .. } => self.charts.iter_mut().for_each(Chart::learn),
            Phase::Upset(_) => {}
            Phase::Ended { changed } => {
                self.charts.iter_mut().for_each(Chart::recover);
                changed.iter().for_each(|&channel| self.charts[channel] = Chart::default());
                self.phase = Phase::Usual;
            }
        }
    }
}
