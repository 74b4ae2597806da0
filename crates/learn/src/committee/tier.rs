//! Seats that are weighed against each other.

use sensemble_core::Random;
use serde::{Deserialize, Serialize};

use super::{Proposals, Row, Seat, Sitter, Trust};
use crate::features::Trace;
use crate::members::Member;
use crate::registry::{Entry, Recipe, Role};

/// A member with less trust than this dozes: it learns one label in [`DOZE`], which is enough to win trust back.
const DROWSY: f32 = 0.03;
const DOZE: u64 = 6;
/// Trust says too little of anyone before so many labels.
const WAKEFUL_UNTIL: u64 = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tier<M = Member, T = Trust> {
    pub seats: Vec<Seat<M>>,
    /// For each seat, which traces of an input it wants.
    traces: Vec<Vec<Trace>>,
    pub trust: T,
    lessons: u64,
}

impl<M: Sitter, T> Tier<M, T> {
    /// The units of memory that the members of `entries` claim.
    pub fn appetite(entries: &[&Entry]) -> usize {
        entries.iter().flat_map(|entry| M::recipes(entry)).map(|recipe| M::appetite(recipe.design)).sum()
    }

    /// Seats the members of `entries` that have this `role`, each with `portion` bytes for each unit of its
    /// appetite. `trust` is told how many there are.
    pub fn new(
        entries: &[&Entry],
        role: Role,
        portion: usize,
        seed: u64,
        trust: impl FnOnce(usize) -> T,
    ) -> Self {
        let recipes = |role| {
            entries.iter().flat_map(|entry| M::recipes(entry)).filter(move |recipe| recipe.role == role)
        };
        let (alone, mut random) =
            (recipes(Role::Answers).next().is_none(), Random::new(seed ^ (role as u64) << 60));
        let seat = |recipe: &Recipe<M::Design>| {
            let member = M::build(recipe.design, portion * M::appetite(recipe.design), alone, random.bits());
            let mut seat = Seat::new(recipe.name, member);
            seat.offer(recipe.clues.iter().map(|&clue| clue as usize));
            seat
        };
        let seats: Vec<_> = recipes(role).map(seat).collect();
        Self {
            trust: trust(seats.len()),
            seats,
            lessons: 0,
            traces: recipes(role).map(|recipe| recipe.traces.to_vec()).collect(),
        }
    }

    pub fn offer(&mut self, inputs: &[usize]) {
        for (seat, traces) in self.seats.iter_mut().zip(&self.traces) {
            seat.offer(traces.iter().flat_map(|trace| inputs.iter().map(|&input| trace.of(input))));
        }
    }

    pub fn teach(&mut self, features: &[f32], label: f32, space: &mut Row) {
        self.seats.iter_mut().for_each(|seat| seat.learn(features, label, space));
    }

    pub fn footprint(&self) -> usize {
        self.seats.iter().map(Seat::footprint).sum()
    }
}

impl Tier {
    /// As [`Self::teach`], but members that have lost their trust get few of the labels.
    pub fn teach_trusted(&mut self, features: &[f32], label: f32, space: &mut Row) {
        self.lessons += 1;
        let is_for_all = self.lessons < WAKEFUL_UNTIL || self.lessons.is_multiple_of(DOZE);
        let weights = self.trust.weights();
        let of_seats = &weights[weights.len() - self.seats.len()..];
        for (seat, &weight) in self.seats.iter_mut().zip(of_seats) {
            if is_for_all || weight >= DROWSY {
                seat.learn(features, label, space);
            }
        }
    }

    /// For members that learn the error of `base`: `base` itself, then each one's correction of it.
    pub fn correct(&self, base: f32, features: &[f32], space: &mut Row) -> Proposals {
        let mut proposals = Proposals::default();
        proposals[0] = base;
        for (proposal, seat) in proposals[1..].iter_mut().zip(&self.seats) {
            *proposal = base + seat.propose(features, space);
        }
        proposals
    }
}
