//! One step of the whole network, with Gauss-Seidel sweeps to estimate the absent channels.
//!
//! What each channel's witnesses expect is worked out beforehand, as if every reading were sound and every missing
//! one zero. A channel that shows an estimate instead passes the difference on to its dependents.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Agent, screen::Doubt};
use crate::network::{
    Flag, Test,
    estimate::follow,
    faults::Controls,
    faults::agents::{residual::jump_limit, station::Stations},
    identity::Identity,
};

/// An absent channel follows a relative by no more than this in a step: a wild reading may not be withheld yet.
const LARGEST_MOVE: f32 = 2.0;
/// Estimates that rest only on each other stay within this score, or their last one, so as not to run away.
pub(super) const LARGEST_GUESS: f32 = 4.0;
/// How often absent channels revise their estimates in the light of each other's.
const SWEEPS: usize = 2;

/// The channels that are regressed on a given one, each with its factor, for this step and for the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dependents([Vec<(u32, f32)>; 2]);

impl Dependents {
    /// Bytes held.
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.0[0][..]) + size_of_val(&self.0[1][..])
    }
}

pub(super) fn dependents(agents: &[Agent]) -> Vec<Dependents> {
    let mut dependents = vec![Dependents::default(); agents.len()];
    for (channel, agent) in agents.iter().enumerate() {
        for term in &agent.model.regression.terms {
            dependents[term.witness as usize].0[usize::from(term.shift != 0)]
                .push((channel as u32, term.factor));
        }
    }
    dependents
}

/// One channel at one step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    /// The reading's score; after the step, the half-width of the estimate's interval.
    pub score: f32,
    /// What the witnesses expect; after the step, the estimate.
    pub expected: f32,
    pub flag: Flag,
    pub test: Option<Test>,
    /// The reading's weight in later fits.
    pub trust: u8,
}

impl Cell {
    pub fn new(score: f32, expected: f32) -> Self {
        Self { score, expected, flag: Flag::Missing, test: None, trust: 0 }
    }
}

impl Default for Cell {
    fn default() -> Self {
        Self::new(f32::NAN, 0.0)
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
pub(super) struct Slot {
    pub reading: f64,
    /// The reading's score; NaN if there is none.
    pub own: f32,
    /// The score that its dependents' expectations rest on.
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
    /// What the screening made of the reading, if that keeps it from the others, and how many earlier steps that takes back.
    pub verdict: Option<(Flag, Option<Test>)>,
    pub retracted: u32,
    /// Whether an estimate is shown in place of the reading.
    pub absent: bool,
}

/// The working memory of a step. Nothing in it is needed after a stage.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    pub(super) slots: Vec<Slot>,
    /// For a lone step: each channel's raw score, a step ago and now, and its cell.
    pub(super) raw_scores: Vec<[f32; 2]>,
    pub(super) cells: Vec<Cell>,
    pub(super) retractions: Vec<Retraction>,
    /// The values and weights that are being fused.
    pub(super) fusing: Vec<(f64, f64)>,
    /// The channels that show an estimate.
    pub(super) absent: Vec<usize>,
    /// The channels that may have jumped.
    pub(super) jumped: Vec<usize>,
    /// The channels that the screening looks at twice, in order.
    pub(super) doubted: Vec<(usize, Option<Doubt>)>,
    pub(super) stations: Stations,
    pub(super) controls: Controls,
}

impl Workspace {
    pub(super) fn resize(&mut self, identities: &[Identity]) {
        let channels = identities.len();
        if channels != self.slots.len() {
            (self.stations, self.controls) = (Stations::of(identities), Controls::among(identities));
        }
        self.slots.resize(channels, Slot::default());
        self.raw_scores.resize(channels, [0.0; 2]);
        self.cells.resize(channels, Cell::default());
    }

    pub(super) fn begin(&mut self, agents: &mut [Agent], dependents: &[Dependents]) {
        self.absent.clear();
        self.jumped.clear();
        for (channel, agent) in agents.iter_mut().enumerate() {
            agent.model.kalman.predict(&mut agent.state);
            let slot = &mut self.slots[channel];
            slot.shown = if slot.own.is_nan() { 0.0 } else { slot.own };
            slot.absent = slot.own.is_nan()
                | slot.verdict.is_some()
                | agent.withholds()
                | !agent.model.profile.shape.is_linear();
            (slot.before, slot.jump) = (agent.score, 0.0);
            (slot.departure, slot.usual) = (agent.watch.cusum.departure(), agent.model.norms.residual);
            if slot.absent {
                self.absent.push(channel);
            } else if (slot.own - slot.before).abs() > jump_limit(agent.recent_error) {
                self.jumped.push(channel);
            }
            // It showed an estimate at the last step.
            if agent.score != agent.raw_score {
                propagate(&mut self.slots, &dependents[channel].0[1], agent.score - agent.raw_score);
            }
        }
    }

    /// Estimates the absent channels from position `first` on. They may be each other's witnesses, so it takes sweeps.
    pub(super) fn complete(&mut self, agents: &[Agent], dependents: &[Dependents], first: usize) {
        for &channel in &self.absent[first..] {
            let (agent, slots) = (&agents[channel], &self.slots);
            let moved = |other: usize| {
                let Slot { absent, own, before, .. } = slots[other];
                if absent { f32::NAN } else { (own - before).clamp(-LARGEST_MOVE, LARGEST_MOVE) }
            };
            let (moved, unknown) = follow(&agent.model.relatives, moved);
            self.slots[channel].unknown = unknown;
            show(&mut self.slots, dependents, channel, agent.score + moved);
        }
        for _ in 0..SWEEPS {
            for &channel in &self.absent[first..] {
                let agent = &agents[channel];
                let limit = agent.score.abs().max(LARGEST_GUESS);
                let estimate = self.slots[channel].expected + agent.model.kalman.forecast(&agent.state).0;
                show(&mut self.slots, dependents, channel, estimate.max(-limit).min(limit));
            }
        }
    }
}

/// Has a channel show this `score` in place of the one it showed.
#[inline(always)]
fn show(slots: &mut [Slot], dependents: &[Dependents], channel: usize, score: f32) {
    let difference = score - std::mem::replace(&mut slots[channel].shown, score);
    propagate(slots, &dependents[channel].0[0], difference);
}

fn propagate(slots: &mut [Slot], readers: &[(u32, f32)], difference: f32) {
    for &(dependent, factor) in readers {
        slots[dependent as usize].expected += factor * difference;
    }
}
