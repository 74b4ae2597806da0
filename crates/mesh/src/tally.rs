//! Weighted voting: ballots, alone or summed.

use serde::{Deserialize, Serialize};

use crate::{Label, NodeId};

/// The most labels in a tally.
pub const MAX_LABELS: usize = 64;

/// One node's opinion of an event.
#[derive(Clone, Debug, PartialEq)]
pub struct Ballot {
    /// A score of zero or more for any number of labels. A label that is left out scores zero.
    pub scores: Vec<(Label, f32)>,
    /// The say that it asks for, where 1 is usual.
    pub weight: f32,
    /// How unlike anything seen the event is, usually from 0 to 1.
    pub novelty: f32,
}

/// The weighted mean of some nodes' ballots, with the nodes, so that none can be counted again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// In rising order.
    pub voters: Vec<NodeId>,
    /// The mean score of the best labels, in rising order of label.
    #[serde(with = "crate::quantise::scores")]
    pub scores: Vec<(Label, f32)>,
    /// The mean novelty.
    pub novelty: f32,
    /// The logarithm of the summed weights, which cannot overflow under any exponent.
    pub log_weight: f32,
}

impl Tally {
    /// One node's ballot, unless it has no weight or no score above zero.
    pub fn of(voter: NodeId, ballot: Ballot) -> Option<Self> {
        let positive = |value: f32| value > 0.0 && value.is_finite();
        let scores = best(ballot.scores.into_iter().filter(|score| positive(score.1)).collect());
        let novelty = if ballot.novelty.is_finite() { ballot.novelty } else { 1.0 };
        (positive(ballot.weight) && !scores.is_empty()).then(|| Self {
            voters: vec![voter],
            scores,
            novelty,
            log_weight: ballot.weight.ln(),
        })
    }

    /// The same ballots with their weight multiplied by `factor` to the power of `exponent`.
    pub fn weighed(mut self, factor: f32, exponent: f32) -> Self {
        self.log_weight += exponent * factor.clamp(f32::MIN_POSITIVE, f32::MAX).ln();
        self
    }

    /// The sum of tallies that share no voter.
    pub fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        let mut parts: Vec<&Self> = parts.into_iter().collect();
        // The order of arrival must not reach the last bit.
        parts.sort_by_key(|part| part.voters.first());
        let heaviest = parts.iter().map(|part| part.log_weight).reduce(f32::max)?;
        let weight = |part: &Self| (part.log_weight - heaviest).exp();
        let total: f32 = parts.iter().map(|part| weight(part)).sum();

        let (mut voters, mut scores, mut novelty) = (Vec::new(), Vec::new(), 0.0);
        for part in parts {
            let share = weight(part) / total;
            voters.extend(&part.voters);
            scores.extend(part.scores.iter().map(|&(label, score)| (label, share * score)));
            novelty += share * part.novelty;
        }
        voters.sort_unstable();
        Some(Self { voters, scores: best(scores), novelty, log_weight: heaviest + total.ln() })
    }

    /// The label with the highest score, or the lowest of those that tie, and its share of all scores.
    pub fn leader(&self) -> Option<(Label, f32)> {
        let (label, top) = self.scores.iter().copied().reduce(|a, b| if b.1 > a.1 { b } else { a })?;
        (top > 0.0).then(|| (label, top / self.scores.iter().map(|score| score.1).sum::<f32>()))
    }
}

/// Adds up the scores of each label, and keeps as many of the highest as may travel.
fn best(mut scores: Vec<(Label, f32)>) -> Vec<(Label, f32)> {
    scores.sort_by_key(|score| score.0);
    scores.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        if same {
            kept.1 += next.1;
        }
        same
    });
    if scores.len() > MAX_LABELS {
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        scores.truncate(MAX_LABELS);
        scores.sort_by_key(|score| score.0);
    }
    scores
}
