//! A deterministic discrete-event simulator: real nodes and real bytes, on links that fail as they are told.

mod drive;
mod faults;
mod queue;
mod run;

use std::sync::Arc;

use sensemble_core::Random;

use self::{faults::Barriers, queue::EventQueue};
pub use self::{
    faults::{Energy, Fault, Radio},
    run::{Hop, Run, Vote},
};
use crate::{Config, Delivery, Event, Expert, Interface, Label, Millis, Node, NodeId, Sample, Topology};

/// A whole mesh in one process. It touches only the nodes that have something to do, and equal seeds give
/// equal runs.
pub struct Simulator<E: Expert> {
    /// How the links behave.
    pub radio: Radio,
    /// What work costs.
    pub energy: Energy,
    /// Whether runs keep their [`Hop`]s.
    pub tracing: bool,
    topology: Arc<Topology>,
    config: Arc<Config>,
    nodes: Vec<Node<E>>,
    interface: Interface,
    /// One for each node, and last the interface's.
    hosts: Vec<Host>,
    barriers: Barriers,
    random: Random,
    queue: EventQueue<Scheduled<E::Features>>,
    /// The faults that wait for the next event, and how long after its stimulus they strike.
    planned: Vec<(Millis, Fault)>,
    now: Millis,
    start: Millis,
    stimulus: Millis,
    event: Event,
    run: Run,
}

/// The hardware under a node.
#[derive(Clone, Debug, Default)]
struct Host {
    crashed: bool,
    lying: bool,
    spent: f64,
    alarm: Option<Millis>,
}

enum Scheduled<F> {
    Datagram(NodeId, Vec<u8>),
    Alarm(NodeId),
    Sample(NodeId, Sample<F>),
    Label(Label),
    Subscription(NodeId),
    Fault(Fault),
}

impl<E: Expert> Simulator<E> {
    /// A sound mesh with one of `experts` on each node.
    ///
    /// # Panics
    /// If there are not as many experts as nodes.
    pub fn new(topology: Topology, config: Config, experts: impl IntoIterator<Item = E>, seed: u64) -> Self {
        let (topology, config, mut random) = (Arc::new(topology), Arc::new(config), Random::new(seed));
        let node = |(id, expert)| Node::new(id, topology.clone(), config.clone(), expert, random.bits());
        let nodes: Vec<_> = topology.nodes().zip(experts).map(node).collect();
        assert_eq!(nodes.len(), topology.nodes().len(), "each node needs an expert");
        Self {
            radio: Radio::default(),
            energy: Energy::default(),
            tracing: false,
            interface: Interface::new(topology.clone(), config.clone(), E::conclude),
            hosts: vec![Host::default(); nodes.len() + 1],
            barriers: Barriers::default(),
            queue: EventQueue::new(),
            planned: Vec::new(),
            now: 0,
            start: 0,
            stimulus: 0,
            event: 0,
            run: Run::default(),
            topology,
            config,
            nodes,
            random,
        }
    }

    /// Announces a label, and then lets the nodes sense an event that has it.
    pub fn learn(
        &mut self,
        label: Label,
        samples: impl IntoIterator<Item = (NodeId, Sample<E::Features>)>,
    ) -> Run {
        self.queue.push(self.now, Scheduled::Label(label));
        self.play(self.config.patience(), samples)
    }

    /// Lets the nodes sense an event and decide what it was. A node with no sample only relays.
    pub fn classify(&mut self, samples: impl IntoIterator<Item = (NodeId, Sample<E::Features>)>) -> Run {
        self.play(0, samples)
    }

    /// Classifies an event, and announces its true label while the nodes still remember it.
    pub fn classify_then_learn(
        &mut self,
        label: Label,
        samples: impl IntoIterator<Item = (NodeId, Sample<E::Features>)>,
    ) -> Run {
        self.queue.push(self.now + self.config.lifetime() - self.config.patience(), Scheduled::Label(label));
        self.play(0, samples)
    }

    /// Makes a fault happen now.
    pub fn inject(&mut self, fault: Fault) {
        match fault {
            Fault::Crash(node) => {
                self.hosts[node as usize].crashed = true;
                self.nodes[node as usize].restart();
                self.run.dead.extend(self.tracing.then_some((node, self.now - self.start)));
            }
            Fault::Restart(node) => self.hosts[node as usize].crashed = false,
            Fault::Cut(from, to) => _ = self.barriers.cuts.insert((from, to)),
            Fault::Partition(side) => self.barriers.partitions.push(side),
            Fault::Heal => self.barriers = Barriers::default(),
            Fault::Lie(node) => self.hosts[node as usize].lying = true,
        }
    }

    /// Makes a fault happen `delay` after the next event's stimulus.
    pub fn inject_during(&mut self, delay: Millis, fault: Fault) {
        self.planned.push((delay, fault));
    }

    /// Fills every battery.
    pub fn recharge(&mut self) {
        for (host, node) in self.hosts.iter_mut().zip(&mut self.nodes) {
            (host.spent, node.beliefs.energy) = (0.0, 1.0);
        }
    }

    /// Whether `node` is running.
    pub fn is_alive(&self, node: NodeId) -> bool {
        !self.hosts[node as usize].crashed
    }

    /// The nodes that are running and have more than their reserve.
    pub fn able(&self) -> usize {
        let able = |&node: &NodeId| {
            self.is_alive(node) && self.nodes[node as usize].beliefs.energy >= self.config.reserve
        };
        self.topology.nodes().filter(able).count()
    }

    /// The energy that `node` has used since it was charged.
    pub fn spent(&self, node: NodeId) -> f64 {
        self.hosts[node as usize].spent
    }

    /// The agents and tuples in the whole mesh. Between events there are none.
    pub fn residue(&self) -> usize {
        self.interface.agents() + self.nodes.iter().map(|node| node.agents() + node.tuples()).sum::<usize>()
    }

    /// The grid.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// The nodes.
    pub fn nodes(&self) -> &[Node<E>] {
        &self.nodes
    }

    /// The nodes, to change their experts or beliefs.
    pub fn nodes_mut(&mut self) -> &mut [Node<E>] {
        &mut self.nodes
    }

    /// What the nodes have learned.
    pub fn into_experts(self) -> Vec<E> {
        self.nodes.into_iter().map(|node| node.expert).collect()
    }

    /// Runs an event whose stimulus comes after `lead`, until nothing is left to happen.
    fn play(
        &mut self,
        mut lead: Millis,
        samples: impl IntoIterator<Item = (NodeId, Sample<E::Features>)>,
    ) -> Run {
        if let Some(Delivery::Sink(sink)) = self.config.deliver {
            self.queue.push(self.now, Scheduled::Subscription(sink));
            lead = lead.max(self.config.hop * self.topology.size().iter().sum::<usize>() as Millis);
        }
        (self.start, self.stimulus) = (self.now, self.now + lead);
        self.run.dead.clear();
        if self.tracing {
            self.run.dead =
                self.topology.nodes().filter(|&node| !self.is_alive(node)).map(|node| (node, 0)).collect();
        }
        for (delay, fault) in self.planned.drain(..) {
            self.queue.push(self.stimulus + delay, Scheduled::Fault(fault));
        }
        for (node, sample) in samples {
            self.queue.push(self.stimulus, Scheduled::Sample(node, sample));
        }
        while let Some((at, scheduled)) = self.queue.pop() {
            self.now = at;
            self.dispatch(scheduled);
        }
        if self.tracing {
            self.run.cuts =
                self.topology.links().filter(|&(from, to)| self.barriers.block(from, to)).collect();
        }
        (self.run.lead, self.run.lasted) = (lead, self.now - self.start);
        self.event = self.event.wrapping_add(1);
        std::mem::take(&mut self.run).finish()
    }
}
