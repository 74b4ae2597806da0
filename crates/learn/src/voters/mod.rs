//! The agents that propose a probability for each class.
//!
//! A voter sees the same rows as a [member](crate::members) does, with the number of the class in lane 0.

mod contexts;
mod judges;
mod logistic;
mod neighbours;

use sensemble_core::{
    Random,
    linalg::ridge::MAX_BLOCKS,
    simd::{LANES, Lanes},
};
use serde::{Deserialize, Serialize};

use crate::MOST_CLASSES;
use crate::classes::Refitted;
use crate::classes::gaussian::GaussianProcess;
use crate::classes::tree::{DecisionTree, Growth, IncrementalTree, Rule, Table};
use crate::committee::Sitter;
use crate::members::neural::Neural;
use crate::registry::{Entry, Recipe};
use contexts::Contexts;
use judges::Seated;
use logistic::Logistic;
use neighbours::Neighbours;

/// What a committee asks of its voters.
pub trait Voting {
    /// Writes its probabilities for `row` over zeros, one for each class so far. If it can tell, it returns how
    /// far the row lies from the nearest that it has learned, squared.
    fn vote(&self, row: &[Lanes], probabilities: &mut [f32]) -> Option<f32>;
    /// Learns `row`, and may overwrite it.
    fn learn(&mut self, row: &mut [Lanes]);
    /// From now on rows use `width` lanes. The new ones were zero until now.
    fn widen(&mut self, width: usize);
    /// Makes it as if `lane` had always been zero, so that another feature can have it. Only a voter that
    /// [holds tryouts](Sitter::holds_tryouts) is asked to.
    fn forget(&mut self, _lane: usize) {}
    /// The bytes that it holds.
    fn footprint(&self) -> usize;
}

/// The class of a row.
#[inline(always)]
pub fn class(row: &[Lanes]) -> usize {
    row[0].0[0] as usize
}

/// How to make a voter.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// See [`Logistic`].
    Logistic,
    /// See [`Contexts::new`].
    Contexts { populations: usize, span: usize },
    /// See [`Neural::for_classes`].
    Neural { pace: u64 },
    /// See [`Neighbours::new`].
    Neighbours { rows: usize, held: bool },
    /// See [`DecisionTree`].
    Tree(Rule),
    /// See [`IncrementalTree`].
    IncrementalTree,
    /// See [`GaussianProcess`].
    Gaussian,
}

/// Any voter, in a form that can be saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Voter {
    /// One more than the highest class that it has learned.
    classes: usize,
    agent: Any,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Any {
    Logistic(Logistic),
    Contexts(Contexts),
    Neural(Neural),
    Neighbours(Neighbours),
    Tree(Seated<Refitted<DecisionTree>>),
    IncrementalTree(Seated<IncrementalTree>),
    Gaussian(Seated<Refitted<GaussianProcess>>),
}

macro_rules! whichever {
    ($any:expr, $agent:ident => $work:expr) => {
        match $any {
            Any::Logistic($agent) => $work,
            Any::Contexts($agent) => $work,
            Any::Neural($agent) => $work,
            Any::Neighbours($agent) => $work,
            Any::Tree($agent) => $work,
            Any::IncrementalTree($agent) => $work,
            Any::Gaussian($agent) => $work,
        }
    };
}

impl Voter {
    /// See [`Voting::vote`]. Classes that it has not learned yet get zero.
    pub fn vote(&self, row: &[Lanes], probabilities: &mut [f32]) -> Option<f32> {
        probabilities.fill(0.0);
        let known = probabilities.get_mut(..self.classes).filter(|known| !known.is_empty())?;
        whichever!(&self.agent, agent => agent.vote(row, known))
    }

    /// Its tree, if it is one. Inputs are counted from lane 1.
    pub fn tree(&self) -> Option<Table> {
        match &self.agent {
            Any::Tree(seated) => Some(seated.judge.model().table()),
            Any::IncrementalTree(seated) => Some(seated.judge.table()),
            _ => None,
        }
    }
}

impl Sitter for Voter {
    type Design = Kind;

    fn recipes(entry: &Entry) -> &[Recipe<Kind>] {
        entry.voters
    }

    fn appetite(kind: Kind) -> usize {
        match kind {
            Kind::Neighbours { held: false, .. } => 1,
            _ => 4,
        }
    }

    fn build(kind: Kind, bytes: usize, _alone: bool, seed: u64) -> Self {
        let agent = match kind {
            Kind::Logistic => Any::Logistic(Logistic::new(bytes, seed)),
            Kind::Tree(rule) => Any::Tree(Seated::new(Refitted::new(DecisionTree::new(rule), bytes, seed))),
            Kind::IncrementalTree => {
                Any::IncrementalTree(Seated::new(IncrementalTree::new(Growth::Default, bytes)))
            }
            Kind::Gaussian => {
                Any::Gaussian(Seated::new(Refitted::new(GaussianProcess::default(), bytes, seed)))
            }
            Kind::Contexts { populations, span } => {
                Any::Contexts(Contexts::new(populations, span, bytes, seed))
            }
            Kind::Neural { pace } => Any::Neural(Neural::for_classes(pace, bytes, seed)),
            Kind::Neighbours { rows, held } => Any::Neighbours(Neighbours::new(rows, held, bytes, seed)),
        };
        Self { classes: 0, agent }
    }

    fn widest(&self) -> usize {
        MAX_BLOCKS * LANES
    }

    fn holds_tryouts(&self) -> bool {
        !matches!(self.agent, Any::Tree(_) | Any::IncrementalTree(_) | Any::Gaussian(_))
    }

    fn can_bend(&self) -> bool {
        !matches!(self.agent, Any::Logistic(_))
    }

    /// Each round divides the classes in two at random, and asks which half the row is in.
    fn probe(&self, row: &[Lanes], round: u64) -> (f32, f32) {
        let halves = Random::new(round).bits() & !3 | 1;
        let side = |class: usize| (halves >> (class % 64) & 1) as f32;
        let probabilities = &mut [0.0; MOST_CLASSES][..self.classes];
        self.vote(row, probabilities);
        (side(class(row)), probabilities.iter().enumerate().map(|(class, share)| share * side(class)).sum())
    }

    fn learn(&mut self, row: &mut [Lanes]) {
        self.classes = self.classes.max(class(row) + 1);
        whichever!(&mut self.agent, agent => Voting::learn(agent, row));
    }

    fn widen(&mut self, width: usize) {
        whichever!(&mut self.agent, agent => Voting::widen(agent, width));
    }

    fn forget(&mut self, lane: usize) {
        whichever!(&mut self.agent, agent => Voting::forget(agent, lane));
    }

    fn footprint(&self) -> usize {
        whichever!(&self.agent, agent => Voting::footprint(agent))
    }
}
