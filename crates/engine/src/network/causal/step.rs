//! One step of the whole network.
//!
//! What each channel's witnesses expect is worked out beforehand, as if every reading were sound and every missing
//! one zero. A channel that shows an estimate instead tells its audience the difference.

use serde::{Deserialize, Serialize};

use super::{Agent, stage::Part};
use crate::{
    Time,
    network::{Episode, Flag, Network, estimate::Shape, faults::spike_limit},
};

/// How often absent channels revise their estimates in the light of each other's.
const SWEEPS: usize = 3;

/// The channels that have a given one as their witness, each with its factor, for this step and for the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Audience([Vec<(u32, f32)>; 2]);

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
#[derive(Clone, Copy)]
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

/// The `steps` before `row` have turned out to be faulty.
pub(super) struct Retraction {
    pub channel: usize,
    pub row: usize,
    pub steps: usize,
}

/// What one agent shows the others during a step.
#[derive(Clone, Copy, Default)]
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
    /// Whether an estimate is shown in place of the reading.
    pub absent: bool,
}

/// The working memory of a stage.
#[derive(Default)]
pub(super) struct Table {
    /// Channel by channel.
    pub cells: Vec<Cell>,
    seats: Vec<Seat>,
    /// The channels that show an estimate, with that estimate.
    absent: Vec<(usize, f32)>,
    /// The channels that may have jumped.
    jumped: Vec<usize>,
}

impl Network {
    /// Plays the steps laid out in the table's cells, `stride` to a channel.
    pub(super) fn play(
        &mut self,
        table: &mut Table,
        stride: usize,
        times: &[Time],
        parts: &[Part],
        episodes: &mut Vec<Episode>,
    ) -> Vec<Retraction> {
        let mut retractions = Vec::new();
        let Self { agents, audiences, .. } = self;
        table.seats.resize(agents.len(), Seat::default());
        for (row, &time) in times.iter().enumerate() {
            table.seat(agents, audiences, parts, row, stride);
            table.complete(agents, audiences, 0);
            let waiting = table.absent.len();
            table.withhold_jumps(agents);
            table.complete(agents, audiences, waiting);

            let step = self.schedule.steps() + row as u64;
            let linear =
                agents.iter_mut().enumerate().filter(|(_, agent)| agent.model.profile.shape.is_linear());
            for (channel, agent) in linear {
                let (cell, steps) = agent.conclude(&table.seats, channel, time, step, episodes);
                table.cells[channel * stride + row] = cell;
                if steps > 0 {
                    retractions.push(Retraction { channel, row, steps });
                }
            }
        }
        retractions
    }
}

impl Table {
    fn seat(
        &mut self,
        agents: &mut [Agent],
        audiences: &[Audience],
        parts: &[Part],
        row: usize,
        stride: usize,
    ) {
        // In a loop of their own, these scattered reads wait for memory together instead of in turn.
        for ((seat, cells), part) in self.seats.iter_mut().zip(self.cells.chunks_exact(stride)).zip(parts) {
            (seat.reading, seat.own, seat.expected) =
                (part.readings[row], cells[row].score, cells[row].expected);
        }
        self.absent.clear();
        self.jumped.clear();
        for (channel, agent) in agents.iter_mut().enumerate() {
            agent.model.wander.advance(&mut agent.belief);
            let seat = &mut self.seats[channel];
            seat.shown = if seat.own.is_nan() { 0.0 } else { seat.own };
            seat.absent = seat.own.is_nan() | agent.withholds() | !agent.model.profile.shape.is_linear();
            (seat.before, seat.jump) = (agent.score, 0.0);
            (seat.departure, seat.usual) = (agent.watch.departure(), agent.model.norms.residual);
            if seat.absent {
                self.absent.push((channel, agent.score));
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
        let absent = &mut self.absent[first..];
        for sweep in 0..=SWEEPS {
            for (channel, score) in absent.iter_mut().filter(|_| sweep > 0) {
                let agent = &agents[*channel];
                // Estimates that rest only on each other must not run away.
                let limit = agent.score.abs().max(4.0);
                *score = (self.seats[*channel].expected + agent.model.wander.expect(&agent.belief).0)
                    .clamp(-limit, limit);
            }
            for &(channel, score) in absent.iter() {
                let difference = score - std::mem::replace(&mut self.seats[channel].shown, score);
                tell(&mut self.seats, &audiences[channel].0[0], difference);
            }
        }
    }

    /// Keeps from the others each reading that jumped away from both its witnesses and its own past.
    fn withhold_jumps(&mut self, agents: &[Agent]) {
        self.jumped.retain(|&channel| {
            let (seat, agent) = (&mut self.seats[channel], &agents[channel]);
            let moved = (seat.own - seat.before).abs();
            let (residual, variance) = agent.model.wander.expect(&agent.belief);
            let error = (seat.own - seat.expected - residual).abs();
            let usual = agent
                .surprise
                .max(agent.model.profile.resolution)
                .max(0.7 * (variance + agent.blindness).sqrt());
            // When the witnesses jump too, only the size of the event is in doubt.
            let expected_move = (seat.expected + residual - seat.before).abs();
            let jump = moved.min(error) / (spike_limit(usual) + 2.0 * expected_move);
            let admitted =
                agent.watch.case.as_ref().is_none_or(|case| case.admits_jump(agent.model.standing));
            seat.jump =
                if jump > 1.0 && admitted && agent.model.profile.shape == Shape::Level { jump } else { 0.0 };
            seat.jump > 0.0
        });
        for &channel in &self.jumped {
            // A jump that the peers made as well is news, not a fault.
            let moved = |c: usize| self.seats[c].shown - self.seats[c].before;
            let shares_it = |&&peer: &&u32| (moved(peer as usize) / moved(channel)).abs() > 0.4;
            let peers = &agents[channel].model.peers;
            if 2 * peers.iter().filter(shares_it).count() >= peers.len().max(1) {
                self.seats[channel].jump = 0.0;
            } else {
                self.seats[channel].absent = true;
                self.absent.push((channel, self.seats[channel].before));
            }
        }
    }
}

fn tell(seats: &mut [Seat], audience: &[(u32, f32)], difference: f32) {
    for &(listener, factor) in audience {
        seats[listener as usize].expected += factor * difference;
    }
}
