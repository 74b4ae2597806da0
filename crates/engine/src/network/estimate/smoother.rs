//! The leave-one-out Kalman smoother (de Jong, 1989): each residual as estimated from all the others.
//!
//! Each step waits for the one before, so several channels are run side by side.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use super::StateSpace;

/// How many channels one call can take.
pub const SMOOTHED_TOGETHER: usize = 8;

type Vector = [f32; SMOOTHED_TOGETHER];

/// The means and variances for each of some equally long series of residuals. NaN is missing.
pub fn smooth(channels: &[(StateSpace, Vec<f32>)]) -> Vec<[Vec<f32>; 2]> {
    let rows = channels.first().map_or(0, |channel| channel.1.len());
    let mut values: Vec<[Vector; 2]> = vec![[[0.0; _]; _]; rows];
    for (lane, (_, residuals)) in channels.iter().enumerate() {
        values.iter_mut().zip(residuals).for_each(|(values, &residual)| values[0][lane] = residual);
    }
    dispatch!(Level::new(), simd => smooth_vectors(simd, channels, &mut values));
    let unpack = |lane: usize| [0, 1].map(|k| values.iter().map(|values| values[k][lane]).collect());
    (0..channels.len()).map(unpack).collect()
}

/// Turns each step's residuals, the first of its `values`, into means and variances.
#[inline(always)]
fn smooth_vectors<S: Simd>(simd: S, channels: &[(StateSpace, Vec<f32>)], values: &mut [[Vector; 2]]) {
    let across = |part: fn(&StateSpace) -> f32| {
        f32x8::from_fn(simd, |lane| part(channels.get(lane).map_or(&StateSpace::UNKNOWN, |c| &c.0)))
    };
    let model = StateSpace {
        white: across(|w| w.white),
        variance: [across(|w| w.variance[0]), across(|w| w.variance[1])],
        decay: [across(|w| w.decay[0]), across(|w| w.decay[1])],
    };
    let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));

    let mut state = model.prior(zero);
    let mut forward = Vec::with_capacity(values.len());
    for [residual, _] in values.iter() {
        let residual = f32x8::load_array_ref(simd, residual);
        forward.push((model.forecast(&state), state.cross_covariance()));
        let missing = residual.is_nan();
        model.update(&mut state, missing.select(zero, residual), missing.select(zero, one));
        model.predict(&mut state);
    }

    // Backwards, `gradient` and `hessian` are those of the later steps' log likelihood.
    let (mut gradient, mut hessian, mut mixed) = ([zero; 2], [zero; 2], zero);
    for (values, &((mean, variance), [quick, slow])) in values.iter_mut().zip(&forward).rev() {
        let residual = f32x8::load_array_ref(simd, &values[0]);
        let missing = residual.is_nan();
        let precision = missing.select(zero, one / variance);
        let correction = quick * gradient[0] + slow * gradient[1];
        let weighted = [hessian[0] * quick + mixed * slow, mixed * quick + hessian[1] * slow];
        let explained = quick * weighted[0] + slow * weighted[1];
        let innovation = missing.select(zero, (residual - mean - correction) * precision);
        let information = precision + explained * (precision * precision);
        let left = missing.select(variance - explained, one / information).max(model.white);
        *values =
            [missing.select(mean + correction, residual - innovation * left).to_array(), left.to_array()];
        for k in 0..2 {
            gradient[k] = (gradient[k] + innovation) * model.decay[k];
            hessian[k] = (hessian[k] - weighted[k] * (precision + precision) + information)
                * (model.decay[k] * model.decay[k]);
        }
        mixed = (mixed - (weighted[0] + weighted[1]) * precision + information)
            * (model.decay[0] * model.decay[1]);
    }
}
