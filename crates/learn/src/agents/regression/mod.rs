//! The agents that propose a number.
//!
//! A member sees a *row*: the label in column 0, then the features in its view, all in units near one.

pub mod boxes;
pub mod contexts;
mod lookup;
pub mod specialists;

use sensemble_core::simd::{LANES, Lanes};
use serde::{Deserialize, Serialize};

use super::Agent;
use crate::models::{
    ROW_WIDTH,
    linear::Linear,
    neural::{self, Neural},
};
use boxes::Boxes;
use contexts::Contexts;
use lookup::Lookup;
use specialists::Specialists;

/// How to make a member.
#[derive(Clone, Copy, Debug)]
pub enum NumberSpec {
    /// See [`Linear::new`].
    Linear { memory: u16, prior_rows: u16 },
    /// See [`Contexts::new`].
    Contexts { populations: usize, birth_rows: usize, span: usize },
    /// See [`Boxes::new`].
    Boxes { reach: f32 },
    /// See [`Neural::new`].
    Neural { batch_every: u64 },
    /// See [`Specialists`].
    Specialists,
    /// See [`Lookup`].
    Lookup,
}

/// Any member, in a form that can be saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum NumberAgent {
    Linear(Linear),
    Contexts(Contexts),
    Boxes(Boxes),
    Neural(Neural),
    Specialists(Specialists),
    Lookup(Lookup),
}

macro_rules! dispatch {
    ($any:expr, $agent:ident => $work:expr) => {
        match $any {
            Self::Linear($agent) => $work,
            Self::Contexts($agent) => $work,
            Self::Boxes($agent) => $work,
            Self::Neural($agent) => $work,
            Self::Specialists($agent) => $work,
            Self::Lookup($agent) => $work,
        }
    };
}

impl NumberAgent {
    /// Its answer for `row`, whose label it ignores.
    pub fn propose(&self, row: &[Lanes]) -> f32 {
        dispatch!(self, agent => agent.propose(row))
    }

    /// Labels have stopped, so a network may replay what it remembers with no regard for the latest.
    pub fn rest(&mut self) {
        if let Self::Neural(network) = self {
            network.rest();
        }
    }
}

impl Agent for NumberAgent {
    type Spec = NumberSpec;

    fn memory_shares(spec: NumberSpec) -> usize {
        match spec {
            NumberSpec::Linear { .. } | NumberSpec::Lookup => 0,
            NumberSpec::Specialists => 2,
            NumberSpec::Contexts { populations, .. } => 2 * populations,
            NumberSpec::Boxes { .. } | NumberSpec::Neural { .. } => 1,
        }
    }

    fn build(spec: NumberSpec, bytes: usize, alone: bool, seed: u64) -> Self {
        match spec {
            NumberSpec::Linear { memory, prior_rows } => {
                Self::Linear(Linear::new(memory.into(), prior_rows.into()))
            }
            NumberSpec::Contexts { populations, birth_rows, span } => {
                Self::Contexts(Contexts::new(populations, birth_rows, span, bytes, seed))
            }
            NumberSpec::Boxes { reach } => Self::Boxes(Boxes::new(reach, bytes)),
            NumberSpec::Neural { batch_every } => Self::Neural(Neural::new(batch_every, bytes, seed)),
            NumberSpec::Specialists => Self::Specialists(Specialists::new(alone, bytes, seed)),
            NumberSpec::Lookup => Self::Lookup(Lookup::new()),
        }
    }

    fn max_width(&self) -> usize {
        match self {
            Self::Linear(_) | Self::Specialists(_) => ROW_WIDTH,
            Self::Contexts(_) | Self::Boxes(_) => LANES,
            Self::Neural(_) => neural::MAX_WIDTH,
            Self::Lookup(_) => lookup::MAX_WIDTH,
        }
    }

    fn selects_features(&self) -> bool {
        !matches!(self, Self::Specialists(_) | Self::Lookup(_))
    }

    fn is_nonlinear(&self) -> bool {
        !matches!(self, Self::Linear(_))
    }

    fn probe(&self, row: &[Lanes], _round: u64) -> (f32, f32) {
        (row[0].0[0], self.propose(row))
    }

    fn learn(&mut self, row: &mut [Lanes]) {
        dispatch!(self, agent => agent.learn(row));
    }

    fn widen(&mut self, width: usize) {
        dispatch!(self, agent => agent.widen(width));
    }

    fn forget(&mut self, column: usize) {
        match self {
            Self::Linear(agent) => agent.forget(column),
            Self::Contexts(agent) => agent.forget(column),
            Self::Boxes(agent) => agent.forget(column),
            Self::Neural(agent) => agent.forget(column),
            Self::Specialists(_) | Self::Lookup(_) => {}
        }
    }

    fn footprint(&self) -> usize {
        dispatch!(self, agent => agent.footprint())
    }
}
