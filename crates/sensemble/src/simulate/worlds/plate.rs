//! A plate with a node at each strain gauge. Each load case is a smooth bump of strain at its own place.
//!
//! A larger plate has the loads in its middle.

use sensemble_learn::Random;
use sensemble_mesh::{NodeId, Sample};

use super::world::{Samples, Signal, World, lattice};

/// The gauges along each side.
pub const SIDE: usize = 8;
/// The number of load cases.
pub const CASES: usize = 8;
/// The deviation of a gauge's noise. The peak of a bump is one.
pub const NOISE: f64 = 0.1;

/// The deviation of a bump, in gauges.
const BREADTH: f64 = 1.5;
/// The corners and the middles of the sides of a square, inside the plate's edge.
const PLACES: [[f64; 2]; CASES] =
    [[1.5, 1.5], [3.5, 1.5], [5.5, 1.5], [1.5, 3.5], [5.5, 3.5], [1.5, 5.5], [3.5, 5.5], [5.5, 5.5]];
/// A gauge wakes its node at three deviations of its noise.
const TRIGGER: f64 = 3.0 * NOISE;
/// The levels in the peak of a load, and the level of no strain.
const LEVELS: f64 = 100.0;
const ZERO: f64 = 64.0;

/// The true strain at the gauge in column `x` and row `y`.
pub fn strain(case: usize, x: usize, y: usize) -> f64 {
    let distance = (x as f64 - PLACES[case][0]).hypot(y as f64 - PLACES[case][1]);
    (-0.5 * (distance / BREADTH).powi(2)).exp()
}

pub(super) struct Plate([usize; 2]);

impl Plate {
    pub(super) fn new(size: Option<[usize; 2]>) -> Self {
        Self(size.unwrap_or([SIDE; 2]))
    }
}

impl World for Plate {
    fn positions(&self) -> Vec<[f64; 2]> {
        lattice(self.0, [1.0; 2], 0.0)
    }

    fn labels(&self) -> Vec<String> {
        (1..=CASES).map(|case| format!("load {case}")).collect()
    }

    fn sense(&self, label: Option<usize>, _: bool, random: &mut Random) -> Samples {
        let [left, bottom] = self.0.map(|side| (side - SIDE) / 2);
        let sample = |node: usize| {
            let (x, y) = ((node % self.0[0]).wrapping_sub(left), (node / self.0[0]).wrapping_sub(bottom));
            let load = label.filter(|_| x < SIDE && y < SIDE).map_or(0.0, |case| strain(case, x, y));
            let reading = load + NOISE * random.normal();
            let features = Signal::Levels(vec![(ZERO + LEVELS * reading).round() as u8]);
            (node as NodeId, Sample { strength: (reading / TRIGGER) as f32, features })
        };
        (0..self.0[0] * self.0[1]).map(sample).collect()
    }

    fn margin(&self) -> f64 {
        NOISE * LEVELS
    }
}
