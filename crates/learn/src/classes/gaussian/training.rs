//! The fitted rows, and distances to them.

use sensemble_core::linalg::cholesky::{PANEL, Strip, Triangle};
use sensemble_core::packed;
use sensemble_core::stats::{median, quantile};
use serde::{Deserialize, Serialize};

use crate::{classes::samples::Samples, rows::cell};

/// How many of its usual ranges an input of its own unit may lie from its centre. Beyond that it is just far.
const MAX_RANGES: f64 = 8.0;
/// An input may matter only together with another, so each counts as if it had this much merit more.
const MIN_RELEVANCE: f64 = 0.1;
/// The rows whose neighbours are measured.
const SURVEYED: usize = 128;

/// Rows in units in which distances make sense, with a missing value at its input's median.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TrainingSet {
    /// Each input's median, what it is multiplied by, and how far it may then lie from zero.
    #[serde(with = "packed")]
    units: Vec<[f64; 3]>,
    pub rows: usize,
    #[serde(with = "packed")]
    points: Vec<f64>,
}

impl TrainingSet {
    /// With `standardise`, each input is measured in the range of its middle 90%, and counts for less if others
    /// tell the classes apart better.
    pub fn new(samples: &Samples, standardise: bool) -> Self {
        let unit = |input| {
            let values = samples.sorted(input);
            let Some(last) = values.len().checked_sub(1) else { return [0.0; 3] };
            let ranges = [last / 20, 0].map(|tail| values[last - tail] - values[tail]);
            let scale = ranges.into_iter().find(|&range| range > 1e-300).map_or(0.0, f64::recip);
            if standardise {
                [values[last / 2], scale, MAX_RANGES]
            } else {
                [values[last / 2], 1.0, f64::MAX]
            }
        };
        let mut training =
            Self { units: (0..samples.width()).map(unit).collect(), rows: samples.len(), points: Vec::new() };
        training.points = samples.iter().flat_map(|(row, _)| training.place(row)).collect();
        if standardise {
            let relevances: Vec<_> = (0..samples.width())
                .map(|input| MIN_RELEVANCE + training.relevance(samples, input))
                .collect();
            let best = relevances.iter().copied().fold(0.0, f64::max);
            for ([_, scale, limit], relevance) in training.units.iter_mut().zip(relevances) {
                (*scale, *limit) = (*scale * (relevance / best).sqrt(), *limit * (relevance / best).sqrt());
            }
            training.points = samples.iter().flat_map(|(row, _)| training.place(row)).collect();
        }
        training
    }

    /// The share of an input's variance that lies between the classes.
    fn relevance(&self, samples: &Samples, input: usize) -> f64 {
        let (counts, values) = (samples.counts(), || (0..self.rows).map(|row| self.point(row)[input]));
        let (mean, mut sums) = (values().sum::<f64>() / self.rows as f64, vec![0.0; counts.len()]);
        values().enumerate().for_each(|(row, value)| sums[samples.class(row)] += value - mean);
        let between: f64 = sums.iter().zip(counts).map(|(sum, count)| sum * sum / count.max(1) as f64).sum();
        between / values().map(|value| (value - mean).powi(2)).sum::<f64>().max(f64::MIN_POSITIVE)
    }

    fn place(&self, inputs: &[f64]) -> Vec<f64> {
        let place = |(input, &[centre, scale, limit]): (usize, &[f64; 3])| {
            let value = (cell(inputs, input) - centre) * scale;
            if value.is_nan() { 0.0 } else { value.clamp(-limit, limit) }
        };
        self.units.iter().enumerate().map(place).collect()
    }

    fn point(&self, row: usize) -> &[f64] {
        &self.points[row * self.units.len()..][..self.units.len()]
    }

    /// The squared distance from `inputs` to each row.
    pub fn squares_from(&self, inputs: &[f64]) -> Vec<f64> {
        self.squares_to(&self.place(inputs))
    }

    fn squares_to(&self, point: &[f64]) -> Vec<f64> {
        (0..self.rows)
            .map(|row| point.iter().zip(self.point(row)).map(|(a, b)| (a - b) * (a - b)).sum())
            .collect()
    }

    /// The squared distances among `rows`. Padding repeats the last of them.
    pub fn squares_among(&self, rows: &[usize]) -> Triangle {
        let point = |at: usize| self.point(rows[at.min(rows.len() - 1)]);
        let (mut squares, mut columns) = (Triangle::default(), Vec::<Strip>::new());
        squares.fill(rows.len(), |panel, row| {
            if row == 0 {
                let column = |input| std::array::from_fn(|lane| point(PANEL * panel + lane)[input]);
                columns = (0..self.units.len()).map(column).collect();
            }
            columns.iter().zip(point(row)).fold([0.0; PANEL], |sums, (column, value)| {
                std::array::from_fn(|lane| sums[lane] + (column[lane] - value) * (column[lane] - value))
            })
        });
        squares
    }

    /// The usual squared distance between two rows, and one that few rows are from their nearest neighbour.
    pub fn typical_squares(&self) -> (f64, f64) {
        let (mut medians, mut nearest) = (Vec::new(), Vec::new());
        for row in (0..self.rows).step_by(self.rows.div_ceil(SURVEYED)) {
            let mut squares = self.squares_to(self.point(row));
            squares.retain(|&square| square > 0.0);
            nearest.extend(squares.iter().copied().reduce(f64::min));
            medians.extend(median(squares));
        }
        (median(medians).unwrap_or(1.0), quantile(nearest, 0.97).unwrap_or(f64::MAX))
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.units[..]) + size_of_val(&self.points[..])
    }
}
