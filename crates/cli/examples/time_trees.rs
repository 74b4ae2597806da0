//! For `bench/trees.py`: runs one job on the rows and classes given as JSON, and prints the results as JSON.

use std::time::Instant;

use sensemble::learn::{
    Learner, Opinion,
    classes::{
        Batch, Refitted, Samples,
        gaussian::{GaussianProcess, Tuning},
        tree::{DecisionTree, Growth, IncrementalTree, Rule},
    },
};
use sensemble_papers::plate;
use serde_json::{Value, json};

const MEMORY: usize = 16_000_000;

type Rows = [(Vec<f64>, usize)];

/// Predicts and then learns each row.
fn stream<M>(
    rows: &Rows,
    mut model: M,
    predict: fn(&M, &[f64]) -> Opinion,
    learn: fn(&mut M, &[f64], usize),
) -> Value {
    let (start, mut right) = (Instant::now(), 0);
    for (inputs, class) in rows {
        right += usize::from(predict(&model, inputs).best().is_some_and(|best| best.0 == *class));
        learn(&mut model, inputs, *class);
    }
    json!({ "accuracy": right as f64 / rows.len() as f64, "seconds": start.elapsed().as_secs_f64() })
}

fn online<L: Learner<Label = usize, Answer = Opinion>>(rows: &Rows, learner: L) -> Value {
    stream(rows, learner, L::predict, L::learn)
}

/// Keeps every row, and grows the tree anew after each.
fn rebuilt(rows: &Rows, rule: Rule) -> Value {
    let learn = |(tree, samples): &mut (DecisionTree, Samples), inputs: &[f64], class| {
        samples.push(inputs, class);
        tree.refit(samples, usize::MAX);
    };
    stream(
        rows,
        (DecisionTree::new(rule), Samples::default()),
        |(tree, _), inputs| tree.predict(inputs),
        learn,
    )
}

/// Fits the first half of the rows, and answers for the second.
fn fit(rows: &Rows) -> Value {
    let (start, (seen, unseen)) = (Instant::now(), rows.split_at(rows.len() / 2));
    let model = GaussianProcess::new(Tuning::Optimised).fit(&seen.iter().cloned().collect());
    let seconds = start.elapsed().as_secs_f64();
    let right =
        unseen.iter().filter(|(inputs, class)| model.predict(inputs).best().unwrap().0 == *class).count();
    let accuracy = right as f64 / unseen.len() as f64;
    json!({ "accuracy": accuracy, "seconds": seconds, "likelihood": model.log_likelihood() })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    if let ["plate", seed, rows] = arguments[..] {
        println!("{}", json!(plate::stream(seed.parse()?).take(rows.parse()?).collect::<Vec<_>>()));
        return Ok(());
    }
    let rows: Vec<_> = serde_json::from_reader(std::io::stdin().lock())?;
    let results = match arguments[..] {
        ["incremental", growth] => {
            online(&rows, IncrementalTree::new(serde_json::from_value::<Growth>(json!(growth))?, MEMORY))
        }
        ["refitted", "gaussian"] => online(&rows, Refitted::new(GaussianProcess::default(), MEMORY, 0)),
        ["refitted", rule] => {
            online(&rows, Refitted::new(DecisionTree::new(serde_json::from_value(json!(rule))?), MEMORY, 0))
        }
        ["rebuilt", rule] => rebuilt(&rows, serde_json::from_value(json!(rule))?),
        ["fit"] => fit(&rows),
        _ => {
            return Err(
                "usage: time_trees plate SEED ROWS | incremental GROWTH | refitted RULE | rebuilt RULE | fit"
                    .into(),
            );
        }
    };
    println!("{results}");
    Ok(())
}
