//! A table of labelled rows.

use sensemble_core::{Random, packed, stats::mean};
use serde::{Deserialize, Serialize};

/// Rows of inputs, each with a label. An input that is not finite is missing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rows {
    width: usize,
    #[serde(with = "packed")]
    cells: Vec<f64>,
    #[serde(with = "packed")]
    labels: Vec<f64>,
}

impl Rows {
    /// Adds a row, unless its label is missing. A longer row brings new inputs, which earlier rows lack.
    pub fn push(&mut self, inputs: &[f64], label: f64) {
        if label.is_finite() {
            self.widen(inputs.len());
            self.cells.resize(self.cells.len() + self.width, f64::NAN);
            self.labels.push(label);
            self.set(self.len() - 1, inputs, label);
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The number of inputs.
    pub fn width(&self) -> usize {
        self.width
    }

    /// One row's inputs.
    pub fn inputs(&self, row: usize) -> &[f64] {
        &self.cells[row * self.width..][..self.width]
    }

    /// Every row's label.
    pub fn labels(&self) -> &[f64] {
        &self.labels
    }

    /// Each row's inputs and label.
    pub fn iter(&self) -> impl Iterator<Item = (&[f64], f64)> + Clone {
        (0..self.len()).map(|row| (self.inputs(row), self.labels[row]))
    }

    /// The rows at these positions.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut selected = Self { width: self.width, ..Self::default() };
        selected.extend(rows.into_iter().map(|row| (self.inputs(row), self.labels[row])));
        selected
    }

    /// At most `most` of the rows, from all through the table.
    pub(crate) fn thinned(&self, most: usize) -> Self {
        self.select(stratified(self.len(), most))
    }

    /// The values of one input, where it has any.
    pub(crate) fn column(&self, input: usize) -> impl Iterator<Item = f64> + Clone {
        self.iter()
            .filter_map(move |(inputs, _)| inputs.get(input).copied().filter(|value| value.is_finite()))
    }

    pub(crate) fn inputs_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.cells[row * self.width..][..self.width]
    }

    pub(crate) fn set(&mut self, row: usize, inputs: &[f64], label: f64) {
        self.inputs_mut(row)[..inputs.len()].copy_from_slice(inputs);
        self.labels[row] = label;
    }

    pub(crate) fn remove(&mut self, row: usize) {
        self.cells.drain(row * self.width..(row + 1) * self.width);
        self.labels.remove(row);
    }

    pub(crate) fn widen(&mut self, width: usize) {
        if width > self.width {
            (self.cells, self.width) =
                (widened(&self.cells, self.len(), [self.width, width], f64::NAN), width);
        }
    }

    pub(crate) fn footprint(&self) -> usize {
        size_of_val(&self.cells[..]) + size_of_val(&self.labels[..])
    }
}

impl<I: AsRef<[f64]>> Extend<(I, f64)> for Rows {
    fn extend<T: IntoIterator<Item = (I, f64)>>(&mut self, rows: T) {
        rows.into_iter().for_each(|(inputs, label)| self.push(inputs.as_ref(), label));
    }
}

impl<I: AsRef<[f64]>> FromIterator<(I, f64)> for Rows {
    fn from_iter<T: IntoIterator<Item = (I, f64)>>(rows: T) -> Self {
        let mut table = Self::default();
        table.extend(rows);
        table
    }
}

/// The mean and deviation of one quantity.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ZScore {
    pub mean: f64,
    pub deviation: f64,
}

impl ZScore {
    /// A quantity that does not vary, or has no values, is given a deviation of one.
    pub fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let mean = Some(mean(values.clone())).filter(|mean| !mean.is_nan()).unwrap_or(0.0);
        let deviation = self::mean(values.map(|value| (value - mean).powi(2))).sqrt();
        Self { mean, deviation: if deviation > 0.0 { deviation } else { 1.0 } }
    }

    /// In deviations from the mean, where a missing value is taken to lie.
    pub fn score(&self, value: Option<&f64>) -> f64 {
        value.filter(|value| value.is_finite()).map_or(0.0, |value| (value - self.mean) / self.deviation)
    }
}

/// At most `most` positions below `len`, in order: one at random from each equal part. An even stride could fall in
/// step with a cycle in the rows.
pub fn stratified(len: usize, most: usize) -> impl Iterator<Item = usize> {
    let (parts, mut random) = (len.min(most), Random::new(0));
    (0..parts).map(move |part| {
        let (start, end) = (part * len / parts, (part + 1) * len / parts);
        start + random.below(end - start)
    })
}

/// An input as the learners use it: NaN if it is missing, and never so large that squares overflow.
#[inline]
pub fn cell(inputs: &[f64], input: usize) -> f64 {
    inputs.get(input).filter(|value| value.is_finite()).map_or(f64::NAN, |value| value.clamp(-1e100, 1e100))
}

/// `rows` rows of `narrow` cells, each padded with `fill` to `wide` cells.
pub fn widened<T: Copy>(cells: &[T], rows: usize, [narrow, wide]: [usize; 2], fill: T) -> Vec<T> {
    let mut wider = vec![fill; rows * wide];
    (0..rows).for_each(|row| wider[row * wide..][..narrow].copy_from_slice(&cells[row * narrow..][..narrow]));
    wider
}
