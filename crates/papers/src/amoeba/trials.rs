//! The arena's three phases: explore, exploit, and exploit again after the best block has moved.

use rayon::prelude::*;
use sensemble_learn::control::Region;
use serde::Serialize;

use super::arena::{Arena, Block, FREE_CORNER, PHASE, Step};
use super::pilots::{self, Pilot};
use sensemble_core::stats::mean;

/// The steps that each point of a curve is the mean of. It is a whole number of the oracle's bounces.
pub const STRIDE: usize = 100;

/// Who steers in the first phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Exploration {
    /// From one random place to the next.
    Random,
    /// A tour of the three blocks in turn.
    Scripted,
}

impl Exploration {
    /// Its name.
    pub fn label(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Scripted => "scripted",
        }
    }

    /// The paper's mean utility while exploring, and then while exploiting, in a unit of its own.
    pub fn published(self) -> [f64; 2] {
        match self {
            Self::Random => [1.74, 3.16],
            Self::Scripted => [3.67, 3.61],
        }
    }

    fn explore(self, arena: &mut Arena, seed: u64) -> Vec<Step> {
        match self {
            Self::Random => pilots::wander(arena, seed),
            Self::Scripted => pilots::tour(arena, seed),
        }
    }
}

/// One rule's mean utility a step, over the seeds.
#[derive(Clone, Debug, Serialize)]
pub struct Earnings {
    /// In the first phase, in which it only watches.
    pub exploring: f64,
    /// In the second.
    pub exploiting: f64,
    /// The same for each seed.
    pub by_seed: Vec<f64>,
    /// In the whole of the third, the search included.
    pub after_move: f64,
    /// In the second half of the third.
    pub recovered: f64,
    /// Through all three phases, 100 steps at a time.
    pub curve: Vec<f64>,
}

/// A rule's contexts at the end of a phase, and where the blocks were.
pub struct Paving {
    pub regions: Vec<Region>,
    pub blocks: [Block; 3],
}

/// The utility of every step. `look` is called after each phase.
fn play<P: Pilot>(exploration: Exploration, seed: u64, mut look: impl FnMut(&P, &Arena)) -> Vec<f64> {
    let (mut arena, mut pilot) = (Arena::new(), P::new(!seed));
    let mut steps = exploration.explore(&mut arena, seed);
    steps.iter().for_each(|step| pilot.watch(step));
    look(&pilot, &arena);
    for best in [arena.blocks[2].centre, FREE_CORNER] {
        arena.move_best(best);
        steps.extend((0..PHASE).map(|_| pilot.steer(&mut arena)));
        look(&pilot, &arena);
    }
    steps.iter().map(|step| step.utility).collect()
}

pub fn earnings<P: Pilot>(exploration: Exploration, first_seed: u64) -> Earnings {
    let runs: Vec<_> =
        seeds(first_seed).par_iter().map(|&seed| play::<P>(exploration, seed, |_, _| {})).collect();
    let utilities = mean_curve(&runs);
    Earnings {
        exploring: mean(utilities[..PHASE].iter().copied()),
        exploiting: mean(utilities[PHASE..2 * PHASE].iter().copied()),
        by_seed: runs.iter().map(|run| mean(run[PHASE..2 * PHASE].iter().copied())).collect(),
        after_move: mean(utilities[2 * PHASE..].iter().copied()),
        recovered: mean(utilities[2 * PHASE + PHASE / 2..].iter().copied()),
        curve: utilities.chunks(STRIDE).map(|stride| mean(stride.iter().copied())).collect(),
    }
}

/// The contexts after each phase.
pub fn pavings<P: Pilot>(exploration: Exploration, seed: u64) -> Vec<Paving> {
    let mut pavings = Vec::new();
    play(exploration, seed, |pilot: &P, arena| {
        pavings.push(Paving { regions: pilot.paving(), blocks: arena.blocks })
    });
    pavings
}

/// What a pilot earns that knows the best block and starts at it.
pub fn oracle() -> f64 {
    let mut arena = Arena::new();
    pilots::oracle(&mut arena);
    mean(pilots::oracle(&mut arena).iter().map(|step| step.utility))
}

/// The paper's ten runs.
pub const SEEDS: usize = 10;

pub fn seeds(first: u64) -> [u64; SEEDS] {
    std::array::from_fn(|index| first.wrapping_add(index as u64))
}

pub fn mean_curve(curves: &[Vec<f64>]) -> Vec<f64> {
    (0..curves[0].len()).map(|at| mean(curves.iter().map(|curve| curve[at]))).collect()
}
