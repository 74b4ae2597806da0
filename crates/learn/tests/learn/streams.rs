//! Simulated streams, and ways to run a learner over them.

use std::collections::VecDeque;

use sensemble_learn::{Options, Prediction, Random, Regressor, Ticket};

pub type Stream = Vec<(Vec<f64>, f64)>;

/// A committee, as far as [`run`] needs it.
pub trait Predictor {
    type Ticket;
    fn issue(&mut self, inputs: &[f64]) -> (Prediction, Self::Ticket);
    fn settle(&mut self, ticket: Self::Ticket, label: f64);
}

impl Predictor for Regressor {
    type Ticket = Ticket;

    fn issue(&mut self, inputs: &[f64]) -> (Prediction, Ticket) {
        self.issue(inputs)
    }

    fn settle(&mut self, ticket: Ticket, label: f64) {
        self.settle(ticket, label);
    }
}

/// Inputs of unit variance that keep `memory` of their last value, labelled by `label` plus `noise`.
pub fn stream(
    rows: usize,
    inputs: usize,
    memory: f64,
    noise: f64,
    seed: u64,
    mut label: impl FnMut(&[f64]) -> f64,
) -> Stream {
    let (mut random, mut row) = (Random::new(seed), vec![0.0; inputs]);
    let next = |_| {
        row.iter_mut()
            .for_each(|input| *input = memory * *input + (1.0 - memory * memory).sqrt() * random.normal());
        (row.clone(), label(&row) + noise * random.normal())
    };
    (0..rows).map(next).collect()
}

/// Three slow inputs, of which the label is a gentle curve.
pub fn easy(rows: usize, seed: u64) -> Stream {
    stream(rows, 3, 0.95, 0.3, seed, |x| 10.0 + 2.0 * x[0] - x[1] + 0.3 * x[0] * x[2])
}

/// Predicts every row, knowing the labels of the rows more than `delay` before it.
pub fn run(model: &mut impl Predictor, stream: &[(Vec<f64>, f64)], delay: usize) -> Vec<Prediction> {
    let mut pending = VecDeque::new();
    let step = |(inputs, label): &(Vec<f64>, f64)| {
        let (prediction, ticket) = model.issue(inputs);
        pending.push_back((ticket, *label));
        if pending.len() > delay {
            let (ticket, label) = pending.pop_front().unwrap();
            model.settle(ticket, label);
        }
        prediction
    };
    stream.iter().map(step).collect()
}

pub fn fresh_run(options: &Options, stream: &Stream) -> Vec<Prediction> {
    run(&mut Regressor::new(options).unwrap(), stream, 0)
}

/// The same inputs, with labels only where `kept`.
pub fn labelled(stream: &Stream, kept: impl Fn(usize) -> bool) -> Stream {
    let row = |(row, (inputs, label)): (usize, &(Vec<f64>, f64))| {
        (inputs.clone(), if kept(row) { *label } else { f64::NAN })
    };
    stream.iter().enumerate().map(row).collect()
}

/// The root mean square error from row `from` on.
pub fn rmse(predictions: &[Prediction], stream: &Stream, from: usize) -> f64 {
    let squares =
        predictions.iter().zip(stream).skip(from).map(|(said, (_, label))| (said.value - label).powi(2));
    (squares.sum::<f64>() / (predictions.len() - from) as f64).sqrt()
}

/// The share of labels within their interval from row `from` on.
pub fn coverage(predictions: &[Prediction], stream: &Stream, from: usize) -> f64 {
    let inside = predictions
        .iter()
        .zip(stream)
        .skip(from)
        .filter(|(said, (_, label))| (said.low..=said.high).contains(label));
    inside.count() as f64 / (predictions.len() - from) as f64
}

pub fn bits(predictions: &[Prediction]) -> Vec<[u64; 3]> {
    predictions.iter().map(|said| [said.value, said.low, said.high].map(f64::to_bits)).collect()
}

pub fn saved(model: &impl serde::Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(model, &mut bytes).unwrap();
    bytes
}
