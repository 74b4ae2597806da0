//! A ridge regression of one channel on its witnesses and the time of day.

use serde::{Deserialize, Serialize};

use super::{DAILY_TERMS, Sheet, Testimony};
use crate::network::kernels;

/// The weight of a step whose error is `residual`: large errors count by their size, not their square.
#[inline(always)]
pub fn robust_weight(residual: f32, deviation: f32) -> f32 {
    if residual.is_nan() { 0.0 } else { deviation / residual.abs().max(deviation) }
}

/// Sees each witness at `N` steps: now, one before, and in hindsight one after.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound(serialize = "[f32; N]: Serialize", deserialize = "[f32; N]: Deserialize<'de>"))]
pub struct Regression<const N: usize> {
    /// Each witness with its coefficients.
    pub terms: Vec<(u32, [f32; N])>,
    pub daily: [f32; DAILY_TERMS],
}

const SHIFTS: [isize; 3] = [0, -1, 1];

impl<const N: usize> Regression<N> {
    /// Fits `channel` over the steps with a positive weight.
    pub fn fit(sheet: &Sheet, channel: usize, testimony: &Testimony, weights: &[f32]) -> Self {
        let mut columns: Vec<&[f32]> = sheet.daily.iter().map(Vec::as_slice).collect();
        for &witness in &testimony.witnesses {
            columns.extend(SHIFTS[..N].iter().map(|&shift| sheet.channels[witness as usize].at(shift)));
        }
        let size = columns.len();
        columns.push(sheet.channels[channel].at(0));
        let (mut matrix, stride) = (kernels::gram(&columns, weights), size + 1);

        // The closer the witnesses come, the less their coefficients need holding back.
        let total = matrix[0].max(1e-6);
        let penalty = f64::from(testimony.unexplained) * (30.0 / total + 0.03) + 1e-5;
        for k in 1..size {
            let variance = matrix[k * stride + k] - matrix[k] * matrix[k] / total;
            matrix[k * stride + k] +=
                penalty * if k < sheet.daily.len() { 1.0 * total } else { variance.max(0.01 * total) };
        }
        let right = matrix[size * stride..][..size].to_vec();
        let solution = kernels::solve(&mut matrix, stride, right);

        let (daily, rest) = solution.split_at(sheet.daily.len());
        let coefficients = rest.as_chunks::<N>().0.iter().map(|c| c.map(|c| c as f32));
        Self {
            terms: testimony.witnesses.iter().copied().zip(coefficients).collect(),
            daily: std::array::from_fn(|k| daily.get(k).map_or(0.0, |&c| c as f32)),
        }
    }

    /// What the witnesses make of every step.
    pub fn predict(&self, sheet: &Sheet) -> Vec<f32> {
        let mut expected = vec![0.0; sheet.rows()];
        let mut add =
            |column: &[f32], factor: f32| kernels::update(&mut expected, column, |sum, v| sum + factor * v);
        for (column, &factor) in sheet.daily.iter().zip(&self.daily) {
            add(column, factor);
        }
        for (witness, factors) in &self.terms {
            for (&shift, &factor) in SHIFTS.iter().zip(factors) {
                add(sheet.channels[*witness as usize].at(shift), factor);
            }
        }
        expected
    }

    /// Each witness's share in the present step's estimate.
    pub fn shares(&self) -> impl Iterator<Item = (usize, f32)> {
        let total = self.terms.iter().map(|(_, c)| c[0].abs()).sum::<f32>().max(1e-9);
        self.terms.iter().map(move |&(witness, c)| (witness as usize, c[0].abs() / total))
    }
}
