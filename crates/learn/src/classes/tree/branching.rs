//! Splitting a leaf that has kept no rows, by a Gaussian approximation of each class.

use super::leaf::{ClassSummary, Leaf, Range};
use super::search::{Column, Point};
use super::shape::Question;
use crate::math::arg_max;

/// The points that stand for a class: deviations from its mean, and the share of a normal distribution near each.
const POINTS: [(f64, f64); 11] = [
    (-4.0, 0.004),
    (-2.0, 0.051),
    (-1.2, 0.129),
    (-0.7, 0.142),
    (-0.3, 0.115),
    (0.0, 0.118),
    (0.3, 0.115),
    (0.7, 0.142),
    (1.2, 0.129),
    (2.0, 0.051),
    (4.0, 0.004),
];
/// The rows that a new leaf's inheritance is worth.
const INHERITED_ROWS: f64 = 24.0;

/// Why a leaf might split.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// It keeps making errors, so it is cut in two where that gains most.
    Conflict,
    /// Its classes may have ranges that do not overlap, so that one question tells them apart.
    Separable,
}

/// The question that best parts the classes of `leaf`, and the leaf for each edge.
pub fn split(leaf: &Leaf, cause: Cause) -> Option<(Question, Vec<Leaf>)> {
    let splits = (0..leaf.inputs.len()).filter_map(|input| {
        let stand_ins = leaf.summaries.iter().enumerate().flat_map(|(label, summary)| {
            points(leaf, summary, input).map(move |(value, share)| Point {
                value,
                label,
                weight: share * summary.count,
            })
        });
        let column = Column::new(input, leaf.inputs[input].margin(), leaf.summaries.len(), stand_ins);
        let split = match cause {
            Cause::Conflict => column.halves(0.1 * column.weight)?,
            Cause::Separable => {
                // A cut is clear where every class that has begun has also ended.
                let (mut begun, mut classes, mut next) = (vec![false; leaf.summaries.len()], 0, 0);
                column.split(|at| {
                    for point in &column.points[std::mem::replace(&mut next, at)..at] {
                        classes += usize::from(!std::mem::replace(&mut begun[point.label], true));
                    }
                    at == classes * POINTS.len()
                })?
            }
        };
        Some((column.separation(&split), split.question))
    });
    let question = arg_max(splits)?;
    let leaves = (0..question.edges.len()).map(|edge| inherit(leaf, &question, edge)).collect();
    Some((question, leaves))
}

/// The values that stand for a class, with their shares. They are NaN if it has never had the input.
fn points(leaf: &Leaf, summary: &ClassSummary, input: usize) -> impl Iterator<Item = (f64, f64)> + use<> {
    // The noise stands in for the variance of a class of few rows.
    let (Range { count, mean, variance }, noise) =
        (summary.ranges[input], leaf.inputs[input].margin().powi(2));
    let deviation =
        if count > 0.0 { ((count * variance + 4.0 * noise) / (count + 3.0)).sqrt() } else { f64::NAN };
    POINTS.into_iter().map(move |(place, share)| (mean + place * deviation, share))
}

/// The part of `leaf` that takes an edge.
fn inherit(leaf: &Leaf, question: &Question, edge: usize) -> Leaf {
    let part = |summary: &ClassSummary| {
        let mut part = summary.clone();
        if summary.ranges[question.input].count == 0.0 {
            part.count *= question.edges[edge].share;
            return Some(part);
        }
        let inside =
            || points(leaf, summary, question.input).filter(|point| question.nearest(point.0) == edge);
        let share = inside().map(|point| point.1).reduce(|a, b| a + b)?;
        let range = &mut part.ranges[question.input];
        range.mean += inside().map(|(value, weight)| weight * (value - range.mean)).sum::<f64>() / share;
        range.variance =
            inside().map(|(value, weight)| weight * (value - range.mean).powi(2)).sum::<f64>() / share;
        part.count *= share;
        Some(part)
    };
    let mut child =
        Leaf { summaries: leaf.summaries.iter().filter_map(part).collect(), inputs: leaf.inputs.clone() };
    child.discount(INHERITED_ROWS);
    child
}
