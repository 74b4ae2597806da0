//! The decision trees among a target's learners, as rules to read and as a flat table.

use std::ops::Range;

use sensemble_engine::{Engine, targets::Target};
use sensemble_io::results::{Column, Kind, WriteError};
use sensemble_learn::classes::tree::{Row, Table};

use super::destination::Destination;

/// A tree with the names that its numbers stand for.
struct Tree<'a> {
    target: &'a str,
    learner: &'a str,
    classes: &'a [String],
    table: Table,
}

fn trees<'a>(engine: &'a Engine, target: &'a Target) -> impl Iterator<Item = Tree<'a>> {
    let channel = &engine.channels()[target.channel()];
    let classes = channel.classes().unwrap_or_default();
    target.trees().into_iter().map(move |(learner, table)| Tree {
        target: &channel.name,
        learner,
        classes,
        table,
    })
}

/// Writes `rules.txt` and the table `trees`, if any learner is a tree.
pub(super) fn write(engine: &Engine, destination: &mut Destination) -> Result<(), WriteError> {
    let trees: Vec<_> = engine.targets().iter().flat_map(|target| trees(engine, target)).collect();
    if trees.is_empty() {
        return Ok(());
    }
    let inputs = engine.input_names();
    let rules = |tree: &Tree| {
        format!("{}, by {}\n\n{}", tree.target, tree.learner, tree.table.rules(&inputs, tree.classes))
    };
    destination.folder.write("rules.txt", trees.iter().map(rules).collect::<Vec<_>>().join("\n"))?;

    use Kind::{Number, Text};
    let fields = ["target", "learner", "node", "parent", "input", "above", "up_to", "class", "share", "rows"];
    let kinds = [Text, Text, Number, Number, Text, Number, Number, Text, Number, Number];
    let nodes: Vec<(&Tree, usize, &Row)> = trees
        .iter()
        .flat_map(|tree| tree.table.0.iter().enumerate().map(move |(node, row)| (tree, node, row)))
        .collect();
    let mut table = destination.table("trees", fields.into_iter().zip(kinds))?;
    table.write(nodes.len(), |column: usize, rows: Range<usize>| {
        let text = |&(tree, _, row): &(&Tree, usize, &Row)| match column {
            0 => Some(tree.target.into()),
            1 => Some(tree.learner.into()),
            4 => Some(inputs[row.condition?.input].clone()),
            _ => Some(tree.classes[row.classes.first()?.0].clone()),
        };
        let number = |&(_, node, row): &(&Tree, usize, &Row)| {
            let weight = row.classes.iter().map(|class| class.1).reduce(|sum, weight| sum + weight);
            match column {
                2 => Some(node as f64),
                3 => Some(row.condition?.parent as f64),
                5 => row.condition?.above,
                6 => row.condition?.up_to,
                8 => Some(row.classes.first()?.1 / weight?),
                _ => weight,
            }
        };
        match kinds[column] {
            Text => Column::Text(nodes[rows].iter().map(|node| text(node).unwrap_or_default()).collect()),
            _ => Column::Number(nodes[rows].iter().map(|node| number(node).unwrap_or(f64::NAN)).collect()),
        }
    })?;
    table.finish()
}
