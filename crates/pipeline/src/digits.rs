//! How many digits an estimate deserves.

/// Every power of ten that a float holds exactly.
const POWERS: [f64; 23] = {
    let (mut powers, mut at) = ([1.0; 23], 1);
    while at < powers.len() {
        powers[at] = 10.0 * powers[at - 1];
        at += 1;
    }
    powers
};

/// Rounds `value` to the third significant digit of its uncertainty `reach`, or to a whole number.
/// Without a known uncertainty it keeps ten digits.
#[inline]
pub fn round_within(value: f64, reach: f64) -> f64 {
    let unit = if reach > 0.0 && reach.is_finite() { reach / 1e2 } else { value.abs() / 1e9 };
    // The float nearest to a short decimal is a whole number over an exact power of ten.
    match POWERS.iter().find(|&&power| unit * power >= 1.0) {
        Some(power) if (value * power).abs() < 1e15 => (value * power).round() / power + 0.0,
        _ => value,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_follow_the_uncertainty() {
        assert_eq!(round_within(83.456_789, 25.0), 83.5);
        assert_eq!(round_within(1_013.256_789, 0.5), 1013.257);
        assert_eq!(round_within(123_456_789.123, 4000.0), 123_456_789.0);
        assert_eq!(round_within(-1.234_567e-9, 3e-10), -1.235e-9);
        assert_eq!(round_within(-1e-9, 1.0).to_bits(), 0);
        assert_eq!(round_within(0.1 + 0.2, f64::NAN), 0.3);
        assert_eq!(round_within(1.5e-300, 1e-301), 1.5e-300);
        assert_eq!(round_within(0.0, 1.0), 0.0);
        assert!(round_within(f64::NAN, 1.0).is_nan());
    }
}
