//! Agglomeration by reciprocal nearest neighbours, on a union-find forest with cannot-link constraints.

use std::collections::BTreeMap;

use crate::network::identity::Identity;

/// Two groups merge only if this share of the smaller one's ties lead to the other.
const MERGE: f32 = 0.06;

/// The sums over the links between two groups.
#[derive(Clone, Copy, Default)]
pub struct Edge {
    pub tie: f32,
    pub affinity: f32,
}

/// Groups as they grow. Each goes by its earliest channel.
pub struct Graph<'a> {
    parents: Vec<usize>,
    edges: Vec<BTreeMap<usize, Edge>>,
    /// The sum of its members' ties.
    volumes: Vec<f32>,
    /// One member for each unit, quantity and declared group in it, so that no nameless channel bridges two that may not join.
    types: Vec<Vec<&'a Identity>>,
}

impl<'a> Graph<'a> {
    pub fn new(identities: &'a [Identity]) -> Self {
        let count = identities.len();
        let types = identities.iter().map(|identity| vec![identity]).collect();
        Self {
            parents: (0..count).collect(),
            edges: vec![BTreeMap::new(); count],
            volumes: vec![0.0; count],
            types,
        }
    }

    pub fn root(&self, mut channel: usize) -> usize {
        while self.parents[channel] != channel {
            channel = self.parents[channel];
        }
        channel
    }

    pub fn connect(&mut self, a: usize, b: usize, edge: Edge) {
        self.add_edge(a, b, edge);
        [a, b].into_iter().for_each(|end| self.volumes[end] += edge.tie);
    }

    fn add_edge(&mut self, a: usize, b: usize, Edge { tie, affinity }: Edge) {
        for (from, to) in [(a, b), (b, a)] {
            let edge = self.edges[from].entry(to).or_default();
            (edge.tie, edge.affinity) = (edge.tie + tie, edge.affinity + affinity);
        }
    }

    pub fn admits(&self, group: usize, other: &Identity) -> bool {
        self.types[group].iter().all(|own| {
            let declared = own.channel.group.as_ref().zip(other.channel.group.as_ref());
            own.is_comparable_to(other)
                && !own.is_distinct_from(other)
                && declared.is_none_or(|(a, b)| a == b)
        })
    }

    fn may_merge(&self, a: usize, b: usize) -> bool {
        a != b && self.types[b].iter().all(|other| self.admits(a, other))
    }

    /// Merges the groups of two channels, if they may be.
    pub fn merge(&mut self, a: usize, b: usize) {
        if self.may_merge(self.root(a), self.root(b)) {
            self.unite(a, b);
        }
    }

    /// Merges them in any case.
    pub fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        let (kept, absorbed) = (a.min(b), a.max(b));
        if kept == absorbed {
            return;
        }
        for (other, edge) in std::mem::take(&mut self.edges[absorbed]) {
            self.edges[other].remove(&absorbed);
            if other != kept {
                self.add_edge(kept, other, edge);
            }
        }
        for new in std::mem::take(&mut self.types[absorbed]) {
            let is_alike = |own: &&Identity| {
                let [own, new] = [own, &new].map(|identity| &identity.channel);
                (&own.unit, own.quantity, &own.group) == (&new.unit, new.quantity, &new.group)
            };
            if !self.types[kept].iter().any(is_alike) {
                self.types[kept].push(new);
            }
        }
        self.volumes[kept] += self.volumes[absorbed];
        self.parents[absorbed] = kept;
    }

    /// Merges the groups that are each other's first choice, and says whether there were any.
    pub fn merge_first_choices(&mut self) -> bool {
        let volumes = &self.volumes;
        let choice = |a: usize| {
            let offers = self.edges[a].iter().filter(|&(&b, edge)| {
                edge.affinity > 0.0 && edge.tie > MERGE * volumes[a].min(volumes[b]) && self.may_merge(a, b)
            });
            let density = |(&b, edge): (&usize, &Edge)| (edge.tie / (volumes[a] * volumes[b]), a, b);
            offers.map(density).max_by(|x, y| x.0.total_cmp(&y.0))
        };
        let mut offers = Vec::from_iter((0..self.edges.len()).filter_map(choice));
        offers.sort_by(|x, y| y.0.total_cmp(&x.0));
        // A group hears only the best offer that concerns it, so each round merges at least the best of all.
        let mut engaged = vec![false; self.edges.len()];
        for &(_, a, b) in &offers {
            if !(std::mem::replace(&mut engaged[a], true) | std::mem::replace(&mut engaged[b], true)) {
                self.merge(a, b);
            }
        }
        !offers.is_empty()
    }
}
