//! The trees that are grown from all their rows at once.

use sensemble_core::packed;
use sensemble_core::stats::{mean, median};
use serde::{Deserialize, Serialize};

use super::Margins;
use super::grow::{Counts, grow};
use super::rule::Rule;
use super::shape::Tree;
use super::table::Table;
use crate::classes::{refitted::Batch, samples::Samples};
use crate::learner::Opinion;
use crate::rows::cell;

/// The most rows kept from a stream.
const STREAM_ROWS: usize = 4096;
/// The weight, in rows, that a leaf spreads over all classes.
const PRIOR_ROWS: f64 = 0.5;

/// ID3, C4.5 or the interval tree INN, by its [`Rule`].
///
/// A value takes the edge whose range is nearest, and a missing one takes them all, each by its share of the rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DecisionTree {
    rule: Rule,
    margins: Margins,
    tree: Tree<Counts>,
    /// Each class's share of the rows.
    priors: Vec<f64>,
    /// For each input, the range outside which a row is novel even if no question asks about it.
    #[serde(with = "packed")]
    extents: Vec<[f64; 2]>,
}

impl DecisionTree {
    /// A tree that is yet to be fitted.
    pub fn new(rule: Rule) -> Self {
        Self { rule, ..Self::default() }
    }

    /// Sets the noise margin ε of each input, or with one value of all. The others are estimated.
    pub fn with_margins(self, margins: &[f64]) -> Self {
        Self { margins: Margins(margins.to_vec()), ..self }
    }

    /// The tree as a flat table, which also prints as rules.
    pub fn table(&self) -> Table {
        Table::new(&self.tree, |counts| {
            counts.iter().map(|&(class, count)| (class as usize, count.into())).collect()
        })
    }
}

/// The deviation of an input's noise, from the steps between successive rows of one class.
fn noise(samples: &Samples, input: usize, classes: usize) -> Option<f64> {
    let mut last = vec![f64::NAN; classes];
    let known = samples.iter().map(|(row, _)| row).enumerate().filter(|(_, row)| !row[input].is_nan());
    let steps = known
        .map(|(at, row)| (row[input] - std::mem::replace(&mut last[samples.class(at)], row[input])).abs());
    let steps: Vec<f64> = steps.filter(|step| !step.is_nan()).collect();
    let (mean, median) = (mean(steps.iter().copied()), median(steps)?);
    // The median step of normal noise is 0.954 deviations. A coarse sensor's is zero, and then the mean serves.
    Some(if median > 0.0 { median / 0.954 } else { mean })
}

impl Batch for DecisionTree {
    fn capacity(_: usize, _: usize, _: usize) -> usize {
        STREAM_ROWS
    }

    fn refit(&mut self, samples: &Samples, memory: usize) {
        self.priors = samples.counts().iter().map(|&count| count as f64 / samples.len() as f64).collect();
        let measure = |input| {
            let values = samples.sorted(input);
            let [low, high] = [values.first(), values.last()].map(|value| *value.unwrap_or(&f64::NAN));
            let margin = self.margins.of(input).or_else(|| noise(samples, input, self.priors.len()));
            let margin = margin.unwrap_or((high - low) / 8.0);
            let slack = (0.5 * (high - low)).max(4.0 * margin);
            (margin, [low - slack, high + slack])
        };
        let margins: Vec<f64>;
        (margins, self.extents) = (0..samples.width()).map(measure).unzip();
        self.tree = Tree::default();
        if !samples.is_empty() {
            self.tree = grow(samples, self.rule, &margins, memory.saturating_sub(self.footprint()));
        }
    }

    fn predict(&self, inputs: &[f64]) -> Opinion {
        let mut probabilities = vec![0.0; self.priors.len()];
        let (mut total, mut smoothing) = (0.0, 0.0);
        let is_far = self.tree.descend(inputs, &mut |_, counts, share| {
            let each = share / (counts.iter().map(|count| f64::from(count.1)).sum::<f64>() + PRIOR_ROWS);
            counts
                .iter()
                .for_each(|&(class, count)| probabilities[class as usize] += each * f64::from(count));
            (total, smoothing) = (total + share, smoothing + each * PRIOR_ROWS);
        });
        probabilities
            .iter_mut()
            .zip(&self.priors)
            .for_each(|(own, prior)| *own = (*own + smoothing * prior) / total);
        let outside = |(input, &[low, high]): (usize, &[f64; 2])| {
            cell(inputs, input) < low || cell(inputs, input) > high
        };
        Opinion { probabilities, novel: is_far || self.extents.iter().enumerate().any(outside) }
    }

    fn footprint(&self) -> usize {
        let lists = size_of_val(&self.priors[..]) + size_of_val(&self.extents[..]);
        lists + self.tree.footprint(|counts| size_of_val(&counts[..]))
    }
}
