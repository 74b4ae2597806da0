//! Statistical process monitoring: a control chart per channel, and a vote among those that are out of control.
//!
//! This is Bosse's rule that a stimulus which several sensors share is an event, and a lone one a failing sensor.
//! An upset lasts as long as the sum of its channels' soft-thresholded statistics stays near its peak.

mod chart;

use std::ops::Range;

use sensemble_core::{Flag, Kind};
use serde::{Deserialize, Serialize};

use self::chart::Chart;
use super::{Checked, groups::Links, identity::Identity};
use crate::{Block, Time};

/// The steps between two renewals of the limits.
const BATCH: usize = 16;
/// The departure, in limits, at which a channel votes for an upset.
const VOTE: f32 = 1.4;
/// The same for a channel that is the only witness.
const LONE_VOTE: f32 = 1.5;
/// An upset takes the vote of one in this many channels.
const CHANNELS_PER_VOTE: usize = 50;
/// A vote must stand for this many steps to begin an upset, and so must the calm that ends it.
const PERSISTENCE: u32 = 4;
/// A channel is back to its usual ways below this departure.
const SETTLED: f32 = 0.6;
/// An upset is over when this share of its greatest strength is left.
const REMAINDER: f32 = 0.3;
/// A change that has lasted this many steps is the new normal.
const LONGEST: u32 = 1024;

/// A change of the process itself, seen by sensors that are sound.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upset {
    /// The first step that was out of the usual.
    pub start: Time,
    /// The last, or `None` while it lasts.
    pub end: Option<Time>,
    /// When the evidence was enough.
    pub detected: Time,
    /// The channels that showed it, in the order in which they did.
    pub channels: Vec<usize>,
}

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

/// An upset that lasts.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Course {
    upset: Upset,
    /// Whether each channel is among the upset's.
    is_member: Vec<bool>,
    steps: u32,
    peak: f32,
    /// The last step at which it was strong, and how many have come since.
    last_strong: Time,
    calm: u32,
}

impl Course {
    fn new(upset: Upset, now: Time) -> Self {
        let mut is_member = vec![false; upset.channels.iter().max().map_or(0, |last| last + 1)];
        upset.channels.iter().for_each(|&channel| is_member[channel] = true);
        Self { upset, is_member, steps: 0, peak: 0.0, last_strong: now, calm: 0 }
    }

    fn follow(&mut self, time: Time, departures: impl ExactSizeIterator<Item = f32>) {
        self.is_member.resize(departures.len(), false);
        let mut strength = 0.0;
        for (channel, (departure, is_member)) in departures.zip(&mut self.is_member).enumerate() {
            if departure > VOTE && !std::mem::replace(is_member, true) {
                self.upset.channels.push(channel);
            }
            strength += if *is_member { (departure - SETTLED).max(0.0) } else { 0.0 };
        }
        (self.steps, self.peak) = (self.steps + 1, self.peak.max(strength));
        (self.last_strong, self.calm) =
            if strength > REMAINDER * self.peak { (time, 0) } else { (self.last_strong, self.calm + 1) };
    }
}

/// What the monitor is told of the channels.
#[derive(Clone, Copy)]
pub struct Voters<'a> {
    pub identities: &'a [Identity],
    pub links: &'a Links,
}

impl Voters<'_> {
    /// Totals, showers and angles have no usual level, and a set-point is no sensor.
    fn is_watched(&self, channel: usize) -> bool {
        let Identity { channel, testifies, .. } = &self.identities[channel];
        *testifies && matches!(channel.kind, Kind::Level | Kind::Maximum | Kind::Minimum | Kind::Switch)
    }

    /// Whether the channels that are beyond their limits, `out`, stand for the process, of which `ready` are watched.
    ///
    /// One alone does so only in a small network, where no other sensor could have seen the same, and no test doubts it.
    fn agree(&self, out: &[usize], ready: usize, may_stand_alone: impl Fn(usize) -> bool) -> bool {
        let is_copy = |channel: usize| {
            let copies = self.links.of(channel).iter().filter(|link| link.copy);
            copies
                .map(|link| link.other as usize)
                .any(|other| other < channel && out.binary_search(&other).is_ok())
        };
        let votes = out.iter().filter(|&&channel| !is_copy(channel)).count();
        let is_sole_witness =
            |&channel: &usize| may_stand_alone(channel) && self.links.peers(channel).is_empty();
        votes * CHANNELS_PER_VOTE >= ready && (votes > 1 || ready > 1 && out.iter().any(is_sole_witness))
    }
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
