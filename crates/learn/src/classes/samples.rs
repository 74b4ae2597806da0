//! Labelled rows, for the learners that are fitted to many at once.

use serde::{Deserialize, Serialize};

use crate::packed;

/// Rows with their classes. A cell that is not finite, or that a short row lacks, is missing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Samples {
    width: usize,
    #[serde(with = "packed")]
    cells: Vec<f64>,
    #[serde(with = "packed")]
    labels: Vec<u32>,
}

/// An input as the learners use it: NaN if it is missing, and never so large that squares overflow.
#[inline]
pub(crate) fn cell(inputs: &[f64], input: usize) -> f64 {
    inputs.get(input).filter(|value| value.is_finite()).map_or(f64::NAN, |value| value.clamp(-1e100, 1e100))
}

impl Samples {
    /// Adds a row.
    pub fn push(&mut self, inputs: &[f64], class: usize) {
        if inputs.len() > self.width {
            let widened = |row| (0..inputs.len()).map(move |input| cell(row, input));
            self.cells = self.rows().flat_map(widened).collect();
            self.width = inputs.len();
        }
        self.cells.extend((0..self.width).map(|input| cell(inputs, input)));
        self.labels.push(class as u32);
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The length of the longest row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows of each class, up to the highest.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.labels.iter().max().map_or(0, |&class| class as usize + 1)];
        self.labels.iter().for_each(|&class| counts[class as usize] += 1);
        counts
    }

    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.width..][..self.width]
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.len()).map(|row| self.row(row))
    }

    pub(crate) fn class(&self, row: usize) -> usize {
        self.labels[row] as usize
    }

    /// The values of `input` that are not missing, from least to greatest.
    pub(crate) fn sorted(&self, input: usize) -> Vec<f64> {
        let mut values: Vec<f64> =
            self.rows().map(|row| row[input]).filter(|value| !value.is_nan()).collect();
        values.sort_unstable_by(f64::total_cmp);
        values
    }

    /// Drops a row. The others keep their order.
    pub(crate) fn remove(&mut self, row: usize) {
        self.cells.drain(row * self.width..(row + 1) * self.width);
        self.labels.remove(row);
    }

    pub(crate) fn footprint(&self) -> usize {
        size_of_val(&self.cells[..]) + size_of_val(&self.labels[..])
    }
}

impl<R: AsRef<[f64]>> FromIterator<(R, usize)> for Samples {
    fn from_iter<I: IntoIterator<Item = (R, usize)>>(rows: I) -> Self {
        let mut samples = Self::default();
        rows.into_iter().for_each(|(inputs, class)| samples.push(inputs.as_ref(), class));
        samples
    }
}
