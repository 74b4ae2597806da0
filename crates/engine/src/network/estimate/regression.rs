//! A ridge regression of one channel on its witnesses and the time of day.

use sensemble_core::{kernels, linalg};
use serde::{Deserialize, Serialize};

use super::{DAILY_TERMS, Sheet, Testimony};

/// The first half of the witnesses, and at least this many, are also heard at other steps than the present.
const SHIFTED: usize = 6;

/// Residuals up to this many times the usual size get their full weight.
pub const ORDINARY: f32 = 1.4;

/// The weight of a step whose error is `residual`: large errors count by their size, not their square.
#[inline(always)]
pub fn robust_weight(residual: f32, deviation: f32) -> f32 {
    if residual.is_nan() { 0.0 } else { deviation / residual.abs().max(deviation) }
}

/// One witness at one step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Term {
    pub witness: u32,
    /// -1 for the step before, 0 for the present one, 1 for the next.
    pub shift: i8,
    pub factor: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Regression {
    /// Those of the present step come first.
    pub terms: Vec<Term>,
    pub daily: [f32; DAILY_TERMS],
}

impl Regression {
    /// Fits `channel` over the steps with a positive weight, hearing witnesses now and `shifts` steps away.
    pub fn fit(sheet: &Sheet, channel: usize, testimony: &Testimony, shifts: &[i8], weights: &[f32]) -> Self {
        let shifted = SHIFTED.max(testimony.witnesses.len() / 2);
        let heard = |shift: i8| {
            let witnesses = testimony.witnesses.iter().take(if shift == 0 { usize::MAX } else { shifted });
            witnesses.map(move |&witness| Term { witness, shift, factor: 0.0 })
        };
        let mut terms: Vec<Term> = [0].iter().chain(shifts).copied().flat_map(heard).collect();
        let mut columns: Vec<&[f32]> = sheet.daily.iter().map(Vec::as_slice).collect();
        columns.extend(terms.iter().map(|term| sheet.column(term)));
        let size = columns.len();
        columns.push(sheet.channels[channel].at(0));
        let (mut matrix, stride) = (linalg::gram(&columns, weights), size + 1);

        // The closer the witnesses come, the less their factors need holding back.
        let total = matrix[0].max(1e-6);
        let penalty = f64::from(testimony.unexplained) * (40.0 / total + 0.02) + 1e-5;
        for k in 1..size {
            let variance = matrix[k * stride + k] - matrix[k] * matrix[k] / total;
            matrix[k * stride + k] +=
                penalty * if k < sheet.daily.len() { 5.0 * total } else { variance.max(0.01 * total) };
        }
        let right = matrix[size * stride..][..size].to_vec();
        let solution = linalg::solve(&mut matrix, stride, right);

        let (daily, factors) = solution.split_at(sheet.daily.len());
        terms.iter_mut().zip(factors).for_each(|(term, &factor)| term.factor = factor as f32);
        Self { terms, daily: std::array::from_fn(|k| daily.get(k).map_or(0.0, |&factor| factor as f32)) }
    }

    /// What the witnesses make of every step.
    pub fn predict(&self, sheet: &Sheet) -> Vec<f32> {
        let daily = sheet.daily.iter().map(Vec::as_slice).zip(self.daily);
        let columns: Vec<_> =
            daily.chain(self.terms.iter().map(|term| (sheet.column(term), term.factor))).collect();
        kernels::combine(&columns, sheet.rows())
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
