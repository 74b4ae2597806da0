//! Fault injection: applies a scenario's faults to the simulator and the sensors.

use std::collections::{BTreeMap, BTreeSet};

use sensemble_learn::Random;
use sensemble_mesh::{Fault, NodeId, Sample, Simulator};

use super::{
    expert::NodeExpert,
    scenario::{FaultKind, FaultSpec},
    worlds::{Samples, Signal, World, loudest},
};

/// The sensor faults that are in force, and the generator that picks nodes.
pub struct Injector {
    random: Random,
    sensors: BTreeMap<NodeId, Sensor>,
}

enum Sensor {
    Deaf,
    Stuck(Sample<Signal>),
    Noisy,
}

impl Injector {
    pub fn new(seed: u64) -> Self {
        Self { random: Random::new(seed), sensors: BTreeMap::new() }
    }

    /// Makes `spec` happen at the next event.
    pub fn inject(&mut self, spec: &FaultSpec, world: &dyn World, mesh: &mut Simulator<NodeExpert>) {
        let topology = mesh.topology();
        let mut nodes: BTreeSet<NodeId> = spec.nodes.iter().copied().collect();
        nodes.extend(
            spec.heads.iter().flat_map(|&tier| topology.nodes().map(move |node| topology.head(tier, node))),
        );
        if spec.kind != FaultKind::Cut {
            nodes.extend(self.pick(topology.nodes().collect(), spec.share));
        }
        let each = |fault: fn(NodeId) -> Fault| nodes.iter().copied().map(fault).collect();
        let faults: Vec<Fault> = match spec.kind {
            FaultKind::Crash => each(Fault::Crash),
            FaultKind::Restart => each(Fault::Restart),
            FaultKind::Lie => each(Fault::Lie),
            FaultKind::Partition => vec![Fault::Partition(nodes)],
            FaultKind::Heal => vec![Fault::Heal],
            FaultKind::Cut => {
                // A node that is named with none of its neighbours loses all its links.
                let alone = |node| {
                    nodes.contains(&node) && !topology.neighbours(node).iter().any(|n| nodes.contains(n))
                };
                let named =
                    |&(a, b): &(_, _)| alone(a) || alone(b) || nodes.contains(&a) && nodes.contains(&b);
                let drawn = self.pick(topology.links().collect(), spec.share);
                topology.links().filter(named).chain(drawn).map(|(from, to)| Fault::Cut(from, to)).collect()
            }
            FaultKind::Deaf | FaultKind::Stuck | FaultKind::Noisy => {
                for node in nodes {
                    let sensor = match spec.kind {
                        FaultKind::Stuck => Sensor::Stuck(false_signal(world, &mut self.random)),
                        FaultKind::Noisy => Sensor::Noisy,
                        _ => Sensor::Deaf,
                    };
                    self.sensors.insert(node, sensor);
                }
                Vec::new()
            }
        };
        for fault in faults {
            match spec.after {
                0 => mesh.inject(fault),
                after => mesh.inject_during(after, fault),
            }
        }
    }

    /// What the sensors give in place of the true `samples`.
    pub fn distort(&mut self, mut samples: Samples, world: &dyn World) -> Samples {
        samples.retain(|sample| !self.sensors.contains_key(&sample.0));
        let mut noise = None;
        for (&node, sensor) in &self.sensors {
            match sensor {
                Sensor::Deaf => {}
                Sensor::Stuck(sample) => samples.push((node, sample.clone())),
                Sensor::Noisy => samples
                    .push((node, noise.get_or_insert_with(|| false_signal(world, &mut self.random)).clone())),
            }
        }
        samples
    }

    fn pick<T>(&mut self, mut from: Vec<T>, share: f64) -> Vec<T> {
        let count = (share * from.len() as f64).round() as usize;
        (0..count).map(|_| from.swap_remove(self.random.below(from.len()))).collect()
    }
}

/// The strongest sample of some other event: the hardest kind of false signal to tell from a true one.
fn false_signal(world: &dyn World, random: &mut Random) -> Sample<Signal> {
    loudest(world.sense(Some(random.below(world.labels().len())), false, random))
}
