//! Gradient-boosted regression trees, on histograms.
//!
//! Specialists are fitted and cross-validated many times over on a few hundred rows, so this is kept free of
//! the set-up costs that a general library pays for each fit and each node.

use sensemble_core::packed;
use serde::{Deserialize, Serialize};

use crate::rows::stratified;

const BINS: usize = 64;
const EVEN_BINS: usize = 24;
const MIN_LEAF: f32 = 10.0;

/// How to grow boosted trees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boosting {
    /// The number of trees.
    pub trees: usize,
    /// The share of each tree's answer that is kept, above zero and at most one.
    pub rate: f32,
    /// The questions from root to leaf, from 1 to 12.
    pub depth: u32,
}

/// Complete trees, one after another, each in heap order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trees {
    depth: u32,
    #[serde(with = "packed")]
    nodes: Vec<Node>,
}

/// A question, `input > value`, or at the last level an answer.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Node {
    input: u32,
    value: f32,
}

/// For each input and bin, the sum of the errors and the number of rows.
type Histogram = Vec<[[f32; 2]; BINS]>;

struct Grower<'a> {
    rate: f32,
    /// Each input's upper bin edges, and each row's bin for every input.
    edges: &'a [Vec<f32>],
    bins: &'a [u8],
    errors: Vec<f32>,
    gains: Vec<f64>,
    upper: Vec<u32>,
}

impl Trees {
    /// Fits `labels` of mean zero to rows of `width` cells. Also gives how much error each input removed.
    pub fn fit(cells: &[f32], width: usize, labels: &[f32], boosting: Boosting) -> (Self, Vec<f64>) {
        let edges: Vec<_> = (0..width)
            .map(|input| {
                edges(stratified(labels.len(), 16 * BINS).map(|row| cells[row * width + input]).collect())
            })
            .collect();
        let bin = |(at, cell): (usize, &f32)| edges[at % width].partition_point(|edge| edge < cell) as u8;
        let bins: Vec<_> = cells.iter().enumerate().map(bin).collect();
        let mut grower = Grower {
            rate: boosting.rate,
            edges: &edges,
            bins: &bins,
            errors: labels.to_vec(),
            gains: vec![0.0; width],
            upper: vec![0; labels.len()],
        };
        let size = 2 << boosting.depth;
        let mut nodes = vec![Node { input: 0, value: f32::INFINITY }; boosting.trees * size];
        let mut rows = Vec::new();
        for tree in nodes.chunks_mut(size) {
            rows.splice(.., 0..labels.len() as u32);
            let histogram = grower.histogram(&rows);
            grower.grow(tree, 1, &mut rows, histogram);
        }
        (Self { depth: boosting.depth, nodes }, grower.gains)
    }

    pub fn predict(&self, row: &[f32]) -> f32 {
        let answer = |tree: &[Node]| {
            let next = |at: usize, _| 2 * at + usize::from(row[tree[at].input as usize] > tree[at].value);
            tree[(0..self.depth).fold(1, next)].value
        };
        self.nodes.chunks(2 << self.depth).map(answer).sum()
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.nodes[..])
    }
}

/// What parts the bins: quantiles, and even steps for the sparse tails, where the largest errors lie.
fn edges(mut values: Vec<f32>) -> Vec<f32> {
    values.sort_unstable_by(f32::total_cmp);
    let (least, range) = (values[0], values[values.len() - 1] - values[0]);
    let quantiles = (0..BINS - EVEN_BINS).map(|bin| values[bin * values.len() / (BINS - EVEN_BINS)]);
    let steps = (1..EVEN_BINS).map(|bin| least + range * bin as f32 / EVEN_BINS as f32);
    let mut edges: Vec<f32> = quantiles.chain(steps).collect();
    edges.sort_unstable_by(f32::total_cmp);
    edges.dedup();
    edges
}

impl Grower<'_> {
    fn histogram(&self, rows: &[u32]) -> Histogram {
        let width = self.edges.len();
        let mut histogram = vec![[[0.0; 2]; BINS]; width];
        for &row in rows {
            let error = self.errors[row as usize];
            for (bins, &bin) in histogram.iter_mut().zip(&self.bins[row as usize * width..][..width]) {
                let [sum, count] = &mut bins[bin as usize % BINS];
                (*sum, *count) = (*sum + error, *count + 1.0);
            }
        }
        histogram
    }

    /// The input and the last bin of its lower side that remove the most error, and how much.
    fn best_split(&self, histogram: &Histogram) -> Option<(usize, usize, f32)> {
        let [total, rows] = histogram[0].iter().fold([0.0; 2], |all, bin| [all[0] + bin[0], all[1] + bin[1]]);
        let (mean, mut best, mut most) = (total / rows, None, 0.0);
        for (input, bins) in histogram.iter().enumerate() {
            let (mut excess, mut count) = (0.0, 0.0);
            for (bin, [sum, size]) in bins[..self.edges[input].len()].iter().enumerate() {
                (excess, count) = (excess + (sum - mean * size), count + size);
                let sizes = count * (rows - count);
                if excess * excess * rows > most * sizes && count.min(rows - count) >= MIN_LEAF {
                    most = excess * excess * rows / sizes;
                    best = Some((input, bin, most));
                }
            }
        }
        best
    }

    /// Puts the rows up to `bin` of `input` first, and counts them. Each row is written to both sides, which is
    /// quicker than a branch that cannot be foreseen.
    fn partition(&mut self, rows: &mut [u32], input: usize, bin: usize) -> usize {
        let (width, mut lower) = (self.edges.len(), 0);
        for next in 0..rows.len() {
            let row = rows[next];
            (rows[lower], self.upper[next - lower]) = (row, row);
            lower += usize::from(self.bins[row as usize * width + input] as usize <= bin);
        }
        let upper = rows.len() - lower;
        rows[lower..].copy_from_slice(&self.upper[..upper]);
        lower
    }

    fn grow(&mut self, tree: &mut [Node], at: usize, rows: &mut [u32], mut histogram: Histogram) {
        let last_level = tree.len() / 2;
        let can_split = at < last_level && rows.len() as f32 >= 2.0 * MIN_LEAF;
        let Some((input, bin, gain)) = can_split.then(|| self.best_split(&histogram)).flatten() else {
            let step = self.rate * rows.iter().map(|&row| self.errors[row as usize]).sum::<f32>()
                / (rows.len() + 1) as f32;
            rows.iter().for_each(|&row| self.errors[row as usize] -= step);
            // No input is above infinity, so the questions left unasked all lead to the first leaf below.
            tree[at << (last_level.ilog2() - at.ilog2())].value = step;
            return;
        };
        tree[at] = Node { input: input as u32, value: self.edges[input][bin] };
        self.gains[input] += f64::from(gain);
        let lower = self.partition(rows, input, bin);
        let (below, above) = rows.split_at_mut(lower);
        let mut sides = [(2 * at, below), (2 * at + 1, above)];
        sides.sort_by_key(|(_, rows)| rows.len());
        let [small, large] = sides;
        // Only the smaller side is counted: the larger is what is left.
        let counted = if 2 * at < last_level { self.histogram(small.1) } else { Vec::new() };
        let rest = histogram.as_flattened_mut().as_flattened_mut();
        rest.iter_mut().zip(counted.as_flattened().as_flattened()).for_each(|(all, part)| *all -= part);
        self.grow(tree, small.0, small.1, counted);
        self.grow(tree, large.0, large.1, histogram);
    }
}
