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
