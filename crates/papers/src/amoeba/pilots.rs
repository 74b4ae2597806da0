//! Those who steer the toy. None but the oracle and the script is told where the blocks are.

use sensemble_core::Random;
use sensemble_learn::control::{Action, Actions, Amoeba, ControlOptions, ControlTicket, Controller, Region};

use super::arena::{Arena, PHASE, Point, SIDE, Step};

const IN_BOUNDS: &str = "the toy stays in the arena";

/// Steers for one phase, asking `next` for a goal whenever a trip ends.
fn trips(arena: &mut Arena, mut next: impl FnMut() -> Point) -> Vec<Step> {
    let mut goal = next();
    let step = |_| {
        let step = arena.step(goal);
        if step.ends_trip() {
            goal = next();
        }
        step
    };
    (0..PHASE).map(step).collect()
}

pub fn wander(arena: &mut Arena, seed: u64) -> Vec<Step> {
    let mut random = Random::new(seed);
    trips(arena, || [(); 2].map(|()| SIDE * random.uniform()))
}

/// Tours the blocks in turn. The seed picks the first.
pub fn tour(arena: &mut Arena, seed: u64) -> Vec<Step> {
    let mut blocks = arena.blocks.into_iter().cycle().skip((seed % 3) as usize);
    trips(arena, || blocks.next().expect("a cycle has no end").centre)
}

pub fn oracle(arena: &mut Arena) -> Vec<Step> {
    let best = arena.blocks[2].centre;
    trips(arena, || best)
}

/// A pilot that learns.
pub trait Pilot {
    fn new(seed: u64) -> Self;
    /// Learns from a step that someone else steered.
    fn watch(&mut self, step: &Step);
    /// Steers one step, and learns from it.
    fn steer(&mut self, arena: &mut Arena) -> Step;
    /// Its contexts.
    fn paving(&self) -> Vec<Region>;
}

/// As in the paper, it chooses its goal anew at every step.
impl Pilot for Amoeba {
    fn new(_seed: u64) -> Self {
        Self::new([0.0..=SIDE, 0.0..=SIDE]).expect("the ranges are valid")
    }

    fn watch(&mut self, step: &Step) {
        self.observe(&step.place, step.utility).expect(IN_BOUNDS);
    }

    fn steer(&mut self, arena: &mut Arena) -> Step {
        let step = arena.step(self.goal().map_or([0.5 * SIDE; 2], |goal| [goal[0], goal[1]]));
        self.watch(&step);
        step
    }

    fn paving(&self) -> Vec<Region> {
        self.regions().collect()
    }
}

/// A [`Controller`] with its default options. An action is a place to go to, and its reward is what the trip
/// ends with. The places passed on the way are observed.
pub struct DefaultPilot {
    controller: Controller,
    trip: Option<(Point, ControlTicket)>,
}

fn going_to(place: Point) -> Action {
    Action { choice: 0, settings: place.into() }
}

impl Pilot for DefaultPilot {
    fn new(seed: u64) -> Self {
        let options = ControlOptions { seed, ..ControlOptions::default() };
        let controller = Controller::new(Actions::within([0.0..=SIDE, 0.0..=SIDE]), &options);
        Self { controller: controller.expect("the ranges are valid"), trip: None }
    }

    fn watch(&mut self, step: &Step) {
        self.controller.observe(&[], &going_to(step.place), step.utility).expect(IN_BOUNDS);
    }

    fn steer(&mut self, arena: &mut Arena) -> Step {
        let (goal, ticket) = self.trip.take().unwrap_or_else(|| {
            let (proposal, ticket) = self.controller.propose(&[]);
            ([proposal.action.settings[0], proposal.action.settings[1]], ticket)
        });
        let step = arena.step(goal);
        if !step.arrived {
            self.watch(&step);
        }
        if step.ends_trip() {
            self.controller.settle(ticket, step.utility);
        } else {
            self.trip = Some((goal, ticket));
        }
        step
    }

    /// Those that hold a point of a fine grid.
    fn paving(&self) -> Vec<Region> {
        const GRID: usize = 200;
        let mut regions = Vec::new();
        for cell in 0..GRID * GRID {
            let action =
                going_to([cell / GRID, cell % GRID].map(|at| SIDE * (at as f64 + 0.5) / GRID as f64));
            let holds = |region: &Region| {
                region.ranges.iter().zip(&action.settings).all(|(range, at)| range.contains(at))
            };
            if !regions.iter().any(holds) {
                regions.push(self.controller.region(&[], &action).expect(IN_BOUNDS));
            }
        }
        regions
    }
}
