//! One step of the whole network.
//!
//! What each channel's witnesses expect is worked out beforehand, as if every reading were sound and every missing
//! one zero. A channel that shows an estimate instead tells its audience the difference.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Agent;
use crate::{
    Time,
    network::{Episode, Flag, Network, estimate::follow, faults::spike_limit},
};

/// How often absent channels revise their estimates in the light of each other's.
const SWEEPS: usize = 2;

/// The channels that have a given one as their witness, each with its factor, for this step and for the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Audience([Vec<(u32, f32)>; 2]);

impl Audience {
    /// Bytes held.
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.0[0][..]) + size_of_val(&self.0[1][..])
    }
}

pub(super) fn audiences(agents: &[Agent]) -> Vec<Audience> {
    let mut audiences = vec![Audience::default(); agents.len()];
    for (channel, agent) in agents.iter().enumerate() {
        for term in &agent.model.regression.terms {
            audiences[term.witness as usize].0[usize::from(term.shift != 0)]
                .push((channel as u32, term.factor));
        }
    }
    audiences
}

/// One channel at one step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    /// The reading's score; once played, the reach of the estimate's interval.
    pub score: f32,
    /// What the witnesses expect; once played, the estimate.
    pub expected: f32,
    pub flag: Flag,
    /// The reading's weight in later fits.
    pub trust: u8,
}

impl Cell {
    pub fn laid(score: f32, expected: f32) -> Self {
        Self { score, expected, flag: Flag::Missing, trust: 0 }
    }
}

impl Default for Cell {
    fn default() -> Self {
        Self::laid(f32::NAN, 0.0)
    }
}

/// These entries of a channel's history have turned out to be faulty.
#[derive(Clone, Debug)]
pub(super) struct Retraction {
    pub channel: usize,
    pub entries: Range<usize>,
}

/// What one agent shows the others during a step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Seat {
    pub reading: f64,
    /// The reading's score; NaN if there is none.
    pub own: f32,
    /// The score that its audience has been told.
    pub shown: f32,
    /// Its score one step ago.
    pub before: f32,
    /// What the witnesses expect.
    pub expected: f32,
    /// The size of a jump, in multiples of the limit; zero for none.
    pub jump: f32,
    /// The evidence, before this step, that it has departed from its witnesses.
    pub departure: f32,
    /// The usual size of its residual.
    pub usual: f32,
    /// If it is absent, the share of its variance that the relatives who are present leave unknown.
    pub unknown: f32,
    /// Whether an estimate is shown in place of the reading.
    pub absent: bool,
}

/// The working memory of a step. Nothing in it is needed after a stage.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(super) seats: Vec<Seat>,
    /// For a lone step: each channel's score as the others first hear it, a step ago and now, and its cell.
    pub(super) heard: Vec<[f32; 2]>,
    pub(super) cells: Vec<Cell>,
    pub(super) retractions: Vec<Retraction>,
    /// The values and weights that are being fused.
    pub(super) voices: Vec<(f64, f64)>,
    /// The channels that show an estimate.
    pub(super) absent: Vec<usize>,
    /// The channels that may have jumped.
    pub(super) jumped: Vec<usize>,
}

impl Network {
    /// Plays the step whose readings and expectations are in the seats, and gives each channel's cell to `keep`.
    #[inline(always)]
    pub(super) fn play(
        &mut self,
        time: Time,
        episodes: &mut Vec<Episode>,
        mut keep: impl FnMut(usize, Cell),
    ) {
        let Self { agents, audiences, table, .. } = self;
        table.seat(agents, audiences);
        table.complete(agents, audiences, 0);
        let waiting = table.absent.len();
        table.withhold_jumps(agents);
        table.complete(agents, audiences, waiting);

        let (step, entry) = (self.schedule.steps(), self.times.len());
        let linear = agents.iter_mut().enumerate().filter(|(_, agent)| agent.model.profile.shape.is_linear());
        for (channel, agent) in linear {
            let (cell, steps) = agent.conclude(&table.seats, channel, time, step, episodes);
            keep(channel, cell);
            if steps > 0 {
                table.retractions.push(Retraction { channel, entries: entry.saturating_sub(steps)..entry });
            }
        }
        self.times.push(time);
        self.schedule.pass();
    }
}

impl Table {
    pub(super) fn resize(&mut self, channels: usize) {
        self.seats.resize(channels, Seat::default());
        self.heard.resize(channels, [0.0; 2]);
        self.cells.resize(channels, Cell::default());
    }

    fn seat(&mut self, agents: &mut [Agent], audiences: &[Audience]) {
        self.absent.clear();
        self.jumped.clear();
        for (channel, agent) in agents.iter_mut().enumerate() {
            agent.model.wander.advance(&mut agent.belief);
            let seat = &mut self.seats[channel];
            seat.shown = if seat.own.is_nan() { 0.0 } else { seat.own };
            seat.absent = seat.own.is_nan() | agent.withholds() | !agent.model.profile.shape.is_linear();
            (seat.before, seat.jump) = (agent.score, 0.0);
            (seat.departure, seat.usual) = (agent.watch.trails.departure(), agent.model.norms.residual);
            if seat.absent {
                self.absent.push(channel);
            } else if (seat.own - seat.before).abs() > spike_limit(agent.surprise) {
                self.jumped.push(channel);
            }
            // It showed an estimate at the last step.
            if agent.score != agent.heard {
                tell(&mut self.seats, &audiences[channel].0[1], agent.score - agent.heard);
            }
        }
    }

    /// Estimates the absent channels from position `first` on. They may be each other's witnesses, so it takes sweeps.
    fn complete(&mut self, agents: &[Agent], audiences: &[Audience], first: usize) {
        for &channel in &self.absent[first..] {
            let (agent, seats) = (&agents[channel], &self.seats);
            let moved = |other: usize| {
                if seats[other].absent { f32::NAN } else { seats[other].own - seats[other].before }
            };
            // A wild reading among them may not have been withheld yet.
            let (moved, unknown) = follow(&agent.model.relatives, |other| moved(other).clamp(-2.0, 2.0));
            self.seats[channel].unknown = unknown;
            show(&mut self.seats, audiences, channel, agent.score + moved);
        }
        for _ in 0..SWEEPS {
            for &channel in &self.absent[first..] {
                let agent = &agents[channel];
                // Estimates that rest only on each other must not run away.
                let limit = agent.score.abs().max(4.0);
                let estimate = self.seats[channel].expected + agent.model.wander.expect(&agent.belief).0;
                show(&mut self.seats, audiences, channel, estimate.max(-limit).min(limit));
            }
        }
    }
}

/// Has a channel show this `score` in place of the one it showed.
#[inline(always)]
fn show(seats: &mut [Seat], audiences: &[Audience], channel: usize, score: f32) {
    let difference = score - std::mem::replace(&mut seats[channel].shown, score);
    tell(seats, &audiences[channel].0[0], difference);
}

fn tell(seats: &mut [Seat], audience: &[(u32, f32)], difference: f32) {
    for &(listener, factor) in audience {
        seats[listener as usize].expected += factor * difference;
    }
}
