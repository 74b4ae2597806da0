//! Forward selection of the witnesses that each channel is regressed on.

use rayon::prelude::*;
use sensemble_core::{kernels, linalg};

use super::{DesignMatrix, Regressors, regression::PRIOR_ROWS};
use crate::network::groups::Links;

/// More witnesses than this cost more than they add. A channel with little to fill has half as many.
const MOST: usize = 24;
/// Up to this many channels, one covariance matrix for all is cheaper than one for each channel's links.
const SMALL_NETWORK: usize = 256;

/// Whether so much is missing that fills deserve more effort.
pub fn is_gappy(readings: usize, steps: usize) -> bool {
    20 * readings < 19 * steps
}

/// Picks witnesses one by one, each time the channel that best explains what the earlier ones left.
///
/// `scores` has each channel's trusted scores, if it can be regressed; `allowed(channel, witness)` can rule a witness out.
pub fn select_regressors(
    design: &DesignMatrix,
    links: &Links,
    scores: &[Option<&[f32]>],
    allowed: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<Regressors> {
    let (count, all_rows) = (design.channels.len(), &design.daily[0]);
    let readings: Vec<usize> =
        scores.par_iter().map(|scores| scores.map_or(0, |s| kernels::total(s).1)).collect();
    let all = (count <= SMALL_NETWORK).then(|| Candidates::new(design, (0..count).collect(), all_rows));
    let choose = |channel: usize| {
        let Some(scores) = scores[channel] else {
            return Regressors { witnesses: Vec::new(), unexplained: 1.0 };
        };
        // A channel that is mostly filled in has little of its own to tell.
        let eligible = |other: usize| {
            other != channel && 2 * readings[other] >= readings[channel].max(1) && allowed(channel, other)
        };
        let most = if is_gappy(readings[channel], design.rows()) { MOST } else { MOST / 2 };
        match &all {
            Some(candidates) if 2 * readings[channel] > design.rows() => {
                candidates.choose(channel, readings[channel], most, eligible)
            }
            _ => {
                let linked = links.of(channel).iter().map(|link| link.other as usize);
                let own_rows = kernels::map(scores, |score| f32::from(!score.is_nan()));
                let channels = [channel].into_iter().chain(linked).collect();
                Candidates::new(design, channels, &own_rows).choose(0, readings[channel], most, eligible)
            }
        }
    };
    (0..count).into_par_iter().map(choose).collect()
}

/// Candidates with their covariances.
struct Candidates {
    channels: Vec<usize>,
    covariance: Vec<f32>,
}

impl Candidates {
    fn new(design: &DesignMatrix, channels: Vec<usize>, weights: &[f32]) -> Self {
        let ones = &design.daily[0][..];
        let columns: Vec<_> =
            [ones].into_iter().chain(channels.iter().map(|&c| design.channels[c].at(0))).collect();
        let (gram, size) = (linalg::gram(&columns, weights), columns.len());
        let rows = gram[0].max(1.0);
        let mut covariance = Vec::with_capacity(size * size);
        for (row, sum) in gram.chunks_exact(size).zip(&gram).skip(1) {
            let products = row.iter().zip(&gram).skip(1);
            covariance
                .extend(products.map(|(product, other)| ((product - sum * other / rows) / rows) as f32));
        }
        Self { channels, covariance }
    }

    /// Forward selection, as a Cholesky factorisation that picks its own pivots.
    fn choose(&self, own: usize, rows: usize, most: usize, eligible: impl Fn(usize) -> bool) -> Regressors {
        let size = self.channels.len();
        let row = |k: usize| &self.covariance[k * size..][..size];
        let total = row(own)[own].max(1e-12);
        // A ridge on the diagonal favours several good witnesses over a lucky one.
        let ridge = 1.0 + 0.01 + PRIOR_ROWS as f32 / rows.max(1) as f32;
        let variance =
            |k: usize| if eligible(self.channels[k]) { row(k)[k] * ridge + 1e-9 } else { f32::INFINITY };
        let mut variance: Vec<f32> = (0..size).map(variance).collect();
        let (mut covariance, mut residual) = (row(own).to_vec(), total);
        let (mut witnesses, mut factors) = (Vec::new(), Vec::<Vec<f32>>::new());
        let mut unexplained = 1.0f32;
        while witnesses.len() < most {
            let gains = kernels::zip(&covariance, &variance, |c, variance| c * c / variance);
            // The bits of positive numbers are in the numbers' order, and integers are quicker to compare.
            let most = gains.iter().map(|gain| gain.to_bits() as i32).max();
            let best = gains.iter().position(|gain| Some(gain.to_bits() as i32) == most).unwrap_or(own);
            let f_to_enter = if witnesses.is_empty() { 10.0 } else { 1.0 };
            if gains[best] * rows as f32 <= f_to_enter * residual {
                break;
            }
            let scale = variance[best].sqrt().recip();
            let earlier = factors.iter().map(|earlier| (&earlier[..], -earlier[best] * scale));
            let factor =
                kernels::combine(&[(row(best), scale)].into_iter().chain(earlier).collect::<Vec<_>>(), size);
            let explained = covariance[best] * scale;
            kernels::update(&mut covariance, &factor, move |covariance, f| covariance - explained * f);
            kernels::update(&mut variance, &factor, move |variance, f| (variance - f * f).max(1e-9));
            (variance[best], residual) = (f32::INFINITY, (residual - gains[best]).max(1e-9 * total));
            let alone = 1.0 - row(own)[best].powi(2) / (total * row(best)[best]);
            unexplained = unexplained.min(alone.max(0.0)).min(residual / total);
            witnesses.push(self.channels[best] as u32);
            factors.push(factor);
        }
        Regressors { witnesses, unexplained }
    }
}
