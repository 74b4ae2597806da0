//! Seats that are weighed against each other.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::features::Trace;
use crate::Random;
use crate::committee::{Row, Seat, Trust};
use crate::registry::Recipe;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tier {
    pub seats: Vec<Seat>,
    /// For each seat, which traces of an input it wants.
    traces: Vec<Vec<Trace>>,
    pub trust: Trust,
}

impl Tier {
    /// Each member gets `portion` bytes for each unit of its appetite.
    pub fn new(recipes: &[&Recipe], portion: usize, trust: Trust, random: &mut Random) -> Self {
        let seat = |recipe: &&Recipe| {
            let member = recipe.design.build(portion * recipe.design.appetite(), random.bits());
            let mut seat = Seat::new(recipe.name, member);
            seat.offer(recipe.clues.iter().map(|&clue| clue as usize));
            seat
        };
        let seats = recipes.iter().map(seat).collect();
        Self { seats, traces: recipes.iter().map(|recipe| recipe.traces.to_vec()).collect(), trust }
    }

    pub fn offer(&mut self, inputs: Range<usize>) {
        for (seat, traces) in self.seats.iter_mut().zip(&self.traces) {
            seat.offer(traces.iter().flat_map(|trace| inputs.clone().map(|input| trace.of(input))));
        }
    }

    pub fn teach(&mut self, features: &[f32], label: f32, space: &mut Row) {
        self.seats.iter_mut().for_each(|seat| seat.learn(features, label, space));
    }

    pub fn footprint(&self) -> usize {
        self.seats.iter().map(Seat::footprint).sum()
    }
}
