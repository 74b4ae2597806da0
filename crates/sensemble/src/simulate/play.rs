//! Plays a scenario: first the teaching, then the events.

use std::time::Duration;

use sensemble_learn::Random;
use sensemble_mesh::{Label, NodeId, Role, Run, Simulator, Topology};

use super::{expert::NodeExpert, injector::Injector, scenario::Scenario, worlds::World};

/// The network is dead when fewer nodes than this can work.
const QUORUM: usize = 3;
/// The first events are replayed, and so is each that a fault strikes at, until so many hops have been kept.
const FIRST_REPLAYS: usize = 3;
const MOST_HOPS: usize = 120_000;

/// All that happened.
pub struct History {
    /// The nodes and their links.
    pub topology: Topology,
    /// The bytes of each lesson.
    pub lessons: Vec<u64>,
    /// Fewer than the scenario asks for, if the network died.
    pub events: Vec<Event>,
    /// The runs that can be replayed.
    pub replays: Vec<Replay>,
    /// The time that all nodes together spent on the lessons.
    pub learning: Duration,
    /// The agents and tuples that were left at the end.
    pub residue: usize,
}

/// The figures of one classified event.
pub struct Event {
    /// None if nothing happened.
    pub truth: Option<Label>,
    /// None if the mesh did not decide.
    pub label: Option<Label>,
    /// The confidence of the decision.
    pub(super) confidence: f64,
    /// Milliseconds to the decision.
    pub(super) delay: f64,
    /// The votes that counted, and those of them that were right.
    pub(super) voters: usize,
    pub(super) right_voters: usize,
    pub(super) messages: u64,
    pub(super) bytes: u64,
    pub(super) bytes_by_role: [u64; Role::ALL.len()],
    /// Nodes that stood in for a head, took their sensor to be failing, were barred, and received data.
    pub(super) replacements: usize,
    pub(super) lone: usize,
    pub(super) barred: usize,
    pub(super) deliveries: usize,
    pub(super) over_quota: usize,
    /// The nodes that could still work afterwards.
    pub able: usize,
}

/// One event in full.
pub struct Replay {
    /// Its place among the events.
    pub index: usize,
    /// Its votes and hops.
    pub run: Run,
    pub(super) stimulated: Vec<NodeId>,
}

/// Teaches a mesh in `world`, and has it classify the events of `scenario`.
pub fn play(scenario: &Scenario, world: &dyn World) -> History {
    let topology = Topology::new(&world.positions().into_iter().map(Some).collect::<Vec<_>>());
    let (nodes, labels) = (topology.nodes().len(), world.labels().len());
    let experts = (0..nodes).map(|_| NodeExpert::new(scenario.learner, world.margin()));
    // Each has its own generator, so that faults and protocols are compared on the very same events.
    let mut seeds = Random::new(scenario.seed);
    let (mut examples, mut nature) = (Random::new(seeds.bits()), Random::new(seeds.bits()));
    let mut injector = Injector::new(seeds.bits());
    let mut mesh = Simulator::new(topology.clone(), scenario.mesh.clone(), experts, seeds.bits());
    mesh.radio = scenario.radio;
    let due = |event| scenario.faults.iter().filter(move |fault| fault.event == event);

    due(None).for_each(|fault| injector.inject(fault, world, &mut mesh));
    let mut teach = |label| {
        let samples = injector.distort(world.sense(Some(label), true, &mut examples), world);
        mesh.learn(label as Label, samples).bytes
    };
    let lessons = (0..scenario.examples * labels).map(|lesson| teach(lesson % labels)).collect();
    let learning = mesh.nodes().iter().map(|node| node.expert.busy).sum();
    mesh.recharge();
    mesh.energy = scenario.energy;

    let (mut events, mut replays, mut hops) = (Vec::new(), Vec::new(), 0);
    for index in 0..scenario.events {
        due(Some(index + 1)).for_each(|fault| injector.inject(fault, world, &mut mesh));
        mesh.tracing = hops < MOST_HOPS && (index < FIRST_REPLAYS || due(Some(index + 1)).next().is_some());
        let truth = (nature.uniform() >= scenario.quiet).then(|| nature.below(labels));
        let samples = injector.distort(world.sense(truth, false, &mut nature), world);
        let stimulated =
            samples.iter().filter(|sample| sample.1.stimulates()).map(|sample| sample.0).collect();
        let truth = truth.map(|label| label as Label);
        let run = match truth {
            Some(label) if scenario.confirm => mesh.classify_then_learn(label, samples),
            _ => mesh.classify(samples),
        };
        let able = mesh.able();
        events.push(Event::new(truth, &run, able));
        if mesh.tracing {
            hops += run.hops.len();
            replays.push(Replay { index, run, stimulated });
        }
        if able < QUORUM.min(nodes) && scenario.faults.iter().all(|fault| fault.event <= Some(index + 1)) {
            break;
        }
    }
    History { residue: mesh.residue(), topology, lessons, events, replays, learning }
}

impl Event {
    fn new(truth: Option<Label>, run: &Run, able: usize) -> Self {
        let counted = || run.votes.iter().filter(|vote| vote.counted);
        Self {
            truth,
            label: run.label(),
            confidence: run.decision.as_ref().map_or(f64::NAN, |decision| decision.verdict.confidence.into()),
            delay: run.decision.as_ref().map_or(f64::NAN, |decision| decision.at as f64),
            voters: counted().count(),
            right_voters: counted().filter(|vote| Some(vote.label) == truth).count(),
            messages: run.messages,
            bytes: run.bytes,
            bytes_by_role: run.bytes_by_role,
            replacements: run.replacements.len(),
            lone: run.lone.len(),
            barred: run.barred.len(),
            deliveries: run.deliveries.len(),
            over_quota: run.over_quota,
            able,
        }
    }
}
