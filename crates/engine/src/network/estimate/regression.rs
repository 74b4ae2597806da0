//! A ridge regression of one channel on its witnesses and the time of day.

use sensemble_core::{kernels, linalg};
use serde::{Deserialize, Serialize};

use super::{DAILY_TERMS, DesignMatrix, PERSISTENCE_LAG, Term};

/// The first half of the witnesses, and at least this many, are also regressors at other steps than the present.
const SHIFTED: usize = 6;

/// The ridge penalty, per unit of unexplained variance: a constant, and a prior worth so many rows.
const RIDGE: f64 = 0.02;
pub(super) const PRIOR_ROWS: f64 = 40.0;
/// The time of day is penalised this much more, so that witnesses explain what they can.
const DAILY_RIDGE: f64 = 10.0;
/// Residuals that persist less than the first of these are taken as independent, and none persist more than the second.
const PERSISTENCE: [f32; 2] = [0.35, 0.9];

/// Residuals up to this many times the usual size get their full weight.
pub const ORDINARY: f32 = 1.4;

/// Huber's weight for this `residual`: large errors count by their size, not their square.
#[inline(always)]
pub fn robust_weight(residual: f32, deviation: f32) -> f32 {
    if residual.is_nan() { 0.0 } else { deviation / residual.abs().max(deviation) }
}

/// The witnesses selected for a channel.
#[derive(Clone, Debug)]
pub struct Regressors {
    pub witnesses: Vec<u32>,
    /// The share of the channel's variance that they do not explain.
    pub unexplained: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Regression {
    /// Those of the present step come first.
    pub terms: Vec<Term>,
    pub daily: [f32; DAILY_TERMS],
}

impl Regression {
    /// Fits `channel` over the steps with a positive weight, on its witnesses now and `shifts` steps away.
    pub fn fit(
        design: &DesignMatrix,
        channel: usize,
        selected: &Regressors,
        shifts: &[i8],
        weights: &[f32],
    ) -> Self {
        Self::fit_changes(design, channel, selected, shifts, weights, 0.0)
    }

    /// The same for residuals that have this `persistence`, by quasi-differences (Cochrane and Orcutt, 1949).
    ///
    /// Slow channels run together by chance, and a fit to their levels would import the witnesses' every wiggle.
    pub fn fit_changes(
        design: &DesignMatrix,
        channel: usize,
        selected: &Regressors,
        shifts: &[i8],
        weights: &[f32],
        persistence: f32,
    ) -> Self {
        let shifted = SHIFTED.max(selected.witnesses.len() / 2);
        let terms_at = |shift: i8| {
            let witnesses = selected.witnesses.iter().take(if shift == 0 { usize::MAX } else { shifted });
            witnesses.map(move |&witness| Term { witness, shift, factor: 0.0 })
        };
        let mut terms: Vec<Term> = [0].iter().chain(shifts).copied().flat_map(terms_at).collect();
        let mut columns: Vec<&[f32]> = design.daily.iter().map(Vec::as_slice).collect();
        columns.extend(terms.iter().map(|term| design.column(term)));
        let size = columns.len();
        columns.push(design.channels[channel].at(0));
        let ((mut matrix, persistence), stride) = (gram_of_changes(&columns, weights, persistence), size + 1);

        // The better the witnesses fit, the smaller the penalty.
        let total = matrix[0].max(1e-6);
        let penalty = f64::from(selected.unexplained) * (PRIOR_ROWS / total + RIDGE) + 1e-5;
        for k in 1..size {
            let variance = matrix[k * stride + k] - matrix[k] * matrix[k] / total;
            // Without witnesses there is nobody to leave the daily cycle to.
            let is_held_back = k < design.daily.len() && !terms.is_empty();
            matrix[k * stride + k] +=
                penalty * variance.max(0.01 * total) * if is_held_back { DAILY_RIDGE } else { 1.0 };
        }
        let right = matrix[size * stride..][..size].to_vec();
        let mut solution = linalg::solve(&mut matrix, stride, right);
        solution[0] /= f64::from(1.0 - persistence);

        let (daily, factors) = solution.split_at(design.daily.len());
        terms.iter_mut().zip(factors).for_each(|(term, &factor)| term.factor = factor as f32);
        Self { terms, daily: std::array::from_fn(|k| daily.get(k).map_or(0.0, |&factor| factor as f32)) }
    }

    /// What the witnesses make of every step.
    pub fn predict(&self, design: &DesignMatrix) -> Vec<f32> {
        let daily = design.daily.iter().map(Vec::as_slice).zip(self.daily);
        let columns: Vec<_> =
            daily.chain(self.terms.iter().map(|term| (design.column(term), term.factor))).collect();
        kernels::combine(&columns, design.rows())
    }

    /// The same for one step, from its `daily` terms and each channel's score a step ago and now.
    #[inline(always)]
    pub fn predict_step(&self, daily: &[f32], scores: &[[f32; 2]]) -> f32 {
        let daily = daily.iter().zip(self.daily).fold(0.0, |sum, (term, factor)| sum + term * factor);
        let score = |term: &Term| scores[term.witness as usize][usize::from(term.shift == 0)];
        self.terms.iter().fold(daily, |sum, term| sum + score(term) * term.factor)
    }

    /// Each witness with its factor at the present step.
    pub fn witnesses(&self) -> impl Iterator<Item = (usize, f32)> + Clone {
        self.terms.iter().take_while(|term| term.shift == 0).map(|term| (term.witness as usize, term.factor))
    }

    /// Each witness's share in the present step's estimate.
    pub fn shares(&self) -> impl Iterator<Item = (usize, f32)> {
        let scale = self.witnesses().map(|(_, factor)| factor.abs()).sum::<f32>().max(1e-9).recip();
        self.witnesses().map(move |(witness, factor)| (witness, factor.abs() * scale))
    }
}

/// The Gram matrix of `columns`, all but the first less a share of their earlier values, and that share.
fn gram_of_changes(columns: &[&[f32]], weights: &[f32], persistence: f32) -> (Vec<f64>, f32) {
    let (lag, share) = (PERSISTENCE_LAG.min(weights.len()), persistence.min(PERSISTENCE[1]));
    let paired = (persistence > PERSISTENCE[0]).then(|| kernels::zip(weights, &weights[lag..], f32::min));
    let Some(paired) = paired.filter(|paired| 2.0 * kernels::total(paired).0 > kernels::total(weights).0)
    else {
        return (linalg::gram(columns, weights), 0.0);
    };
    let change =
        |column: &&[f32]| kernels::zip(column, &column[lag..], move |before, now| now - share * before);
    let changes: Vec<_> = columns[1..].iter().map(change).collect();
    let columns: Vec<&[f32]> =
        [&columns[0][lag..]].into_iter().chain(changes.iter().map(Vec::as_slice)).collect();
    (linalg::gram(&columns, &paired), share)
}
