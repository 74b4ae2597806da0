//! The agents that propose a probability for each class.
//!
//! They see the same rows as [those for numbers](super::regression) do, with the number of the class in column 0.

mod contexts;
mod logistic;
mod neighbours;

use sensemble_core::Random;
use sensemble_core::simd::{Lanes, flat};
use serde::{Deserialize, Serialize};

use super::Agent;
use crate::classes::Refitted;
use crate::classes::gaussian::GaussianProcess;
use crate::classes::tree::{DecisionTree, Growth, IncrementalTree, Rule, Table};
use crate::learner::{Learner, MOST_CLASSES, Opinion};
use crate::models::{ROW_WIDTH, class, neural::Neural};
use contexts::Contexts;
use logistic::Logistic;
use neighbours::Neighbours;

/// How to make a voter.
#[derive(Clone, Copy, Debug)]
pub enum ClassSpec {
    /// See [`Logistic`].
    Logistic,
    /// See [`Contexts::new`].
    Contexts { populations: usize, span: usize },
    /// See [`Neural::for_classes`].
    Neural { batch_every: u64 },
    /// See [`Neighbours::new`].
    Neighbours { rows: usize, embargoed: bool },
    /// See [`DecisionTree`].
    Tree(Rule),
    /// See [`IncrementalTree`].
    IncrementalTree,
    /// See [`GaussianProcess`].
    Gaussian,
}

/// Any voter, in a form that can be saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassAgent {
    /// One more than the highest class that it has learned.
    classes: usize,
    agent: Inner,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Inner {
    Logistic(Logistic),
    Contexts(Contexts),
    Neural(Neural),
    Neighbours(Neighbours),
    Tree(Standalone<Refitted<DecisionTree>>),
    IncrementalTree(Standalone<IncrementalTree>),
    Gaussian(Standalone<Refitted<GaussianProcess>>),
}

/// One of the [learners of classes](crate::classes), and how many inputs it is given.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Standalone<L> {
    learner: L,
    inputs: usize,
}

impl<L: Learner<Label = usize, Answer = Opinion>> Standalone<L> {
    fn new(learner: L) -> Self {
        Self { learner, inputs: 0 }
    }

    fn vote(&self, row: &[Lanes], probabilities: &mut [f32]) -> Option<f32> {
        let Opinion { probabilities: shares, novel } = self.learner.predict(&inputs(row)[..self.inputs]);
        probabilities.iter_mut().zip(shares).for_each(|(probability, share)| *probability = share as f32);
        Some(if novel { f32::MAX } else { 0.0 })
    }
}

fn inputs(row: &[Lanes]) -> [f64; ROW_WIDTH] {
    std::array::from_fn(|input| flat(row).get(input + 1).map_or(0.0, |&value| value.into()))
}

/// `$native` for an agent that works on rows, and `$wrapped` for a [`Standalone`].
macro_rules! dispatch {
    ($any:expr, $agent:ident => $native:expr, $wrapped:expr) => {
        match $any {
            Inner::Logistic($agent) => $native,
            Inner::Contexts($agent) => $native,
            Inner::Neural($agent) => $native,
            Inner::Neighbours($agent) => $native,
            Inner::Tree($agent) => $wrapped,
            Inner::IncrementalTree($agent) => $wrapped,
            Inner::Gaussian($agent) => $wrapped,
        }
    };
}

impl ClassAgent {
    /// Writes its probabilities for `row`, with zero for the classes that it has not learned yet. If it can tell, it
    /// returns the squared distance to the nearest row that it has learned.
    pub fn vote(&self, row: &[Lanes], probabilities: &mut [f32]) -> Option<f32> {
        probabilities.fill(0.0);
        let known = probabilities.get_mut(..self.classes).filter(|known| !known.is_empty())?;
        dispatch!(&self.agent, agent => agent.vote(row, known), agent.vote(row, known))
    }

    /// Its tree, if it is one. Inputs are counted from column 1.
    pub fn tree(&self) -> Option<Table> {
        match &self.agent {
            Inner::Tree(tree) => Some(tree.learner.model().table()),
            Inner::IncrementalTree(tree) => Some(tree.learner.table()),
            _ => None,
        }
    }
}

impl Agent for ClassAgent {
    type Spec = ClassSpec;

    fn memory_shares(spec: ClassSpec) -> usize {
        match spec {
            ClassSpec::Neighbours { embargoed: false, .. } => 1,
            _ => 4,
        }
    }

    fn build(spec: ClassSpec, bytes: usize, _alone: bool, seed: u64) -> Self {
        let agent = match spec {
            ClassSpec::Logistic => Inner::Logistic(Logistic::new(bytes, seed)),
            ClassSpec::Tree(rule) => {
                Inner::Tree(Standalone::new(Refitted::new(DecisionTree::new(rule), bytes, seed)))
            }
            ClassSpec::IncrementalTree => {
                Inner::IncrementalTree(Standalone::new(IncrementalTree::new(Growth::Default, bytes)))
            }
            ClassSpec::Gaussian => {
                Inner::Gaussian(Standalone::new(Refitted::new(GaussianProcess::default(), bytes, seed)))
            }
            ClassSpec::Contexts { populations, span } => {
                Inner::Contexts(Contexts::new(populations, span, bytes, seed))
            }
            ClassSpec::Neural { batch_every } => Inner::Neural(Neural::for_classes(batch_every, bytes, seed)),
            ClassSpec::Neighbours { rows, embargoed } => {
                Inner::Neighbours(Neighbours::new(rows, embargoed, bytes, seed))
            }
        };
        Self { classes: 0, agent }
    }

    fn max_width(&self) -> usize {
        ROW_WIDTH
    }

    fn selects_features(&self) -> bool {
        !matches!(self.agent, Inner::Tree(_) | Inner::IncrementalTree(_) | Inner::Gaussian(_))
    }

    fn is_nonlinear(&self) -> bool {
        !matches!(self.agent, Inner::Logistic(_))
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
        dispatch!(&mut self.agent, agent => agent.learn(row), {
            agent.learner.learn(&inputs(row)[..agent.inputs], class(row))
        });
    }

    fn widen(&mut self, width: usize) {
        dispatch!(&mut self.agent, agent => agent.widen(width), agent.inputs = width - 1);
    }

    fn forget(&mut self, column: usize) {
        dispatch!(&mut self.agent, _agent => _agent.forget(column), ());
    }

    fn footprint(&self) -> usize {
        dispatch!(&self.agent, agent => agent.footprint(), agent.learner.footprint())
    }
}
