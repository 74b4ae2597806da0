//! The similarity graph of the specialists: which of them explain the label alike.

use serde::Serialize;

use super::clusters::distance;

/// Specialists, linked where their importances are similar.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SimilarityGraph {
    /// For each pair, one minus the Euclidean distance between their importances.
    pub similarity: Vec<Vec<f64>>,
    /// The pairs whose similarity reaches the threshold.
    pub links: Vec<(usize, usize)>,
    /// The specialist with the most links, and of those the one most similar to the rest.
    pub centre: usize,
}

impl SimilarityGraph {
    /// The paper's threshold of similarity.
    pub const THRESHOLD: f64 = 0.3;

    /// From each specialist's importances, which sum to one.
    pub fn new(importances: &[Vec<f64>], threshold: f64) -> Self {
        let row = |a: &Vec<f64>| importances.iter().map(|b| 1.0 - distance(a, b)).collect();
        let similarity: Vec<Vec<f64>> = importances.iter().map(row).collect();
        let pairs = (0..importances.len()).flat_map(|a| (a + 1..importances.len()).map(move |b| (a, b)));
        let links = pairs.filter(|&(a, b)| similarity[a][b] >= threshold).collect();
        let mut web = Self { similarity, links, centre: 0 };
        let centrality = |one: usize| (web.neighbours(one).len(), web.similarity[one].iter().sum::<f64>());
        let centre = (1..importances.len())
            .fold(0, |best, next| if centrality(next) > centrality(best) { next } else { best });
        web.centre = centre;
        web
    }

    /// Those linked to `one`, the most similar first.
    pub fn neighbours(&self, one: usize) -> Vec<usize> {
        let linked = |&other: &usize| self.links.contains(&(one.min(other), one.max(other)));
        self.by_similarity(one).into_iter().filter(linked).collect()
    }

    /// All others, the most similar first, so neighbours lead.
    pub fn by_similarity(&self, one: usize) -> Vec<usize> {
        let mut others: Vec<usize> = (0..self.similarity.len()).filter(|&other| other != one).collect();
        others.sort_by(|&a, &b| self.similarity[one][b].total_cmp(&self.similarity[one][a]));
        others
    }

    /// Every specialist, from the centre outwards along the links, with the neighbour that it was reached from.
    /// Those that no link leads to come last.
    pub fn outwards(&self) -> Vec<(usize, Option<usize>)> {
        let mut order = Vec::new();
        let is_new = |order: &[(usize, _)], one| order.iter().all(|&(seen, _)| seen != one);
        for start in [self.centre].into_iter().chain(self.by_similarity(self.centre)) {
            let mut next = order.len();
            if is_new(&order, start) {
                order.push((start, None));
            }
            while let Some(&(from, _)) = order.get(next) {
                let reached: Vec<_> =
                    self.neighbours(from).into_iter().filter(|&one| is_new(&order, one)).collect();
                order.extend(reached.into_iter().map(|one| (one, Some(from))));
                next += 1;
            }
        }
        order
    }
}
