//! What simulated nodes sense.

use sensemble_learn::Random;
use sensemble_mesh::{NodeId, Sample};

/// A node's features, and how they are shared.
#[derive(Clone, Debug)]
pub enum Signal {
    /// Whole numbers, which explorers carry as they are.
    Levels(Vec<u8>),
    /// Numbers that stay on the node.
    Private(Vec<f64>),
}

/// What the nodes made of one event.
pub type Samples = Vec<(NodeId, Sample<Signal>)>;

/// A layout of nodes, and a source of events for them to sense.
pub trait World: Sync {
    /// Where each node is.
    fn positions(&self) -> Vec<[f64; 2]>;

    /// The kinds of event.
    fn labels(&self) -> Vec<String>;

    /// An event of the kind `label`, or with none a moment when nothing happens. What is sensed for `teaching`
    /// is never sensed otherwise.
    fn sense(&self, label: Option<usize>, teaching: bool, random: &mut Random) -> Samples;

    /// The noise margin ε that the published trees must be told.
    fn margin(&self) -> f64;
}

/// The strongest sample of an event.
pub fn loudest(samples: Samples) -> Sample<Signal> {
    let samples = samples.into_iter().map(|sample| sample.1);
    samples.max_by(|a, b| a.strength.total_cmp(&b.strength)).expect("every world has a node")
}

/// A grid of positions, row by row, each moved at random by up to `jitter` of the `spacing`.
pub fn lattice([width, height]: [usize; 2], spacing: [f64; 2], jitter: f64) -> Vec<[f64; 2]> {
    // The layout belongs to the world, and is the same under every seed.
    let mut random = Random::new(1);
    let mut along = |cell: usize, axis: usize| {
        (cell as f64 + 0.5 + jitter * (2.0 * random.uniform() - 1.0)) * spacing[axis]
    };
    (0..width * height).map(|node| [along(node % width, 0), along(node / width, 1)]).collect()
}
