//! Split criteria: ID3's information gain, C4.5's gain ratio, and INN's margins.

use serde::{Deserialize, Serialize};

use super::search::{Column, Split, entropy};
use crate::math::arg_max;

/// ID3 asks for one of at most this many ranges of a number.
const ID3_RANGES: usize = 8;

/// A way to grow a [`DecisionTree`](super::DecisionTree).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    /// The greatest information gain, with an edge for each value. An input of more than eight values is put in
    /// ranges of equal count. Each input is asked once, and nothing is pruned.
    Id3,
    /// The greatest gain ratio of a cut in two, and pessimistic pruning.
    C45,
    /// The interval tree: the cut that gains most and is furthest from the rows in units of ε, then pruning.
    #[default]
    Inn,
    /// The interval tree as published. It takes the input whose values have the greatest entropy, whatever their
    /// classes, and parts it wherever margins do not overlap. Each input is asked once, and nothing is pruned.
    PaperInn,
}

impl Rule {
    /// Whether it may ask about an input again, and prunes what it has grown.
    pub(super) fn cuts_and_prunes(self) -> bool {
        matches!(self, Self::C45 | Self::Inn)
    }

    pub(super) fn choose(self, columns: &[Column]) -> Option<Split> {
        let gains = |split: &Split| split.gain > 1e-9;
        match self {
            Self::Id3 => {
                arg_max(columns.iter().filter_map(ranges).filter(gains).map(|split| (split.gain, split)))
            }
            Self::C45 => {
                let splits: Vec<_> = columns.iter().filter_map(charged_cut).filter(gains).collect();
                let mean = splits.iter().map(|split| split.gain).sum::<f64>() / splits.len() as f64;
                let ratio = |split: Split| {
                    let shares: Vec<_> = split.question.edges.iter().map(|edge| edge.share).collect();
                    (split.gain / entropy(&shares), split)
                };
                arg_max(splits.into_iter().filter(|split| split.gain >= mean - 1e-9).map(ratio))
            }
            Self::Inn => arg_max(columns.iter().filter_map(|column| {
                let split = column.halves((column.weight / 50.0).clamp(1.0, 4.0)).filter(gains)?;
                Some((column.separation(&split), split))
            })),
            Self::PaperInn => {
                let most_varied = arg_max(columns.iter().map(|column| (column.interval_entropy(), column)))?;
                most_varied.split(|at| most_varied.apart(at)).or_else(|| {
                    let varying = columns.iter().map(|column| (column.deviation(), column));
                    arg_max(varying.filter(|(deviation, _)| *deviation > 0.0))?.split(|_| true)
                })
            }
        }
    }
}

fn distinct(column: &Column) -> usize {
    column.points.chunk_by(|a, b| a.value == b.value).count()
}

fn ranges(column: &Column) -> Option<Split> {
    let rows = column.points.len();
    let least = if distinct(column) <= ID3_RANGES { 1 } else { rows.div_ceil(ID3_RANGES).max(4) };
    let mut last = 0;
    column.split(|at| (at - last >= least).then(|| last = at).is_some())
}

/// The best cut, charged the bits that it takes to say which of all cuts it is.
fn charged_cut(column: &Column) -> Option<Split> {
    let split = column.halves(2.0)?;
    Some(Split { gain: split.gain - ((distinct(column) - 1) as f64).log2(), ..split })
}
