//! A tree as a flat table, and as rules to read.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::shape::{Node, Tree};

/// A tree with a row for each node. The root is first, and each node is followed by all that lie below it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table(pub Vec<Row>);

/// A node of a tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// How it is reached. The root has none.
    pub condition: Option<Condition>,
    /// At a leaf, its classes with the weight of their rows, heaviest first. Empty elsewhere.
    pub classes: Vec<(usize, f64)>,
}

/// What leads from a node to one of its children: `above < value <= up_to`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    /// The row of the node that asks.
    pub parent: usize,
    /// The input that it asks about.
    pub input: usize,
    /// Where the values of the edge below end, if there is one.
    pub above: Option<f64>,
    /// Where the values of the edge above begin, if there is one.
    pub up_to: Option<f64>,
    /// The range that was learned, widened by the input's margin ε.
    pub range: [f64; 2],
}

impl Table {
    pub(super) fn new<L>(tree: &Tree<L>, counts: impl Fn(&L) -> Vec<(usize, f64)>) -> Self {
        let (mut rows, mut pending) =
            (Vec::new(), Vec::from_iter(tree.nodes.first().map(|root| (root, None))));
        while let Some((node, condition)) = pending.pop() {
            let mut classes = Vec::new();
            match node {
                Node::Leaf(leaf) => classes = counts(leaf),
                Node::Question(question) => {
                    pending.extend(question.edges.iter().enumerate().rev().map(|(at, edge)| {
                        let condition = Condition {
                            parent: rows.len(),
                            input: question.input,
                            above: at.checked_sub(1).map(|below| question.limit(below)),
                            up_to: Some(question.limit(at)).filter(|limit| limit.is_finite()),
                            range: [edge.low - question.margin, edge.high + question.margin],
                        };
                        (&tree.nodes[edge.child], Some(condition))
                    }))
                }
            }
            classes.sort_by(|a, b| b.1.total_cmp(&a.1));
            rows.push(Row { condition, classes });
        }
        Self(rows)
    }

    /// The tree as indented rules. An input or class that has no name goes by its number.
    pub fn rules(&self, inputs: &[impl AsRef<str>], classes: &[impl AsRef<str>]) -> String {
        let (mut text, mut depths) = (String::new(), Vec::new());
        for row in &self.0 {
            let depth = row.condition.map_or(0, |condition| depths[condition.parent] + 1);
            depths.push(depth);
            let total: f64 = row.classes.iter().map(|class| class.1).sum();
            let share = |&(class, count): &(usize, f64)| {
                format!("{} {:.0}%", name(classes, "class", class), 100.0 * count / total)
            };
            let shares: Vec<_> =
                row.classes.iter().filter(|class| class.1 >= 0.005 * total).map(share).collect();
            let answer = if shares.is_empty() {
                String::new()
            } else {
                format!(" {} of {total:.0}", shares.join(", "))
            };
            let question = match row.condition {
                Some(condition) => format!("{}if {}", "  ".repeat(depth - 1), condition.text(inputs)),
                None if shares.is_empty() => continue,
                None => "always".into(),
            };
            writeln!(text, "{question}:{answer}").expect("a string takes any text");
        }
        text
    }
}

impl Condition {
    fn text(&self, inputs: &[impl AsRef<str>]) -> String {
        // Three digits of the range, so that a narrow range far from zero keeps its meaning.
        let [low, high] = self.range;
        let number = |value: f64| {
            let width = if high > low { high - low } else { (value - low).abs() };
            let decimals = (2.0 - width.log10().floor()).clamp(0.0, 330.0) as usize;
            format!("{value:.decimals$}").parse().unwrap_or(value)
        };
        let input = name(inputs, "input", self.input);
        match (self.above.map(number), self.up_to.map(number)) {
            (Some(above), Some(up_to)) => format!("{above} < {input} <= {up_to}"),
            (Some(above), None) => format!("{input} > {above}"),
            (None, Some(up_to)) => format!("{input} <= {up_to}"),
            (None, None) => format!("{input} is near {} to {}", number(low), number(high)),
        }
    }
}

fn name(names: &[impl AsRef<str>], kind: &str, number: usize) -> String {
    names.get(number).map_or_else(|| format!("{kind} {number}"), |name| name.as_ref().into())
}
