//! Exponentials and logarithms to about five digits, as plain arithmetic.
//!
//! They are inlined and become vector instructions, which a call to the platform's library cannot.

use std::f32::consts::{LN_2, LOG2_E};

/// For `x` from -80 to 80. Anything beyond is taken to be the nearer of those.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = x.clamp(-80.0, 80.0);
    let shifted = x * LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * LN_2;
    let series =
        1.0 + rest * (1.0 + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0)))));
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// For positive `x`.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    // Splits off a power of two, so that the rest lies between two thirds and four thirds.
    let exponent = x.to_bits().wrapping_sub((2.0f32 / 3.0).to_bits()) as i32 >> 23;
    let rest = f32::from_bits(x.to_bits().wrapping_sub((exponent as u32) << 23));
    let ratio = (rest - 1.0) / (rest + 1.0);
    let square = ratio * ratio;
    exponent as f32 * LN_2 + ratio * (2.0 + square * (2.0 / 3.0 + square * 0.4))
}

/// Turns log-odds into probabilities.
#[inline(always)]
pub fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    // Stopping at -30 keeps products of probabilities from becoming subnormal and slow.
    scores.iter_mut().for_each(|score| *score = exp((*score - highest).max(-30.0)));
    normalise(scores);
}

/// Makes `weights` sum to one. If they are all zero, they become equal.
#[inline(always)]
pub fn normalise(weights: &mut [f32]) {
    match weights.iter().sum::<f32>() {
        total if total > 0.0 => weights.iter_mut().for_each(|weight| *weight /= total),
        _ => weights.fill(1.0 / weights.len() as f32),
    }
}

#[inline]
pub fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + exp(-log_odds.max(-30.0)))
}

/// The first of the items with the highest score.
pub fn arg_max<T>(scored: impl Iterator<Item = (f64, T)>) -> Option<T> {
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_are_right_to_five_digits() {
        for step in -8000..=8000 {
            let x = step as f32 / 100.0;
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 2e-5, "{x}");
            assert!((super::ln(x.exp()) - x).abs() < 2e-5, "{x}");
        }
    }
}
