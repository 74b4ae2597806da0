use sensemble_mesh::{Ballot, Config, Expert, Finding, Label, NodeId, Sample, Simulator, Topology};

/// An expert whose features are the label that it will vote for. It keeps what it was shown.
#[derive(Debug, Default)]
pub struct Parrot {
    pub lessons: Vec<(Label, Vec<NodeId>)>,
}

impl Expert for Parrot {
    type Features = Label;

    fn digest(&self, own: &Label) -> Vec<u8> {
        vec![*own as u8]
    }

    fn learn(&mut self, _: &Label, around: &[Finding], label: Label) {
        self.lessons.push((label, around.iter().map(|finding| finding.node).collect()));
    }

    fn judge(&self, own: &Label, _: &[Finding]) -> Option<Ballot> {
        Some(Ballot { scores: vec![(*own, 1.0)], weight: 1.0, novelty: 0.0 })
    }
}

pub fn mesh(topology: Topology, config: Config, seed: u64) -> Simulator<Parrot> {
    let parrots: Vec<_> = topology.nodes().map(|_| Parrot::default()).collect();
    Simulator::new(topology, config, parrots, seed)
}

pub fn grid(width: usize, height: usize, config: Config) -> Simulator<Parrot> {
    mesh(Topology::grid(width, height), config, 1)
}

pub fn sample(strength: f32, label: Label) -> Sample<Label> {
    Sample { strength, features: label }
}

/// The first `nodes` nodes are all stimulated, and vote as `label` says.
pub fn all(nodes: NodeId, label: impl Fn(NodeId) -> Label) -> Vec<(NodeId, Sample<Label>)> {
    (0..nodes).map(|node| (node, sample(2.0, label(node)))).collect()
}
