//! Floats as whole numbers of a power of ten, with exceptions, after ALP (adaptive lossless floating-point compression).

use sensemble_core::stats::median;

use super::integers::{LARGEST, Runs, write_all, write_one, zigzag};

/// The values that choose the power of ten.
const SAMPLE: usize = 16;
/// A value with more significant digits than this was computed, and not read off a sensor.
const WRITTEN_DIGITS: i32 = 11;
/// Computed values keep this many, or more if their usual change would have fewer than two.
const COMPUTED_DIGITS: i32 = 6;
/// The relative error that scaling itself may cause.
const SCALING_ERROR: f64 = 1e-14;
/// An exception costs as much as five values with four more decimals each, so one in five may be one.
const EXCEPTION_ODDS: usize = 5;
/// Powers of ten stay finite up to here.
const MOST_DECIMALS: i32 = 300;

/// How a column's values become whole numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Precision {
    decimals: i32,
    /// Whether a value with more decimals is an exception, or is rounded.
    is_exact: bool,
}

impl Precision {
    /// Keeps values as they were written.
    pub fn of(values: &[f64]) -> Self {
        let sample = sample(values);
        let mut written = Vec::from_iter(sample.iter().filter_map(|&value| decimals_of(value)));
        written.sort_unstable();
        let covered = sample.len() - sample.len() / EXCEPTION_ODDS;
        if let Some(&decimals) = written.get(covered.saturating_sub(1)) {
            return Self { decimals, is_exact: true };
        }
        let decimals = |digits: i32, size: Option<f64>| size.map(|size| digits - 1 - magnitude(size));
        let changes =
            values.windows(2).step_by(values.len() / SAMPLE + 1).map(|pair| (pair[1] - pair[0]).abs());
        let by_size = decimals(COMPUTED_DIGITS, median(sample.iter().map(|value| value.abs())));
        let by_change = decimals(2, median(changes.filter(|change| change.is_normal())));
        let most = by_size.map_or(0, |decimals| decimals + WRITTEN_DIGITS - COMPUTED_DIGITS);
        Self { decimals: by_size.max(by_change).unwrap_or(0).min(most), is_exact: sample.is_empty() }
    }

    /// Rounds to the second significant digit of the usual one of these `reaches`, unless all are zero.
    pub fn within(reaches: &[f64]) -> Option<Self> {
        median(sample(reaches)).map(|reach| Self { decimals: 1 - magnitude(reach), is_exact: false })
    }

    /// Appends the decimals, the runs of each sort of value, the changes between whole numbers, and the exceptions.
    pub fn write(self, bytes: &mut Vec<u8>, values: &[f64]) {
        const WHOLE: u8 = 0;
        const ABSENT: u8 = 1;
        const EXCEPTION: u8 = 2;
        let decimals = self.decimals.clamp(-MOST_DECIMALS, MOST_DECIMALS);
        let (scale, tolerance) = (10f64.powi(decimals), if self.is_exact { SCALING_ERROR } else { 1.0 });
        let (mut sorts, mut changes) = (vec![WHOLE; values.len()], vec![0; values.len()]);
        let (mut exceptions, mut level, mut count) = (Vec::new(), 0, 0);
        for (&value, sort) in values.iter().zip(&mut sorts) {
            if let Some(whole) = whole(value * scale, tolerance) {
                changes[count] = zigzag(whole - level);
                (level, count) = (whole, count + 1);
            } else if value.is_finite() {
                *sort = EXCEPTION;
                exceptions.extend(value.to_le_bytes());
            } else {
                *sort = ABSENT;
            }
        }
        write_one(bytes, zigzag(decimals.into()));
        Runs::of(sorts.into_iter().map(u64::from)).write(bytes);
        // The first change is the level itself, which would set its partition's parameter.
        if let Some((&first, rest)) = changes[..count].split_first() {
            write_one(bytes, first);
            write_all(bytes, rest);
        }
        bytes.extend(exceptions);
    }
}

/// The nearest whole number, if it is within a relative `tolerance` and its changes cannot exceed [`LARGEST`].
#[inline]
fn whole(scaled: f64, tolerance: f64) -> Option<i64> {
    // Adding this leaves no bits for a fraction, and the whole number in the last ones.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let shifted = scaled + ROUNDER;
    let fits = (shifted - ROUNDER - scaled).abs() <= tolerance * scaled.abs();
    (fits && scaled.abs() < (LARGEST / 8) as f64).then(|| shifted.to_bits() as i64 - ROUNDER.to_bits() as i64)
}

/// Values from all over the column. Zeros tell nothing of its decimals.
fn sample(values: &[f64]) -> Vec<f64> {
    let parts = values.chunks(values.len().div_ceil(SAMPLE).max(1));
    parts.filter_map(|part| part.iter().copied().find(|value| value.is_normal())).collect()
}

fn magnitude(value: f64) -> i32 {
    value.abs().log10().floor() as i32
}

/// The fewest decimals that spell `value`, unless it was computed.
fn decimals_of(value: f64) -> Option<i32> {
    let fewest = -magnitude(value);
    let scaled = std::iter::successors(Some(value * 10f64.powi(fewest)), |scaled| Some(10.0 * scaled));
    (fewest..fewest + WRITTEN_DIGITS)
        .zip(scaled)
        .find_map(|(decimals, scaled)| whole(scaled, SCALING_ERROR).map(|_| decimals))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn written_values_keep_their_decimals_and_computed_ones_their_changes() {
        let of = |value: fn(f64) -> f64| {
            let Precision { decimals, is_exact } =
                Precision::of(&Vec::from_iter((1..500).map(f64::from).map(value)));
            (decimals, is_exact)
        };
        assert_eq!(of(|row| row / 100.0), (2, true));
        assert_eq!(of(|row| 100.0 * row), (-2, true));
        assert_eq!(of(|row| if row == 1.0 { 0.2142 } else { row }), (0, true));
        assert_eq!(of(|row| if row == 77.0 { 0.3 } else { 0.0 }), (1, true));
        assert_eq!(of(|row| 20.0 + row.sin()), (4, false));
        assert_eq!(of(|row| 1e8 + row.sqrt()), (2, false));
    }
}
