//! Top-down induction of a tree from all its rows, and pessimistic pruning.

use std::collections::VecDeque;

use super::rule::Rule;
use super::search::{Column, Point};
use super::shape::{Node, Question, Tree};
use crate::classes::samples::Samples;

pub const MAX_DEPTH: usize = 48;
/// A row with missing inputs is shared among the branches, down to this weight.
const MIN_WEIGHT: f64 = 0.02;

/// The classes at a leaf, and the weight of each.
pub type Counts = Vec<(u32, f32)>;

/// A node that may yet be split: its place, its rows with their weights, and the inputs asked on the way.
struct OpenNode {
    at: usize,
    rows: Vec<(usize, f64)>,
    asked: Vec<usize>,
}

/// Grows level by level, so that a tree that runs out of `memory` is even.
pub fn grow(samples: &Samples, rule: Rule, margins: &[f64], memory: usize) -> Tree<Counts> {
    let classes = samples.counts().len();
    let count = |rows: &[(usize, f64)]| -> Counts {
        let mut counts = vec![0.0; classes];
        rows.iter().for_each(|&(row, weight)| counts[samples.class(row)] += weight as f32);
        (0..).zip(counts).filter(|&(_, count)| count > 0.0).collect()
    };
    let rows: Vec<_> = (0..samples.len()).map(|row| (row, 1.0)).collect();
    // The counts at every node, which pruning needs.
    let mut counts = vec![count(&rows)];
    let (mut tree, mut bytes) = (Tree::default(), bytes_of(&counts));
    let mut queue = VecDeque::from([OpenNode { at: tree.push(counts[0].clone()), rows, asked: Vec::new() }]);
    while let Some(OpenNode { at, rows, mut asked }) = queue.pop_front() {
        if counts[at].len() < 2 || asked.len() >= MAX_DEPTH {
            continue;
        }
        let column = |input: usize| {
            let point = |&(row, weight)| Point {
                value: samples.inputs(row)[input],
                label: samples.class(row),
                weight,
            };
            Column::new(input, margins[input], classes, rows.iter().map(point))
        };
        let open = (0..samples.width()).filter(|input| rule.cuts_and_prunes() || !asked.contains(input));
        let columns: Vec<_> = open.map(column).filter(|column| column.points.len() > 1).collect();
        let Some(mut question) = rule.choose(&columns).map(|split| split.question) else { continue };
        let parts = partition(samples, &question, &rows);
        let leaves: Vec<_> = parts.iter().map(|part| count(part)).collect();
        if bytes + bytes_of(&leaves) > memory {
            continue;
        }
        bytes += bytes_of(&leaves);
        asked.push(question.input);
        for ((edge, rows), leaf) in question.edges.iter_mut().zip(parts).zip(leaves) {
            edge.child = tree.push(leaf.clone());
            counts.push(leaf);
            queue.push_back(OpenNode { at: edge.child, rows, asked: asked.clone() });
        }
        tree.nodes[at] = Node::Question(question);
    }
    if rule.cuts_and_prunes() {
        prune(&mut tree, counts);
    }
    tree
}

fn bytes_of(leaves: &[Counts]) -> usize {
    leaves.iter().map(|leaf| Tree::<Counts>::NODE_BYTES + size_of_val(&leaf[..])).sum()
}

/// The rows of each edge.
fn partition(samples: &Samples, question: &Question, rows: &[(usize, f64)]) -> Vec<Vec<(usize, f64)>> {
    let mut parts = vec![Vec::new(); question.edges.len()];
    for &(row, weight) in rows {
        let value = samples.inputs(row)[question.input];
        if value.is_nan() {
            let shares =
                parts.iter_mut().zip(&question.edges).map(|(part, edge)| (part, weight * edge.share));
            shares.filter(|share| share.1 >= MIN_WEIGHT).for_each(|(part, weight)| part.push((row, weight)));
        } else {
            parts[question.nearest(value)].push((row, weight));
        }
    }
    parts
}

/// Makes a leaf of each question that is not expected to make fewer errors than a leaf would.
fn prune(tree: &mut Tree<Counts>, counts: Vec<Counts>) {
    let mut errors: Vec<f64> = counts.iter().map(expected_errors).collect();
    for (at, counts) in counts.into_iter().enumerate().rev() {
        if let Node::Question(question) = &tree.nodes[at] {
            let below: f64 = question.edges.iter().map(|edge| errors[edge.child]).sum();
            if below < errors[at] - 0.1 {
                errors[at] = below;
            } else {
                tree.nodes[at] = Node::Leaf(counts);
            }
        }
    }
    tree.retain(|_| true);
}

/// The errors of a leaf at the upper quartile of its error rate: exact with none seen, and else Wilson's bound.
fn expected_errors(counts: &Counts) -> f64 {
    const Z: f64 = 0.6745;
    let rows: f64 = counts.iter().map(|count| f64::from(count.1)).sum();
    let wrong = rows - counts.iter().fold(0.0, |most, count| f64::from(count.1).max(most));
    let wilson = |wrong: f64| {
        let wrong = (wrong + 0.5).min(rows);
        rows * (wrong + Z * Z / 2.0 + Z * (wrong * (1.0 - wrong / rows) + Z * Z / 4.0).sqrt())
            / (rows + Z * Z)
    };
    let with_no_error = rows * (1.0 - 0.25f64.powf(1.0 / rows));
    if wrong < 1.0 { with_no_error + wrong * (wilson(1.0) - with_no_error) } else { wilson(wrong) }
}
