//! Which channels to regress each channel on.

use rayon::prelude::*;
use sensemble_core::{kernels, linalg};

use super::Sheet;
use crate::network::groups::Links;

/// More witnesses than this cost more than they add. A channel with little to fill has half as many.
const MOST: usize = 24;
/// Up to this many channels, one covariance matrix for all is cheaper than one for each channel's links.
const SMALL_NETWORK: usize = 256;

/// A channel's witnesses.
#[derive(Clone, Debug)]
pub struct Testimony {
    pub witnesses: Vec<u32>,
    /// The share of the channel's variance that they leave open.
    pub unexplained: f32,
}

/// Whether so much is missing that fills deserve more effort.
pub fn is_gappy(readings: usize, steps: usize) -> bool {
    20 * readings < 19 * steps
}

/// Picks witnesses one by one, each time the channel that best explains what the earlier ones left.
///
/// `scores` has each channel's trusted scores, if it can be regressed; `allowed(channel, witness)` can rule a witness out.
pub fn choose_witnesses(
    sheet: &Sheet,
    links: &Links,
    scores: &[Option<&[f32]>],
    allowed: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<Testimony> {
    let (count, all_rows) = (sheet.channels.len(), &sheet.daily[0]);
    let readings: Vec<usize> =
        scores.par_iter().map(|scores| scores.map_or(0, |s| kernels::total(s).1)).collect();
    let everyone = (count <= SMALL_NETWORK).then(|| Pool::new(sheet, (0..count).collect(), all_rows));
    let choose = |channel: usize| {
        let Some(scores) = scores[channel] else {
            return Testimony { witnesses: Vec::new(), unexplained: 1.0 };
        };
        // A channel that is mostly filled in has little of its own to tell.
        let eligible = |other: usize| {
            other != channel && 2 * readings[other] >= readings[channel].max(1) && allowed(channel, other)
        };
        let most = if is_gappy(readings[channel], sheet.rows()) { MOST } else { MOST / 2 };
        match &everyone {
            Some(pool) if 2 * readings[channel] > sheet.rows() => {
                pool.choose(channel, readings[channel], most, eligible)
            }
            _ => {
                let linked = links.of(channel).iter().map(|link| link.other as usize);
                let own_rows = kernels::map(scores, |score| f32::from(!score.is_nan()));
                Pool::new(sheet, [channel].into_iter().chain(linked).collect(), &own_rows).choose(
                    0,
                    readings[channel],
                    most,
                    eligible,
                )
            }
        }
    };
    (0..count).into_par_iter().map(choose).collect()
}

/// Candidates with their covariances.
struct Pool {
    channels: Vec<usize>,
    covariance: Vec<f32>,
}

impl Pool {
    fn new(sheet: &Sheet, channels: Vec<usize>, weights: &[f32]) -> Self {
        let ones = &sheet.daily[0][..];
        let columns: Vec<_> =
            [ones].into_iter().chain(channels.iter().map(|&c| sheet.channels[c].at(0))).collect();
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
    fn choose(
        &self,
        own: usize,
        readings: usize,
        most: usize,
        eligible: impl Fn(usize) -> bool,
    ) -> Testimony {
        let size = self.channels.len();
        let row = |k: usize| &self.covariance[k * size..][..size];
        let total = row(own)[own].max(1e-12);
        // Pretending that every candidate is noisier than it is favours several good witnesses over a lucky one.
        let caution = 1.0 + 0.01 + 40.0 / readings.max(1) as f32;
        let open =
            |k: usize| if eligible(self.channels[k]) { row(k)[k] * caution + 1e-9 } else { f32::INFINITY };
        let mut open: Vec<f32> = (0..size).map(open).collect();
        let (mut shared, mut left) = (row(own).to_vec(), total);
        let (mut witnesses, mut factors) = (Vec::new(), Vec::<Vec<f32>>::new());
        let mut unexplained = 1.0f32;
        while witnesses.len() < most {
            let gains = kernels::zip(&shared, &open, |shared, open| shared * shared / open);
            // The bits of positive numbers are in the numbers' order, and integers are quicker to compare.
            let most = gains.iter().map(|gain| gain.to_bits() as i32).max();
            let best = gains.iter().position(|gain| Some(gain.to_bits() as i32) == most).unwrap_or(own);
            let by_chance = if witnesses.is_empty() { 10.0 } else { 1.0 };
            if gains[best] * readings as f32 <= by_chance * left {
                break;
            }
            let scale = open[best].sqrt().recip();
            let earlier = factors.iter().map(|earlier| (&earlier[..], -earlier[best] * scale));
            let factor =
                kernels::combine(&[(row(best), scale)].into_iter().chain(earlier).collect::<Vec<_>>(), size);
            let explained = shared[best] * scale;
            kernels::update(&mut shared, &factor, move |shared, f| shared - explained * f);
            kernels::update(&mut open, &factor, move |open, f| (open - f * f).max(1e-9));
            (open[best], left) = (f32::INFINITY, (left - gains[best]).max(1e-9 * total));
            let alone = 1.0 - row(own)[best].powi(2) / (total * row(best)[best]);
            unexplained = unexplained.min(alone.max(0.0)).min(left / total);
            witnesses.push(self.channels[best] as u32);
            factors.push(factor);
        }
        Testimony { witnesses, unexplained }
    }
}
