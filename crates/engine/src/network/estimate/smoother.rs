//! The Kalman smoother: each residual as all the others, before and after, would have it.
//!
//! Each step waits for the one before, so several channels are run side by side.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use super::Wander;

/// How many channels one call can take.
pub const SMOOTHED_TOGETHER: usize = 8;

type Lanes = [f32; SMOOTHED_TOGETHER];

/// The means and variances for each of some equally long series of residuals. NaN is missing.
pub fn smooth(channels: &[(Wander, Vec<f32>)]) -> Vec<[Vec<f32>; 2]> {
    let rows = channels.first().map_or(0, |channel| channel.1.len());
    let mut values: Vec<[Lanes; 2]> = vec![[[0.0; _]; _]; rows];
    for (lane, (_, residuals)) in channels.iter().enumerate() {
        values.iter_mut().zip(residuals).for_each(|(values, &residual)| values[0][lane] = residual);
    }
    dispatch!(Level::new(), simd => smooth_lanes(simd, channels, &mut values));
    let unpack = |lane: usize| [0, 1].map(|k| values.iter().map(|values| values[k][lane]).collect());
    (0..channels.len()).map(unpack).collect()
}

/// Turns each step's residuals, the first of its `values`, into means and variances.
#[inline(always)]
fn smooth_lanes<S: Simd>(simd: S, channels: &[(Wander, Vec<f32>)], values: &mut [[Lanes; 2]]) {
    let across = |part: fn(&Wander) -> f32| {
        f32x8::from_fn(simd, |lane| part(channels.get(lane).map_or(&Wander::UNKNOWN, |channel| &channel.0)))
    };
    let wander = Wander {
        white: across(|w| w.white),
        variance: [across(|w| w.variance[0]), across(|w| w.variance[1])],
        keep: [across(|w| w.keep[0]), across(|w| w.keep[1])],
    };
    let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));

    let mut belief = wander.prior(zero);
    let mut forward = Vec::with_capacity(values.len());
    for [residual, _] in values.iter() {
        let residual = f32x8::load_array_ref(simd, residual);
        forward.push((wander.expect(&belief), belief.shared()));
        let missing = residual.is_nan();
        wander.observe(&mut belief, missing.select(zero, residual), missing.select(zero, one));
        wander.advance(&mut belief);
    }

    // Backwards, `pull` and `firmness` are the slope and curvature of the later steps' log likelihood.
    let (mut pull, mut firmness, mut cross) = ([zero; 2], [zero; 2], zero);
    for (values, &((mean, variance), shared)) in values.iter_mut().zip(&forward).rev() {
        let residual = f32x8::load_array_ref(simd, &values[0]);
        let missing = residual.is_nan();
        let precision = missing.select(zero, one / variance);
        let pulled = shared[0] * pull[0] + shared[1] * pull[1];
        let held = [firmness[0] * shared[0] + cross * shared[1], cross * shared[0] + firmness[1] * shared[1]];
        let settled = shared[0] * held[0] + shared[1] * held[1];
        let surprise = missing.select(zero, (residual - mean - pulled) * precision);
        let certainty = precision + settled * (precision * precision);
        let left = missing.select(variance - settled, one / certainty).max(wander.white);
        *values = [missing.select(mean + pulled, residual - surprise * left).to_array(), left.to_array()];
        for k in 0..2 {
            pull[k] = (pull[k] + surprise) * wander.keep[k];
            firmness[k] = (firmness[k] - held[k] * (precision + precision) + certainty)
                * (wander.keep[k] * wander.keep[k]);
        }
        cross = (cross - (held[0] + held[1]) * precision + certainty) * (wander.keep[0] * wander.keep[1]);
    }
}
