//! All that a network has learned, and the playing of one event on its mesh.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use sensemble_learn::signal::View;
use sensemble_mesh::{
    Ballot, Config, Expert, Finding, Label, NodeId, Run, Sample, Simulator, Tally, Topology, Verdict,
};
use sensemble_pipeline::some_of;
use serde::{Deserialize, Serialize};

use super::{Design, Layout, Member, Recording, Sensed, Trace, member::RATES};
use crate::error::EventsError;

/// Nodes, their places, and what each has learned. It is saved with `serde`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "super::saved::Unchecked")]
pub struct Network {
    pub(super) design: Design,
    pub(super) layout: Layout,
    pub(super) members: Vec<Member>,
    pub(super) labels: Vec<String>,
    /// The seconds that the first examples usually lasted, and that the longest of all did.
    pub(super) usual: f64,
    pub(super) longest: f64,
    /// The label of each recording that it has learned, by the recording's checksum.
    pub(super) known: BTreeMap<u64, Label>,
}

pub(super) type Samples = Vec<(NodeId, Sample<Sensed>)>;

/// What the agents brought a node to learn.
pub(super) struct Lesson {
    pub own: Sensed,
    pub around: Vec<Finding>,
    pub label: Label,
}

impl Network {
    /// What its state file is called in messages.
    pub const KIND: &str = "events";

    /// A network that has learned nothing.
    pub fn new(design: Design) -> Self {
        Self { design, ..Self::default() }
    }

    /// Places nodes, now or when they first have data. Others keep their places, if those are of the same kind.
    pub fn place(&mut self, layout: Layout) {
        if self.layout.geographic == layout.geographic {
            self.layout.places.extend(layout.places);
        } else {
            self.layout = layout;
        }
    }

    /// The model on its nodes.
    pub fn design(&self) -> Design {
        self.design
    }

    /// Its nodes. A node's number in the mesh is its place here.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The names of its labels, by their numbers in the mesh.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Each node's place on a flat map. The station `CI.CCA` is also the node `CCA`, and the other way round.
    pub fn positions(&self) -> Vec<Option<[f64; 2]>> {
        let (places, mut stations) = (self.layout.flat(), HashMap::new());
        for (name, &place) in &places {
            let station = name.split_once('.').map_or(name.as_str(), |parts| parts.1);
            stations.entry(station.to_lowercase()).and_modify(|twice| *twice = None).or_insert(Some(place));
        }
        let place = |name: &str| {
            let by_station = || places.get(name.split_once('.')?.1).copied();
            places.get(name).copied().or_else(|| *stations.get(&name.to_lowercase())?).or_else(by_station)
        };
        self.members.iter().map(|member| place(member.name())).collect()
    }

    /// The mesh that its nodes form.
    pub fn topology(&self) -> Topology {
        Topology::new(&self.positions())
    }

    /// The views that its nodes trust, the most trusted first, with their mean shares.
    pub fn trust(&self) -> Vec<(View, f32)> {
        let nodes: Vec<_> = self.members.iter().filter_map(Member::trust).collect();
        let share =
            |view: View| nodes.iter().map(|shares| shares[view as usize]).sum::<f32>() / nodes.len() as f32;
        let mut views: Vec<_> =
            View::ALL.into_iter().map(|view| (view, share(view))).filter(|view| view.1 > 0.0).collect();
        views.sort_by(|a, b| b.1.total_cmp(&a.1));
        views
    }

    /// What the user should know about its layout.
    pub fn doubts(&self) -> Option<String> {
        let unplaced = self.members.iter().zip(self.positions()).filter(|node| node.1.is_none());
        let sentence = "These nodes are not in the layout, and vote without a place";
        listed(sentence, unplaced.map(|node| node.0.name())).filter(|_| !self.layout.places.is_empty())
    }

    /// What each node that has data makes of a recording.
    pub fn sense(&self, recording: &Recording) -> Vec<(NodeId, Sample<Sensed>)> {
        let mut nodes: HashMap<&str, Vec<&Trace>> = HashMap::new();
        recording.traces.iter().for_each(|trace| nodes.entry(&trace.node).or_default().push(trace));
        let sense = |(id, member): (usize, &Member)| {
            Some((id as NodeId, member.sense(nodes.get(member.name())?.iter().copied())?))
        };
        self.members.par_iter().enumerate().filter_map(sense).collect()
    }

    /// Runs one event through a fresh mesh, with its label or without. What the nodes are told to learn is
    /// handed back, so that events can be played side by side.
    pub(super) fn play(
        &self,
        topology: &Topology,
        config: &Config,
        samples: Samples,
        label: Option<Label>,
    ) -> (Run, Vec<Option<Lesson>>) {
        let members = self.members.iter().map(|member| LentMember { member, lesson: None });
        let mut mesh = Simulator::new(topology.clone(), config.clone(), members, 0);
        for (node, member) in mesh.nodes_mut().iter_mut().zip(&self.members) {
            node.beliefs.record = member.record();
        }
        let run = match label {
            Some(label) => mesh.learn(label, samples),
            None => mesh.classify(samples),
        };
        (run, mesh.into_experts().into_iter().map(|lent| lent.lesson).collect())
    }
}

/// A member that is lent to a mesh.
struct LentMember<'a> {
    member: &'a Member,
    lesson: Option<Lesson>,
}

impl Expert for LentMember<'_> {
    type Features = Sensed;

    fn digest(&self, own: &Sensed) -> Vec<u8> {
        self.member.digest(own)
    }

    fn learn(&mut self, own: &Sensed, around: &[Finding], label: Label) {
        self.lesson = Some(Lesson { own: own.clone(), around: around.to_vec(), label });
    }

    fn judge(&self, own: &Sensed, around: &[Finding]) -> Option<Ballot> {
        self.member.judge(own, around)
    }

    fn conclude(tally: &Tally) -> Option<Verdict> {
        Member::conclude(tally)
    }
}

/// The same samples, each strong enough to wake its node.
pub(super) fn wakened(mut samples: Samples) -> Samples {
    samples.iter_mut().for_each(|(_, sample)| sample.strength = sample.strength.max(1.0));
    samples
}

/// Tells recordings apart by their samples and nodes, whatever their files are called.
pub(super) fn checksum(recording: &Recording) -> u64 {
    // Two checksums over different bytes, since 32 bits would collide within a long life.
    let [mut all, mut heads] = [(); 2].map(|()| crc32fast::Hasher::new());
    for Trace { node, channel, samples, rate, .. } in &recording.traces {
        all.update(bytemuck::cast_slice(samples));
        let half = bytemuck::cast_slice(&samples[..samples.len() / 2]);
        [node.as_bytes(), channel.as_bytes(), &rate.to_le_bytes(), half]
            .iter()
            .for_each(|part| heads.update(part));
    }
    u64::from(all.finalize()) << 32 | u64::from(heads.finalize())
}

/// Recordings in memory have passed through no reader.
pub(super) fn check(recording: &Recording) -> Result<(), EventsError> {
    let is_sound = |trace: &&Trace| RATES.contains(&trace.rate) && trace.start.abs() < 1e15;
    match recording.traces.iter().find(|trace| !is_sound(trace)) {
        Some(&Trace { ref node, rate, start, .. }) => {
            Err(EventsError::BadTrace { node: node.clone(), rate, start })
        }
        None => Ok(()),
    }
}

/// A sentence with the first few of `names`, if there are any.
pub(super) fn listed<'a>(sentence: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names = some_of(names, 8);
    (!names.is_empty()).then(|| format!("{sentence}: {names}"))
}
