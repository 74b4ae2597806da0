//! Split search by information gain, over an input's sorted values.

use std::ops::Range;

use super::shape::{Edge, Question};

/// The entropy in bits of a distribution, given as counts.
///
/// ```
/// let bits = sensemble_learn::classes::tree::entropy(&[5.0, 5.0]);
/// assert!((bits - 1.0).abs() < 1e-12);
/// ```
pub fn entropy(counts: &[f64]) -> f64 {
    conditional_entropy(&[counts])
}

/// The entropy in bits that is left once it is known in which of `parts` a row lies.
pub fn conditional_entropy(parts: &[impl AsRef<[f64]>]) -> f64 {
    let total: f64 = parts.iter().flat_map(AsRef::as_ref).sum();
    if total > 0.0 { parts.iter().map(|part| bits(part.as_ref())).sum::<f64>() / total } else { 0.0 }
}

/// Entropy times the number of rows.
fn bits(counts: &[f64]) -> f64 {
    term(counts.iter().sum()) - counts.iter().map(|&count| term(count)).sum::<f64>()
}

fn term(count: f64) -> f64 {
    if count > 1e-9 { count * count.log2() } else { 0.0 }
}

/// A value of an input, with its class and the weight of its row.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub value: f64,
    pub label: usize,
    pub weight: f64,
}

/// The known values of one input at one node.
pub struct Column {
    input: usize,
    margin: f64,
    pub points: Vec<Point>,
    counts: Vec<f64>,
    pub weight: f64,
}

/// A way to part a column.
pub struct Split {
    pub question: Question,
    /// The information gained about the classes, in bits times the number of rows.
    pub gain: f64,
}

impl Column {
    pub fn new(input: usize, margin: f64, classes: usize, points: impl Iterator<Item = Point>) -> Self {
        let mut points: Vec<_> = points.filter(|point| !point.value.is_nan()).collect();
        points.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        let counts = tally(&points, classes);
        Self { input, margin, points, weight: counts.iter().sum(), counts }
    }

    /// The cut that gains most, with at least the weight `least` on each side.
    pub fn halves(&self, least: f64) -> Option<Split> {
        // For each class, its weight below the cut and its terms of the entropy on both sides.
        let mut classes: Vec<_> = self.counts.iter().map(|&count| (0.0, term(count))).collect();
        let (mut below, mut terms) = (0.0, 0.0);
        let cuts = (1..self.points.len()).filter_map(|at| {
            let point = &self.points[at - 1];
            let (count, old) = &mut classes[point.label];
            (*count, below) = (*count + point.weight, below + point.weight);
            let new = term(*count) + term(self.counts[point.label] - *count);
            terms += new - std::mem::replace(old, new);
            let is_cut = point.value < self.points[at].value && below.min(self.weight - below) >= least;
            is_cut.then(|| (at, terms - term(below) - term(self.weight - below)))
        });
        let (at, _) = cuts.max_by(|a, b| a.1.total_cmp(&b.1))?;
        self.split(|cut| cut == at)
    }

    /// Parts the column before each point for which `cut` holds, where the value changes.
    pub fn split(&self, mut cut: impl FnMut(usize) -> bool) -> Option<Split> {
        let cuts =
            (1..self.points.len()).filter(|&at| self.points[at - 1].value < self.points[at].value && cut(at));
        let ends: Vec<usize> = [0].into_iter().chain(cuts).chain([self.points.len()]).collect();
        let mut gain = bits(&self.counts);
        let mut edge = |part: Range<usize>| {
            let (points, counts) = (&self.points[part.clone()], tally(&self.points[part], self.counts.len()));
            gain -= bits(&counts);
            let share = counts.iter().sum::<f64>() / self.weight;
            Edge { low: points[0].value, high: points[points.len() - 1].value, share, child: 0 }
        };
        let edges = (ends.len() > 2).then(|| ends.windows(2).map(|ends| edge(ends[0]..ends[1])).collect())?;
        Some(Split { question: Question { input: self.input, margin: self.margin, edges }, gain })
    }

    /// A split's gain, less up to half for the rows that noise could carry across a cut.
    pub fn separation(&self, split: &Split) -> f64 {
        let question = &split.question;
        let ambiguity = |point: &Point| {
            let at = question.nearest(point.value);
            let below = at.checked_sub(1).map_or(f64::INFINITY, |at| point.value - question.limit(at));
            let margins = below.min(question.limit(at) - point.value) / self.margin;
            if margins.is_nan() { 0.0 } else { point.weight / (1.0 + margins * margins) }
        };
        split.gain * (1.0 - 0.5 * self.points.iter().map(ambiguity).sum::<f64>() / self.weight)
    }

    /// Whether the value at `at` cannot be confused with the one before it.
    pub fn apart(&self, at: usize) -> bool {
        self.points[at].value - self.points[at - 1].value > 2.0 * self.margin
    }

    /// The entropy of the values themselves, counting as equal those whose margins overlap.
    pub fn interval_entropy(&self) -> f64 {
        let surprise = |point: &Point| {
            let from = self.points.partition_point(|other| point.value - other.value > 2.0 * self.margin);
            let to = self.points.partition_point(|other| other.value - point.value <= 2.0 * self.margin);
            (self.points.len() as f64 / (to - from) as f64).log2()
        };
        self.points.iter().map(surprise).sum::<f64>() / self.points.len() as f64
    }

    /// The standard deviation of the values, in margins.
    pub fn deviation(&self) -> f64 {
        let mean = self.points.iter().map(|point| point.weight * point.value).sum::<f64>() / self.weight;
        let squares = self.points.iter().map(|point| point.weight * (point.value - mean).powi(2));
        (squares.sum::<f64>() / self.weight).sqrt() / self.margin
    }
}

fn tally(points: &[Point], classes: usize) -> Vec<f64> {
    let mut counts = vec![0.0; classes];
    points.iter().for_each(|point| counts[point.label] += point.weight);
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_within_their_margins_count_as_equal() {
        let values = [0.0, 0.1, 0.2, 5.0, 5.1, 5.1, 5.2, 5.3, 5.3, 9.0];
        let column = |margin| {
            Column::new(0, margin, 1, values.iter().map(|&value| Point { value, label: 0, weight: 1.0 }))
        };
        assert!((column(0.2).interval_entropy() - entropy(&[3.0, 6.0, 1.0])).abs() < 1e-12);
        assert_eq!(column(5.0).interval_entropy(), 0.0);
    }
}
