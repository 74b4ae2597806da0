//! The cost of a local event on meshes of 1,000 and 10,000 nodes. The expert does next to nothing, so the time
//! is the protocol's and the simulator's own.

use std::time::Instant;

use sensemble_core::Random;
use sensemble_mesh::{Ballot, Config, Expert, Finding, Label, Method, NodeId, Sample, Simulator, Topology};

const EVENTS: usize = 2000;
/// An event wakes the nodes within this many cells, and is felt twice as far.
const REACH: usize = 3;

struct Gauge;

impl Expert for Gauge {
    type Features = ();

    fn digest(&self, _: &()) -> Vec<u8> {
        vec![0; 8]
    }

    fn learn(&mut self, _: &(), _: &[Finding], _: Label) {}

    fn judge(&self, _: &(), _: &[Finding]) -> Option<Ballot> {
        Some(Ballot {
            scores: (0..8).map(|label| (label, 1.0 + label as f32)).collect(),
            weight: 1.0,
            novelty: 0.0,
        })
    }
}

/// An event at a random place, clear of the edges so that every mesh gets as many stimulated nodes.
fn event(width: usize, height: usize, random: &mut Random) -> Vec<(NodeId, Sample<()>)> {
    let side = 4 * REACH + 1;
    let corner = random.below(height - side + 1) * width + random.below(width - side + 1);
    let sample = |cell: usize| {
        let [x, y] = [cell % side, cell / side].map(|at| at.abs_diff(2 * REACH) as f32);
        let strength = REACH as f32 / x.hypot(y).max(0.5);
        ((corner + cell / side * width + cell % side) as NodeId, Sample { strength, features: () })
    };
    (0..side * side).map(sample).collect()
}

/// The mean messages, bytes, simulated milliseconds and real microseconds of an event.
fn cost(width: usize, height: usize, method: Method) -> [f64; 4] {
    let config = Config { method, ..Config::default() };
    let mut mesh = Simulator::new(Topology::grid(width, height), config, std::iter::repeat_with(|| Gauge), 0);
    let (mut random, mut sums) = (Random::new(0), [0.0; 4]);
    for _ in 0..EVENTS {
        let (samples, start) = (event(width, height, &mut random), Instant::now());
        let run = mesh.classify(samples);
        let delay = run.decision.expect("a sound mesh decides").at;
        let cost = [run.messages as f64, run.bytes as f64, delay as f64, start.elapsed().as_secs_f64() * 1e6];
        sums.iter_mut().zip(cost).for_each(|(sum, cost)| *sum += cost / EVENTS as f64);
    }
    sums
}

fn main() {
    println!("{:28}{:>10}{:>10}{:>14}{:>10}", "", "messages", "bytes", "simulated ms", "real µs");
    for method in [Method::Election, Method::Auction] {
        let (small, large) = (cost(40, 25, method), cost(100, 100, method));
        let ratios = [0, 1, 2, 3].map(|figure| large[figure] / small[figure]);
        for (name, digits, [a, b, c, d]) in
            [("1,000 nodes", 0, small), ("10,000 nodes", 0, large), ("ratio", 2, ratios)]
        {
            println!(
                "{:28}{a:10.digits$}{b:10.digits$}{c:14.digits$}{d:10.digits$}",
                format!("{method:?}, {name}")
            );
        }
    }
}
