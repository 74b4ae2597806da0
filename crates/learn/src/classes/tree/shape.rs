//! The one shape of every tree: questions whose edges are ranges of an input, and leaves.

use serde::{Deserialize, Serialize};

use crate::rows::cell;

/// A value is novel this many margins outside the nearest range.
const NOVEL_MARGINS: f64 = 4.0;
/// A row with missing inputs is not followed down branches that take less of it than this.
const MIN_SHARE: f64 = 1.0 / 64.0;

/// A tree with leaves of type `L`. The root is first, and a child comes after its parent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tree<L> {
    pub nodes: Vec<Node<L>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Node<L> {
    Leaf(L),
    Question(Question),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub input: usize,
    /// The input's noise margin ε.
    pub margin: f64,
    /// From low to high, with no overlap.
    pub edges: Vec<Edge>,
}

/// The range of the values that went to a child, and their share of all.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Edge {
    pub low: f64,
    pub high: f64,
    pub share: f64,
    pub child: usize,
}

impl Edge {
    pub fn distance(&self, value: f64) -> f64 {
        (self.low - value).max(value - self.high).max(0.0)
    }
}

impl Question {
    /// The greatest value that takes edge `at`.
    pub fn limit(&self, at: usize) -> f64 {
        self.edges.get(at + 1).map_or(f64::INFINITY, |next| self.edges[at].high.midpoint(next.low))
    }

    /// The edge whose range is nearest to `value`.
    pub fn nearest(&self, value: f64) -> usize {
        let above = self.edges[1..].partition_point(|edge| edge.low <= value);
        above + usize::from(value > self.limit(above))
    }
}

impl<L> Default for Tree<L> {
    fn default() -> Self {
        Self { nodes: Vec::new() }
    }
}

impl<L> Tree<L> {
    /// Calls `reach` with the place of each leaf that `inputs` reach, the leaf, and its share of them. Only a
    /// missing input leads to several. Says whether some value lay far from every range.
    pub fn descend(&self, inputs: &[f64], reach: &mut impl FnMut(usize, &L, f64)) -> bool {
        !self.nodes.is_empty() && self.descend_from(0, 1.0, inputs, reach)
    }

    fn descend_from(
        &self,
        mut at: usize,
        share: f64,
        inputs: &[f64],
        reach: &mut impl FnMut(usize, &L, f64),
    ) -> bool {
        let mut novel = false;
        loop {
            let question = match &self.nodes[at] {
                Node::Question(question) => question,
                Node::Leaf(leaf) => {
                    reach(at, leaf, share);
                    return novel;
                }
            };
            let value = cell(inputs, question.input);
            if value.is_nan() {
                let widest =
                    question.edges.iter().max_by(|a, b| a.share.total_cmp(&b.share)).map(|edge| edge.child);
                let taken = |edge: &&Edge| share * edge.share >= MIN_SHARE || Some(edge.child) == widest;
                let follow = |edge: &Edge| self.descend_from(edge.child, share * edge.share, inputs, reach);
                return question.edges.iter().filter(taken).map(follow).fold(true, |all, one| all & one)
                    | novel;
            }
            let edge = &question.edges[question.nearest(value)];
            novel |= edge.distance(value) > NOVEL_MARGINS * question.margin;
            at = edge.child;
        }
    }

    /// Adds a leaf, and gives its place.
    pub fn push(&mut self, leaf: L) -> usize {
        self.nodes.push(Node::Leaf(leaf));
        self.nodes.len() - 1
    }

    pub fn leaves(&self) -> impl Iterator<Item = &L> {
        self.nodes.iter().filter_map(|node| if let Node::Leaf(leaf) = node { Some(leaf) } else { None })
    }

    pub fn leaf_mut(&mut self, at: usize) -> Option<&mut L> {
        if let Node::Leaf(leaf) = &mut self.nodes[at] { Some(leaf) } else { None }
    }

    /// Drops the leaves that fail `keep`, whatever the root no longer leads to, and questions left with no choice.
    pub fn retain(&mut self, mut keep: impl FnMut(&L) -> bool) {
        // Each node's stand-in: itself, its only descendant that matters, or nothing.
        let mut replacements = vec![None; self.nodes.len()];
        for (at, node) in self.nodes.iter_mut().enumerate().rev() {
            replacements[at] = match node {
                Node::Leaf(leaf) => keep(leaf).then_some(at),
                Node::Question(Question { edges, .. }) => {
                    edges.retain_mut(|edge| {
                        replacements[edge.child].map(|replacement| edge.child = replacement).is_some()
                    });
                    let total: f64 = edges.iter().map(|edge| edge.share).sum();
                    edges.iter_mut().for_each(|edge| edge.share /= total);
                    if edges.len() > 1 { Some(at) } else { edges.first().map(|edge| edge.child) }
                }
            };
        }
        let mut old: Vec<_> = self.nodes.drain(..).map(Some).collect();
        let mut order: Vec<usize> = replacements.first().copied().flatten().into_iter().collect();
        while let Some(mut node) = order.get(self.nodes.len()).and_then(|&at| old[at].take()) {
            if let Node::Question(question) = &mut node {
                for edge in &mut question.edges {
                    order.push(std::mem::replace(&mut edge.child, order.len()));
                }
            }
            self.nodes.push(node);
        }
    }

    /// The bytes held, given those that a leaf holds beyond itself.
    pub fn footprint(&self, leaf: impl Fn(&L) -> usize) -> usize {
        self.nodes.len() * Self::NODE_BYTES + self.leaves().map(leaf).sum::<usize>()
    }

    /// A node and the edge that leads to it, with room for the names of their fields when saved.
    pub const NODE_BYTES: usize = size_of::<Node<L>>() + size_of::<Edge>() + 48;
}
