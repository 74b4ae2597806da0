//! A leaf's sufficient statistics: each class's mean and variance, and the pooled noise.

use bytemuck::{Pod, Zeroable};
use sensemble_core::packed;
use serde::{Deserialize, Serialize};

use super::Margins;
use crate::rows::cell;

/// The rows over which a leaf forgets.
const MEMORY: f64 = 400.0;
/// One input counts for at most this many squared margins, so that a wild one cannot decide alone.
const MAX_SQUARE: f64 = 64.0;
/// Until the noise is known it is taken as a share of the whole variance, with the weight of some rows.
const PRIOR_NOISE: f64 = 0.25;
const PRIOR_ROWS: f64 = 2.0;

/// A mean and variance that forget.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Range {
    pub count: f64,
    pub mean: f64,
    pub variance: f64,
}

impl Range {
    fn add(&mut self, value: f64, weight: f64) {
        self.count = (self.count + weight).min(MEMORY);
        let (rate, deviation) = (weight / self.count, value - self.mean);
        self.mean += rate * deviation;
        self.variance = (1.0 - rate) * (self.variance + rate * deviation * deviation);
    }
}

/// One class at a leaf.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassSummary {
    pub class: usize,
    pub count: f64,
    #[serde(with = "packed")]
    pub ranges: Vec<Range>,
}

/// One input at a leaf, over all classes.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Input {
    pub all: Range,
    /// The squared deviations from the class's mean, and their weight.
    squares: f64,
    count: f64,
    /// One over the squared margin ε, or zero if nothing has varied.
    precision: f64,
}

impl Input {
    pub fn margin(&self) -> f64 {
        if self.precision > 0.0 { self.precision.sqrt().recip() } else { 0.0 }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Leaf {
    pub summaries: Vec<ClassSummary>,
    #[serde(with = "packed")]
    pub inputs: Vec<Input>,
}

impl Leaf {
    /// The squared distance from `inputs` to a class, in margins.
    pub fn distance(&self, summary: &ClassSummary, inputs: &[f64]) -> f64 {
        let square = |((range, input), &value): ((&Range, &Input), &f64)| {
            let square = ((value - range.mean) * (value - range.mean) * input.precision).min(MAX_SQUARE);
            // What is not known is as far as noise usually is.
            if value.is_finite() && range.count > 0.0 { square } else { 1.0 }
        };
        summary.ranges.iter().zip(&self.inputs).zip(inputs).map(square).sum()
    }

    /// Learns a row. With `most` classes already, a new one takes the place of the rarest.
    pub fn learn(&mut self, inputs: &[f64], class: usize, weight: f64, margins: &Margins, most: usize) {
        let width = self.inputs.len().max(inputs.len());
        self.inputs.resize(width, Input::default());
        if self.summaries.iter().all(|summary| summary.class != class) {
            self.summaries.push(ClassSummary { class, count: 0.0, ranges: Vec::new() });
        }
        if self.summaries.len() > most {
            self.summaries.sort_by(|a, b| {
                (b.class == class).cmp(&(a.class == class)).then(b.count.total_cmp(&a.count))
            });
            self.summaries.truncate(most);
        }
        for summary in &mut self.summaries {
            summary.ranges.resize(width, Range::default());
            summary.count = (summary.count * (1.0 - weight / MEMORY)).max(1e-3);
            if summary.class == class {
                summary.count += weight;
                for (at, (range, input)) in summary.ranges.iter_mut().zip(&mut self.inputs).enumerate() {
                    let value = cell(inputs, at);
                    if !value.is_nan() {
                        learn(range, input, value, weight, margins.of(at));
                    }
                }
            }
        }
    }

    /// Holds what is known as lightly as if it came from `rows` rows, so that new ones soon outweigh it.
    pub fn discount(&mut self, rows: f64) {
        let share = (rows / self.summaries.iter().map(|summary| summary.count).sum::<f64>()).min(1.0);
        for summary in &mut self.summaries {
            summary.count *= share;
            summary.ranges.iter_mut().for_each(|range| range.count = range.count.min(summary.count));
        }
        for input in &mut self.inputs {
            let share = (rows.max(16.0) / input.count).min(1.0);
            (input.squares, input.count) = (share * input.squares, share * input.count);
            input.all.count = input.all.count.min(rows.max(16.0));
        }
    }

    pub fn summary_bytes(width: usize) -> usize {
        size_of::<ClassSummary>() + width * size_of::<Range>()
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.inputs[..]) + self.summaries.len() * Self::summary_bytes(self.inputs.len())
    }
}

fn learn(range: &mut Range, input: &mut Input, mut value: f64, weight: f64, margin: Option<f64>) {
    // A wild value is drawn in, though not so far that a true change would take long to follow.
    let (all, deviation) = (input.all, value - input.all.mean);
    if all.count > 8.0 && all.variance > 0.0 && deviation * deviation > 1e4 * all.variance {
        value = all.mean + (1e4 * all.variance).sqrt().copysign(deviation);
    }
    if range.count > 0.0 {
        let keep = 1.0 - weight / MEMORY;
        let square = (value - range.mean).powi(2) * range.count / (range.count + 1.0);
        (input.squares, input.count) = (keep * input.squares + weight * square, keep * input.count + weight);
    }
    range.add(value, weight);
    input.all.add(value, weight);
    let noise = (input.squares + PRIOR_ROWS * PRIOR_NOISE * input.all.variance) / (input.count + PRIOR_ROWS);
    let noise = margin.map_or(noise, |margin| margin * margin);
    input.precision = if noise > 1e-300 { noise.recip() } else { 0.0 };
}
