//! The incremental tree's growth as published, faults and all.
//!
//! A value beyond all that a question has seen gets a new edge, to a question on an input not used before. One
//! within the margins of a range widens it and goes on. A row is dropped if it falls between two ranges, ends at
//! another class's leaf, or needs a new input when all are used.

use serde::{Deserialize, Serialize};

use super::Margins;
use super::leaf::Leaf;
use super::shape::{Edge, Node, Question, Tree};
use crate::{math::arg_max, rows::cell};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Published {
    /// Each leaf is a class.
    pub tree: Tree<usize>,
    used: Vec<usize>,
    /// All rows as one leaf, for the margins that were not given.
    noise: Leaf,
}

impl Published {
    pub fn learn(&mut self, inputs: &[f64], class: usize, margins: &Margins, memory: usize) {
        let most = memory / 2 / Leaf::summary_bytes(self.noise.inputs.len().max(inputs.len()));
        self.noise.learn(inputs, class, 1.0, margins, most.max(1));
        if self.tree.nodes.is_empty() {
            self.add_chain(inputs, class, 2);
            return;
        }
        let mut at = 0;
        while let Node::Question(question) = &mut self.tree.nodes[at] {
            question.margin = self.noise.inputs[question.input].margin();
            let (value, last) = (cell(inputs, question.input), question.edges.len() - 1);
            let nearest = question.nearest(value);
            let edge = &mut question.edges[nearest];
            if !value.is_nan() && edge.distance(value) <= 2.0 * question.margin {
                (edge.low, edge.high, at) = (edge.low.min(value), edge.high.max(value), edge.child);
            } else if (nearest == 0 && value < edge.low) || (nearest == last && value > edge.high) {
                let place = nearest + usize::from(value > edge.high);
                return self.branch(at, place, inputs, class);
            } else {
                return;
            }
        }
    }

    fn branch(&mut self, at: usize, place: usize, inputs: &[f64], class: usize) {
        if self.significant(inputs).is_none() {
            return;
        }
        let child = self.add_chain(inputs, class, 1);
        if let Node::Question(Question { input, edges, .. }) = &mut self.tree.nodes[at] {
            let (value, share) = (cell(inputs, *input), 1.0 / (edges.len() + 1) as f64);
            edges.insert(place, Edge { low: value, high: value, share, child });
            edges.iter_mut().for_each(|edge| edge.share = share);
        }
    }

    /// The paper does not say which input is the most significant. This is the largest that is unused.
    fn significant(&self, inputs: &[f64]) -> Option<usize> {
        let unused =
            (0..inputs.len()).filter(|input| inputs[*input].is_finite() && !self.used.contains(input));
        arg_max(unused.map(|input| (inputs[input].abs(), input)))
    }

    /// Adds a chain of up to `questions` that ends in `class`, and gives the place of its start.
    fn add_chain(&mut self, inputs: &[f64], class: usize, questions: usize) -> usize {
        let start = self.tree.nodes.len();
        for child in start + 1..=start + questions {
            let Some(input) = self.significant(inputs) else { break };
            let (value, margin) = (cell(inputs, input), self.noise.inputs[input].margin());
            let edges = vec![Edge { low: value, high: value, share: 1.0, child }];
            self.tree.nodes.push(Node::Question(Question { input, margin, edges }));
            self.used.push(input);
        }
        self.tree.push(class);
        start
    }

    pub fn footprint(&self) -> usize {
        self.tree.footprint(|_| 0) + size_of_val(&self.used[..]) + self.noise.footprint()
    }
}
