//! A simulated toy in an arena with three blocks. The paper gives no sizes, so these are ours.

use serde::Serialize;

pub type Point = [f64; 2];

pub const SIDE: f64 = 10.0;
pub const BLOCK_SIDE: f64 = 1.0;
/// The steps of one phase.
pub const PHASE: usize = 1800;
const SPEED: f64 = 0.2;
const BOUNCE: f64 = 1.0;
/// Where the best block goes when it moves: the corner that has none.
pub const FREE_CORNER: Point = [8.0, 2.0];

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Block {
    pub centre: Point,
    pub pay: f64,
}

impl Block {
    fn holds(&self, point: Point) -> bool {
        (0..2).all(|axis| (point[axis] - self.centre[axis]).abs() <= 0.5 * BLOCK_SIDE)
    }
}

#[derive(Clone, Debug)]
pub struct Arena {
    toy: Point,
    /// The best is last.
    pub blocks: [Block; 3],
}

/// What the toy senses in one step.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// Where it got to, before any bounce.
    pub place: Point,
    pub utility: f64,
    pub arrived: bool,
}

impl Step {
    /// A trip ends at its goal or at a block.
    pub fn ends_trip(&self) -> bool {
        self.arrived || self.utility > 0.0
    }
}

impl Arena {
    pub fn new() -> Self {
        let blocks = [([2.0, 2.0], 2.0), ([2.0, 8.0], 4.0), ([8.0, 8.0], 8.0)];
        Self { toy: [0.5 * SIDE; 2], blocks: blocks.map(|(centre, pay)| Block { centre, pay }) }
    }

    pub fn move_best(&mut self, centre: Point) {
        self.blocks[2].centre = centre;
    }

    /// Rolls the toy towards `goal`. A fresh contact pays, and throws the toy back the way it came.
    pub fn step(&mut self, goal: Point) -> Step {
        let from = self.toy;
        let distance = (goal[0] - from[0]).hypot(goal[1] - from[1]);
        let along = |length: f64| {
            [0, 1].map(|axis| (from[axis] + (goal[axis] - from[axis]) * length / distance).clamp(0.0, SIDE))
        };
        let arrived = distance <= SPEED;
        let place = if arrived { goal } else { along(SPEED) };
        let contact = self.blocks.iter().find(|block| block.holds(place) && !block.holds(from));
        self.toy = contact.map_or(place, |_| along(distance.min(SPEED) - BOUNCE));
        Step { place, utility: contact.map_or(0.0, |block| block.pay), arrived }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_contact_pays_once_and_the_next_is_five_steps_away() {
        let mut arena = Arena::new();
        let utilities: Vec<f64> = (0..29).map(|_| arena.step([8.0, 8.0]).utility).collect();
        let contacts: Vec<usize> = (0..29).filter(|&step| utilities[step] > 0.0).collect();
        assert_eq!(contacts, [17, 22, 27]);
        assert_eq!(utilities.iter().sum::<f64>(), 24.0);
    }
}
