//! The agents that propose answers.
//!
//! A member sees a *row*: the label in lane 0, then the features in its view, all in units near one.

pub mod boxes;
pub mod contexts;
pub mod history;
pub mod linear;
mod lookup;
pub mod neural;
pub mod specialists;

use sensemble_core::{
    linalg::ridge::MAX_BLOCKS,
    simd::{LANES, Lanes},
};
use serde::{Deserialize, Serialize};

use crate::committee::Sitter;
use crate::registry::{Entry, Recipe};
use boxes::Boxes;
use contexts::Contexts;
use linear::Linear;
use lookup::Lookup;
use neural::Neural;
use specialists::Specialists;

/// Added to every variance that is divided by, so that a feature which stands still has no say.
const FLOOR: f32 = 1e-6;
/// The least ridge penalty, as a share of the variance: `f32` cannot tell closer features apart.
const LEAST_PENALTY: f32 = 1e-4;

/// What a committee asks of its members.
pub trait Agent {
    /// Its answer for `row`, whose label it ignores.
    fn propose(&self, row: &[Lanes]) -> f32;
    /// Learns `row`, and may overwrite it.
    fn learn(&mut self, row: &mut [Lanes]);
    /// Labels have stopped, so it may go over what it remembers with no regard for the latest.
    fn rest(&mut self) {}
    /// From now on rows use `width` lanes. The new ones were zero until now.
    fn widen(&mut self, width: usize);
    /// Makes it as if `lane` had always been zero, so that another feature can have it. Only a member that
    /// [holds tryouts](Sitter::holds_tryouts) is asked to.
    fn forget(&mut self, _lane: usize) {}
    /// The bytes that it holds.
    fn footprint(&self) -> usize;
}

/// How to make a member.
#[derive(Clone, Copy, Debug)]
pub enum Design {
    /// See [`Linear::new`].
    Linear { memory: u16, caution: u16 },
    /// See [`Contexts::new`].
    Contexts { populations: usize, litter: usize, span: usize },
    /// See [`Boxes::new`].
    Boxes { reach: f32 },
    /// See [`Neural::new`].
    Neural { pace: u64 },
    /// See [`Specialists`].
    Specialists,
    /// See [`Lookup`].
    Lookup,
}

/// Any member, in a form that can be saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Member {
    Linear(Linear),
    Contexts(Contexts),
    Boxes(Boxes),
    Neural(Neural),
    Specialists(Specialists),
    Lookup(Lookup),
}

impl Sitter for Member {
    type Design = Design;

    fn recipes(entry: &Entry) -> &[Recipe<Design>] {
        entry.members
    }

    fn appetite(design: Design) -> usize {
        match design {
            Design::Linear { .. } | Design::Lookup => 0,
            Design::Specialists => 2,
            Design::Contexts { populations, .. } => 2 * populations,
            Design::Boxes { .. } | Design::Neural { .. } => 1,
        }
    }

    fn build(design: Design, bytes: usize, alone: bool, seed: u64) -> Self {
        match design {
            Design::Linear { memory, caution } => Self::Linear(Linear::new(memory.into(), caution.into())),
            Design::Contexts { populations, litter, span } => {
                Self::Contexts(Contexts::new(populations, litter, span, bytes, seed))
            }
            Design::Boxes { reach } => Self::Boxes(Boxes::new(reach, bytes)),
            Design::Neural { pace } => Self::Neural(Neural::new(pace, bytes, seed)),
            Design::Specialists => Self::Specialists(Specialists::new(alone, bytes, seed)),
            Design::Lookup => Self::Lookup(Lookup::new()),
        }
    }

    fn widest(&self) -> usize {
        match self {
            Self::Linear(_) | Self::Specialists(_) => MAX_BLOCKS * LANES,
            Self::Contexts(_) | Self::Boxes(_) => LANES,
            Self::Neural(_) => neural::WIDEST,
            Self::Lookup(_) => lookup::WIDEST,
        }
    }

    fn holds_tryouts(&self) -> bool {
        !matches!(self, Self::Specialists(_) | Self::Lookup(_))
    }

    fn can_bend(&self) -> bool {
        !matches!(self, Self::Linear(_))
    }

    fn probe(&self, row: &[Lanes], _round: u64) -> (f32, f32) {
        (row[0].0[0], self.agent().propose(row))
    }

    fn learn(&mut self, row: &mut [Lanes]) {
        self.agent_mut().learn(row);
    }

    fn widen(&mut self, width: usize) {
        self.agent_mut().widen(width);
    }

    fn forget(&mut self, lane: usize) {
        self.agent_mut().forget(lane);
    }

    fn footprint(&self) -> usize {
        self.agent().footprint()
    }
}

impl Member {
    pub fn agent(&self) -> &dyn Agent {
        match self {
            Self::Linear(agent) => agent,
            Self::Contexts(agent) => agent,
            Self::Boxes(agent) => agent,
            Self::Neural(agent) => agent,
            Self::Specialists(agent) => agent,
            Self::Lookup(agent) => agent,
        }
    }

    pub fn agent_mut(&mut self) -> &mut dyn Agent {
        match self {
            Self::Linear(agent) => agent,
            Self::Contexts(agent) => agent,
            Self::Boxes(agent) => agent,
            Self::Neural(agent) => agent,
            Self::Specialists(agent) => agent,
            Self::Lookup(agent) => agent,
        }
    }
}

/// Makes room for `more`, doubling as a `Vec` does but never past `limit`.
fn reserve<T>(items: &mut Vec<T>, more: usize, limit: usize) {
    if items.len() + more > items.capacity() {
        items.reserve_exact(items.len().min(limit - items.len()).max(more));
    }
}
