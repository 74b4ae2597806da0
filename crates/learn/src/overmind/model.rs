//! One fitted model: what a specialist is made of.

use sensemble_core::{
    simd::{LANES, Lanes, flat_mut},
    stats::mean,
};
use serde::{Deserialize, Serialize};

use super::trees::{Boosting, Trees};
use crate::members::{Agent, linear::Linear, neural::Neural};
use crate::rows::{Rows, Standard, spread};

/// A kind of model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Method {
    /// Gradient-boosted trees.
    Trees(Boosting),
    /// A small neural network, for at most 63 inputs.
    Neural,
    /// Ridge regression, for at most 127 inputs.
    Linear,
}

/// A model fitted to chosen inputs of a table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model {
    inputs: Vec<(usize, Standard)>,
    label: Standard,
    fit: Fit,
    /// For each of its inputs. They sum to one, unless none matters.
    importances: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Fit {
    Trees(Trees),
    Neural(Box<Neural>),
    Linear(Box<Linear>),
}

/// Importances by shuffling are measured on at most this many rows.
const SHUFFLED_ROWS: usize = 500;

impl Method {
    pub(super) fn most_inputs(self) -> usize {
        match self {
            Self::Trees(_) => usize::MAX,
            Self::Neural => crate::members::neural::WIDEST - 1,
            Self::Linear => sensemble_core::linalg::ridge::MAX_BLOCKS * LANES - 1,
        }
    }
}

impl Model {
    /// There must be at least one row and one input.
    pub fn fit(rows: &Rows, inputs: &[usize], method: Method, seed: u64) -> Self {
        let inputs: Vec<_> = inputs.iter().map(|&input| (input, Standard::of(rows.column(input)))).collect();
        let label = Standard::of(rows.labels().iter().copied());
        let labels: Vec<f32> = rows.labels().iter().map(|value| label.score(Some(value)) as f32).collect();
        let cells: Vec<f32> = rows.iter().flat_map(|(row, _)| scores(&inputs, row)).collect();
        let width = inputs.len();
        let in_lanes = cells.chunks(width).zip(&labels).map(|(row, &label)| lanes(label, row));
        let (fit, gains) = match method {
            Method::Trees(boosting) => {
                let (trees, gains) = Trees::fit(&cells, width, &labels, boosting);
                (Fit::Trees(trees), Some(gains))
            }
            Method::Neural => (Fit::Neural(Box::new(Neural::fit(in_lanes, width + 1, seed))), None),
            Method::Linear => (Fit::Linear(Box::new(Linear::fit(in_lanes, width + 1))), None),
        };
        let gains =
            gains.unwrap_or_else(|| (0..width).map(|input| fit.reliance(&cells, width, input)).collect());
        let total = gains.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Self { inputs, label, fit, importances: gains.iter().map(|gain| gain / total).collect() }
    }

    pub fn predict(&self, row: &[f64]) -> f64 {
        let scores: Vec<f32> = scores(&self.inputs, row).collect();
        self.label.mean + self.label.deviation * f64::from(self.fit.predict(&scores))
    }

    /// The squared error on each row.
    pub fn losses(&self, rows: &Rows) -> Vec<f64> {
        rows.iter().map(|(row, label)| (self.predict(row) - label).powi(2)).collect()
    }

    /// The importance of each of `width` inputs: zero for those that it does not use.
    pub fn importances(&self, width: usize) -> Vec<f64> {
        let mut all = vec![0.0; width];
        self.inputs
            .iter()
            .zip(&self.importances)
            .for_each(|(&(input, _), &importance)| all[input] = importance);
        all
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.inputs[..])
            + match &self.fit {
                Fit::Trees(trees) => trees.footprint(),
                Fit::Neural(network) => network.footprint(),
                Fit::Linear(line) => line.footprint(),
            }
    }
}

impl Fit {
    fn predict(&self, scores: &[f32]) -> f32 {
        match self {
            Self::Trees(trees) => trees.predict(scores),
            Self::Neural(network) => network.propose(&lanes(0.0, scores)),
            Self::Linear(line) => line.propose(&lanes(0.0, scores)),
        }
    }

    /// How far the answer moves when `input` is taken from a distant row.
    fn reliance(&self, cells: &[f32], width: usize, input: usize) -> f64 {
        let rows = cells.len() / width;
        mean(spread(rows, SHUFFLED_ROWS).map(|row| {
            let mut scores = cells[row * width..][..width].to_vec();
            let before = self.predict(&scores);
            scores[input] = cells[(row * 7919 + rows / 2) % rows * width + input];
            f64::from(self.predict(&scores) - before).powi(2)
        }))
    }
}

fn scores<'a>(inputs: &'a [(usize, Standard)], row: &'a [f64]) -> impl Iterator<Item = f32> + 'a {
    inputs.iter().map(|(input, standard)| standard.score(row.get(*input)).clamp(-1e6, 1e6) as f32)
}

fn lanes(label: f32, scores: &[f32]) -> Vec<Lanes> {
    let mut row = vec![Lanes::ZERO; scores.len() / LANES + 1];
    flat_mut(&mut row)[0] = label;
    flat_mut(&mut row)[1..=scores.len()].copy_from_slice(scores);
    row
}

/// The squared error on each row, from a model that did not see the run of rows that it lies in.
pub fn cross_validate(rows: &Rows, inputs: &[usize], method: Method, seed: u64) -> Vec<f64> {
    const FOLDS: usize = 5;
    let fold = |fold: usize| {
        let hidden = fold * rows.len() / FOLDS..(fold + 1) * rows.len() / FOLDS;
        let seen = rows.select((0..rows.len()).filter(|row| !hidden.contains(row)));
        Model::fit(&seen, inputs, method, seed).losses(&rows.select(hidden))
    };
    (0..FOLDS).flat_map(fold).collect()
}
