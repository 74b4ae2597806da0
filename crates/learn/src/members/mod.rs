//! The agents that propose answers.
//!
//! A member sees a *row*: the label in lane 0, then the features in its view, all in units near one.

pub mod boxes;
pub mod contexts;
mod history;
pub mod linear;
mod lookup;
pub mod neural;
pub mod specialists;

use serde::{Deserialize, Serialize};

use crate::math::lanes::{LANES, Lanes, MAX_BLOCKS};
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
    /// From now on rows use `width` lanes. The new ones were zero until now.
    fn widen(&mut self, width: usize);
    /// Makes it as if `lane` had always been zero, so that another feature can have it. Only a member that
    /// [holds tryouts](Member::holds_tryouts) is asked to.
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

impl Design {
    /// Its claim on the memory budget, against other members' claims.
    pub fn appetite(self) -> usize {
        match self {
            Self::Linear { .. } | Self::Lookup => 0,
            Self::Specialists => 2,
            Self::Contexts { populations, .. } => 2 * populations,
            Self::Boxes { .. } | Self::Neural { .. } => 1,
        }
    }

    /// A member that will grow by at most `bytes`. It is `alone` if no member answers before it.
    pub fn build(self, bytes: usize, alone: bool, seed: u64) -> Member {
        match self {
            Self::Linear { memory, caution } => Member::Linear(Linear::new(memory.into(), caution.into())),
            Self::Contexts { populations, litter, span } => {
                Member::Contexts(Contexts::new(populations, litter, span, bytes, seed))
            }
            Self::Boxes { reach } => Member::Boxes(Boxes::new(reach, bytes)),
            Self::Neural { pace } => Member::Neural(Neural::new(pace, bytes, seed)),
            Self::Specialists => Member::Specialists(Specialists::new(alone, bytes, seed)),
            Self::Lookup => Member::Lookup(Lookup::new()),
        }
    }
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

impl Member {
    /// The most lanes that it takes, the label's included.
    pub fn widest(&self) -> usize {
        match self {
            Self::Linear(_) | Self::Specialists(_) => MAX_BLOCKS * LANES,
            Self::Contexts(_) | Self::Boxes(_) => LANES,
            Self::Neural(_) => neural::WIDEST,
            Self::Lookup(_) => lookup::WIDEST,
        }
    }

    /// Whether features compete for its lanes. That needs a member whose answer always depends on them.
    pub fn holds_tryouts(&self) -> bool {
        !matches!(self, Self::Specialists(_) | Self::Lookup(_))
    }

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
