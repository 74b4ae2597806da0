//! The incremental tree's default growth: nearest-centroid leaves that split, detect drift, and are forgotten.

use sensemble_core::stats::{RunningMean, RunningVariance};
use serde::{Deserialize, Serialize};

use super::Margins;
use super::branching::{self, Cause};
use super::grow::MAX_DEPTH;
use super::leaf::Leaf;
use super::shape::{Node, Tree};

/// A leaf is in conflict after this many errors, and as many more for each level of its depth.
const CONFLICT: f64 = 12.0;
/// The rows of each class after which a leaf first looks for ranges that do not overlap.
const FIRST_LOOK: f64 = 8.0;
/// The rows over which the recent and the usual rate of errors are taken.
const RECENT: f32 = 40.0;
const USUAL: f32 = 1000.0;

/// A leaf, with its record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScoredLeaf {
    pub leaf: Leaf,
    depth: usize,
    /// How much a squared margin of distance counts against a class. It is learned, for honest probabilities.
    sharpness: f64,
    rows: f64,
    errors: f64,
    /// The rows at its last look for a split, and the tree's at its last visit.
    looked: f64,
    visited: u64,
}

impl ScoredLeaf {
    fn new(leaf: Leaf, depth: usize, sharpness: f64, visited: u64) -> Self {
        Self { leaf, depth, sharpness, rows: 0.0, errors: 0.0, looked: 0.0, visited }
    }

    /// Writes each class's squared distance and probability, and gives the least distance.
    fn probabilities(&self, inputs: &[f64], odds: &mut [[f64; 2]]) -> f64 {
        let summaries = &self.leaf.summaries;
        odds.iter_mut()
            .zip(summaries)
            .for_each(|(odds, summary)| odds[0] = self.leaf.distance(summary, inputs));
        let (least, mut total) = (odds.iter().fold(f64::MAX, |least, odds| odds[0].min(least)), 0.0);
        for ([distance, odds], summary) in odds.iter_mut().zip(summaries) {
            let excess = self.sharpness * (*distance - least);
            // Most classes are the nearest or out of the running, and are spared the exponential.
            *odds = summary.count
                * if excess == 0.0 {
                    1.0
                } else if excess < 20.0 {
                    (-excess).exp()
                } else {
                    2e-9
                };
            total += *odds;
        }
        odds.iter_mut().for_each(|odds| odds[1] /= total);
        least
    }

    /// Scores its answer for a row that it is about to learn. Gives the least distance, and whether it erred.
    fn review(&mut self, inputs: &[f64], class: usize, weight: f64) -> (f64, bool) {
        let own = self.leaf.summaries.iter().position(|summary| summary.class == class);
        let (least, wrong, slope) = with_odds(self.leaf.summaries.len(), |odds| {
            let least = self.probabilities(inputs, odds);
            let Some([distance, probability]) = own.map(|own| odds[own]) else { return (least, true, 0.0) };
            let expected: f64 = odds.iter().map(|[distance, probability]| distance * probability).sum();
            (least, odds.iter().any(|odds| odds[1] > probability), expected - distance)
        });
        let step = 0.03 * weight * (self.sharpness * slope).clamp(-8.0, 8.0);
        self.sharpness = (self.sharpness * (1.0 + step)).clamp(0.01, 2.0);
        self.rows += weight;
        self.errors += weight * f64::from(wrong && own.is_some());
        (least, wrong)
    }

    fn cause(&mut self) -> Option<Cause> {
        let classes = self.leaf.summaries.len() as f64;
        if self.errors >= CONFLICT * (self.depth + 1) as f64 {
            self.errors = 0.0;
            Some(Cause::Conflict)
        } else if classes > 1.0 && self.rows >= (FIRST_LOOK * classes).max(2.0 * self.looked) {
            self.looked = self.rows;
            Some(Cause::Separable)
        } else {
            None
        }
    }
}

/// Lends room for two numbers a class, on the stack unless there are many.
fn with_odds<T>(classes: usize, work: impl FnOnce(&mut [[f64; 2]]) -> T) -> T {
    match [[0.0; 2]; 16].get_mut(..classes) {
        Some(odds) => work(odds),
        None => work(&mut vec![[0.0; 2]; classes]),
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Adaptive {
    pub tree: Tree<ScoredLeaf>,
    pub bytes: usize,
    rows: u64,
    /// How far rows have been from their nearest class.
    distances: RunningVariance,
    recent_errors: RunningMean,
    usual_errors: RunningMean,
    #[serde(skip)]
    reached: Vec<(usize, f64)>,
}

impl Adaptive {
    /// Adds to `probabilities` in proportion, and says whether the row is novel.
    pub fn probabilities(&self, inputs: &[f64], probabilities: &mut [f64]) -> bool {
        let (mut nearest, mut width) = (f64::INFINITY, 0.0);
        self.tree.descend(inputs, &mut |_, scored, mut share| {
            with_odds(scored.leaf.summaries.len(), |odds| {
                let least = scored.probabilities(inputs, odds);
                // Where a missing input leads to several leaves, the other inputs tell which is likelier.
                if share < 1.0 {
                    share *= (-0.25 * least).max(-600.0).exp();
                }
                // A little is left for the classes that have never come this way.
                let rows: f64 = scored.leaf.summaries.iter().map(|summary| summary.count).sum();
                let each = 0.2 * share / ((1.0 + rows) * probabilities.len() as f64);
                probabilities.iter_mut().for_each(|probability| *probability += each);
                for (summary, odds) in scored.leaf.summaries.iter().zip(odds) {
                    probabilities[summary.class] += share * odds[1];
                }
                (nearest, width) = (nearest.min(least), scored.leaf.inputs.len() as f64);
            });
        });
        // Further than noise alone would put it, and than rows have really been.
        let by_chance = width + 4.0 * (2.0 * width).sqrt() + 9.0;
        let by_record = self.distances.centre.mean + 4.0 * self.distances.variance.sqrt();
        self.rows > 0 && nearest > by_chance.max(by_record.into())
    }

    pub fn learn(&mut self, inputs: &[f64], class: usize, margins: &Margins, memory: usize) {
        if self.tree.nodes.is_empty() {
            self.tree.push(ScoredLeaf::new(Leaf::default(), 0, 0.5, 0));
            self.bytes = Tree::<ScoredLeaf>::NODE_BYTES;
        }
        self.rows += 1;
        let mut reached = std::mem::take(&mut self.reached);
        self.tree.descend(inputs, &mut |at, _, share| reached.push((at, share)));
        let (total, mut errors) = (reached.iter().map(|leaf| leaf.1).sum::<f64>(), 0.0);
        for (at, share) in reached.drain(..) {
            let (scored, weight) = (self.tree.leaf_mut(at).expect("rows end at leaves"), share / total);
            let (least, wrong) = scored.review(inputs, class, weight);
            if !wrong {
                self.distances.add(least as f32, USUAL);
            }
            errors += weight * f64::from(wrong);
            let most = memory / 2 / Leaf::summary_bytes(scored.leaf.inputs.len().max(inputs.len()));
            self.bytes -= scored.leaf.footprint();
            scored.leaf.learn(inputs, class, weight, margins, most.max(1));
            self.bytes += scored.leaf.footprint();
            scored.visited = self.rows;
            if let Some(cause) = scored.cause().filter(|_| scored.depth < MAX_DEPTH) {
                self.split(at, cause);
            }
        }
        self.reached = reached;
        self.detect_drift(errors as f32);
        while self.bytes > memory && self.tree.nodes.len() > 1 {
            self.forget();
        }
    }

    fn split(&mut self, at: usize, cause: Cause) {
        let Node::Leaf(scored) = &self.tree.nodes[at] else { return };
        let Some((mut question, leaves)) = branching::split(&scored.leaf, cause) else { return };
        let (depth, sharpness) = (scored.depth + 1, scored.sharpness);
        self.bytes -= scored.leaf.footprint();
        for (edge, leaf) in question.edges.iter_mut().zip(leaves) {
            self.bytes += Tree::<ScoredLeaf>::NODE_BYTES + leaf.footprint();
            edge.child = self.tree.push(ScoredLeaf::new(leaf, depth, sharpness, self.rows));
        }
        self.tree.nodes[at] = Node::Question(question);
    }

    /// When errors jump, the world has changed, and every leaf lets go of most of what it knew.
    fn detect_drift(&mut self, errors: f32) {
        self.recent_errors.add(errors, RECENT);
        self.usual_errors.add(errors, USUAL);
        let usual = self.usual_errors.mean;
        let chance = ((usual * (1.0 - usual) + 0.02) / (2.0 * RECENT)).sqrt();
        if self.recent_errors.count >= RECENT && self.recent_errors.mean > usual + 5.0 * chance {
            for at in 0..self.tree.nodes.len() {
                self.tree.leaf_mut(at).into_iter().for_each(|scored| scored.leaf.discount(2.0));
            }
            self.recent_errors = RunningMean::default();
        }
    }

    /// Drops the quarter of the leaves that have gone longest without a row. Their neighbours take their ranges.
    fn forget(&mut self) {
        let mut visits: Vec<u64> = self.tree.leaves().map(|scored| scored.visited).collect();
        visits.sort_unstable();
        let (stale, mut spare) = (visits[(visits.len() - 1) / 4], visits.len() - 1);
        self.tree.retain(|scored| {
            scored.visited > stale || spare.checked_sub(1).map(|left| spare = left).is_none()
        });
        self.bytes = self.tree.footprint(|scored| scored.leaf.footprint());
    }
}
