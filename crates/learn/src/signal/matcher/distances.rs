//! How far each of a node's examples is from each other one.

use serde::{Deserialize, Serialize};

use crate::signal::features::{Distances, Observation};
use crate::signal::views::View;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Example {
    pub observation: Observation,
    pub class: usize,
}

pub struct DistanceMatrix {
    pub classes: Vec<usize>,
    /// A row for each example.
    pub distances: Vec<Vec<Distances>>,
}

impl DistanceMatrix {
    pub fn of(examples: &[Example]) -> Self {
        let mut distances = vec![vec![[0.0; View::ALL.len()]; examples.len()]; examples.len()];
        for (a, b) in pairs(examples.len()) {
            distances[a][b] = examples[a].observation.distances(&examples[b].observation);
            distances[b][a] = distances[a][b];
        }
        Self { classes: examples.iter().map(|example| example.class).collect(), distances }
    }

    /// Every pair's distance in a view, and whether the two are of one class.
    pub fn column(&self, view: usize) -> impl Iterator<Item = (f32, bool)> {
        pairs(self.classes.len()).map(move |(a, b)| (self.distances[a][b][view], self.same_class(a, b)))
    }

    /// The distances that a view can measure: within classes, between them, or with `None` both.
    pub fn measured(&self, view: usize, within: Option<bool>) -> Vec<f32> {
        let counts =
            |&(distance, same): &(f32, bool)| !distance.is_nan() && within.is_none_or(|is| is == same);
        self.column(view).filter(counts).map(|pair| pair.0).collect()
    }

    pub fn same_class(&self, a: usize, b: usize) -> bool {
        self.classes[a] == self.classes[b]
    }

    /// Every example but this one.
    pub fn others(&self, example: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        (0..self.classes.len()).filter(move |&other| other != example)
    }

    /// How many other examples its class has.
    pub fn peers(&self, example: usize) -> usize {
        self.others(example).filter(|&other| self.same_class(example, other)).count()
    }
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|a| (0..a).map(move |b| (a, b)))
}
