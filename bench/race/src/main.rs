//! Runs one Rust learner over a table, predicting each row and then learning it.
//!
//! `race LEARNER COLUMNS TABLE PREDICTIONS` reads and writes plain little-endian `f64`s, with the label last in
//! each row, and prints the seconds that the learner took. `race endurance ROWS` streams simulated rows.

use std::{error::Error, fs, time::Instant};

use irithyll::{SGBT, SGBTConfig, SampleRef};
use sensemble_learn::{Classifier, Options, Random, Regressor};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Predicts a row, then learns its label.
type Step = Box<dyn FnMut(&[f64], f64) -> f64>;

fn learner(name: &str) -> Outcome<Step> {
    if name == "irithyll" {
        let mut model = SGBT::new(SGBTConfig::builder().n_steps(100).build()?);
        return Ok(Box::new(move |inputs, label| {
            let prediction = model.predict(inputs);
            model.train_one(&SampleRef::new(inputs, label));
            prediction
        }));
    }
    if name == "classifier" {
        let mut model = Classifier::default();
        return Ok(Box::new(move |inputs, label| {
            let (opinion, ticket) = model.issue(inputs);
            model.settle(ticket, label as usize);
            opinion.best().map_or(f64::NAN, |(class, _)| class as f64)
        }));
    }
    let learners = if name == "default" { Vec::new() } else { vec![name.into()] };
    let mut model = Regressor::new(&Options { learners, ..Options::default() })?;
    Ok(Box::new(move |inputs, label| step(&mut model, inputs, label)))
}

fn step(model: &mut Regressor, inputs: &[f64], label: f64) -> f64 {
    let (prediction, ticket) = model.issue(inputs);
    model.settle(ticket, label);
    prediction.value
}

fn race(name: &str, columns: usize, table: &str, predictions: &str) -> Outcome<()> {
    let cells: Vec<f64> = fs::read(table)?.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    let start = Instant::now();
    let mut step = learner(name)?;
    let said: Vec<f64> =
        cells.chunks(columns).map(|row| step(&row[..columns - 1], row[columns - 1])).collect();
    println!("{}", start.elapsed().as_secs_f64());
    Ok(fs::write(predictions, said.into_iter().flat_map(f64::to_le_bytes).collect::<Vec<_>>())?)
}

/// Eight wandering inputs, and a label that is a slowly changing curve of them.
fn endurance(rows: usize) {
    const LAP: usize = 1_000_000;
    let (mut model, mut random, mut x) = (Regressor::default(), Random::new(1), [0.0; 8]);
    println!("| Million rows | µs a row | Model, MB | RMSE |\n|---|---|---|---|");
    for lap in 0..rows.div_ceil(LAP) {
        let next = |row: usize| {
            x.iter_mut().for_each(|input| *input = 0.95 * *input + 0.3 * random.normal());
            let season = ((lap * LAP + row) as f64 / 300_000.0).sin();
            (x, (x[0] + season).sin() * x[1] + x[2].abs() + season * x[3] + 0.1 * random.normal())
        };
        let stream: Vec<_> = (0..LAP).map(next).collect();
        let start = Instant::now();
        let squares: f64 = stream
            .iter()
            .map(|(inputs, label)| (step(&mut model, inputs, *label) - label).powi(2))
            .filter(|square| square.is_finite())
            .sum();
        let micros = start.elapsed().as_secs_f64() * 1e6 / LAP as f64;
        let (megabytes, rmse) = (model.footprint() as f64 / 1e6, (squares / LAP as f64).sqrt());
        println!("| {} | {micros:.2} | {megabytes:.1} | {rmse:.3} |", lap + 1);
    }
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.as_slice() {
        [mode, rows] if mode == "endurance" => endurance(rows.parse()?),
        [name, columns, table, predictions] => race(name, columns.parse()?, table, predictions)?,
        _ => return Err("give LEARNER COLUMNS TABLE PREDICTIONS, or endurance ROWS".into()),
    }
    Ok(())
}
