//! Labelled rows, for the learners that are fitted to many at once.

use serde::{Deserialize, Serialize};

use crate::rows::{Rows, cell};

/// Rows with their classes. A cell that is not finite, or that a short row lacks, is missing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Samples(Rows);

impl Samples {
    /// Adds a row.
    pub fn push(&mut self, inputs: &[f64], class: usize) {
        self.0.push(inputs, class as f64);
        let cells = self.0.inputs_mut(self.0.len() - 1);
        cells.iter_mut().enumerate().for_each(|(input, value)| *value = cell(inputs, input));
    }

    /// The number of rows of each class, up to the highest.
    pub fn counts(&self) -> Vec<usize> {
        let classes = || (0..self.len()).map(|row| self.class(row));
        let mut counts = vec![0; classes().max().map_or(0, |class| class + 1)];
        classes().for_each(|class| counts[class] += 1);
        counts
    }

    pub(crate) fn class(&self, row: usize) -> usize {
        self.0.labels()[row] as usize
    }

    /// The values of `input` that are not missing, from least to greatest.
    pub(crate) fn sorted(&self, input: usize) -> Vec<f64> {
        let mut values: Vec<f64> = self.0.column(input).collect();
        values.sort_unstable_by(f64::total_cmp);
        values
    }

    /// Drops a row. The others keep their order.
    pub(crate) fn remove(&mut self, row: usize) {
        self.0.remove(row);
    }
}

impl std::ops::Deref for Samples {
    type Target = Rows;

    fn deref(&self) -> &Rows {
        &self.0
    }
}

impl<R: AsRef<[f64]>> FromIterator<(R, usize)> for Samples {
    fn from_iter<I: IntoIterator<Item = (R, usize)>>(rows: I) -> Self {
        let mut samples = Self::default();
        rows.into_iter().for_each(|(inputs, class)| samples.push(inputs.as_ref(), class));
        samples
    }
}
