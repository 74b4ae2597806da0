//! A specialist's estimator, with its importances and k-fold cross-validation.

use sensemble_core::simd::{LANES, Lanes, flat_mut};
use sensemble_core::stats::mean;
use serde::{Deserialize, Serialize};

use super::trees::{Boosting, Trees};
use crate::models::ROW_WIDTH;
use crate::models::linear::Linear;
use crate::models::neural::{self, Neural};
use crate::rows::{Rows, ZScore, stratified};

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
pub struct Estimator {
    inputs: Vec<(usize, ZScore)>,
    label: ZScore,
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
    pub(super) fn max_inputs(self) -> usize {
        match self {
            Self::Trees(_) => usize::MAX,
            Self::Neural => neural::MAX_WIDTH - 1,
            Self::Linear => ROW_WIDTH - 1,
        }
    }
}

impl Estimator {
    /// There must be at least one row and one input.
    pub fn fit(rows: &Rows, inputs: &[usize], method: Method, seed: u64) -> Self {
        let inputs: Vec<_> = inputs.iter().map(|&input| (input, ZScore::of(rows.column(input)))).collect();
        let label = ZScore::of(rows.labels().iter().copied());
        let labels: Vec<f32> = rows.labels().iter().map(|value| label.score(Some(value)) as f32).collect();
        let cells: Vec<f32> = rows.iter().flat_map(|(row, _)| scores(&inputs, row)).collect();
        let width = inputs.len();
        let padded = cells.chunks(width).zip(&labels).map(|(row, &label)| padded_row(label, row));
        let (fit, gains) = match method {
            Method::Trees(boosting) => {
                let (trees, gains) = Trees::fit(&cells, width, &labels, boosting);
                (Fit::Trees(trees), Some(gains))
            }
            Method::Neural => (Fit::Neural(Box::new(Neural::fit(padded, width + 1, seed))), None),
            Method::Linear => (Fit::Linear(Box::new(Linear::fit(padded, width + 1))), None),
        };
        let gains = gains.unwrap_or_else(|| {
            (0..width).map(|input| fit.permutation_importance(&cells, width, input)).collect()
        });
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
            Self::Neural(network) => network.propose(&padded_row(0.0, scores)),
            Self::Linear(line) => line.propose(&padded_row(0.0, scores)),
        }
    }

    /// How far the answer moves when `input` is taken from a distant row.
    fn permutation_importance(&self, cells: &[f32], width: usize, input: usize) -> f64 {
        let rows = cells.len() / width;
        mean(stratified(rows, SHUFFLED_ROWS).map(|row| {
            let mut scores = cells[row * width..][..width].to_vec();
            let before = self.predict(&scores);
            scores[input] = cells[(row * 7919 + rows / 2) % rows * width + input];
            f64::from(self.predict(&scores) - before).powi(2)
        }))
    }
}

fn scores<'a>(inputs: &'a [(usize, ZScore)], row: &'a [f64]) -> impl Iterator<Item = f32> + 'a {
    inputs.iter().map(|(input, z_score)| z_score.score(row.get(*input)).clamp(-1e6, 1e6) as f32)
}

fn padded_row(label: f32, scores: &[f32]) -> Vec<Lanes> {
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
        Estimator::fit(&seen, inputs, method, seed).losses(&rows.select(hidden))
    };
    (0..FOLDS).flat_map(fold).collect()
}
