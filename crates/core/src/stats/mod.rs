//! Descriptive statistics: the mean, nearest-rank quantiles, and running moments.

mod running;
mod sample;

use alloc::vec::Vec;
use core::cmp::Ordering;

pub use running::{RunningMean, RunningVariance};
pub use sample::{Sample, positions};

/// The standard deviation of a normal variable, per unit of its median absolute value.
pub const SIGMA_PER_MEDIAN: f64 = 1.483;

/// The arithmetic mean, which is NaN if there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The value that this `share` of `values` lies below, found in linear time. None of them may be NaN.
pub fn quantile<T: Copy + PartialOrd>(values: impl IntoIterator<Item = T>, share: f64) -> Option<T> {
    let mut values = Vec::from_iter(values);
    let (at, order) =
        (rank(values.len(), share)?, |a: &T, b: &T| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    Some(*values.select_nth_unstable_by(at, order).1)
}

/// The middle value, or the greater of the two in the middle.
pub fn median<T: Copy + PartialOrd>(values: impl IntoIterator<Item = T>) -> Option<T> {
    quantile(values, 0.5)
}

/// Where a quantile lies among `count` sorted values.
#[inline]
fn rank(count: usize, share: f64) -> Option<usize> {
    count.checked_sub(1).map(|last| ((share * last as f64 + 0.5) as usize).min(last))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    #[test]
    fn selecting_and_sorting_give_the_same_quantiles() {
        let mut random = Random::new(1);
        for count in 0..200 {
            let (values, share) = (Vec::from_iter((0..count).map(|_| random.normal())), random.uniform());
            let sorted = Sample::new(values.iter().copied()).quantile(share);
            assert_eq!(quantile(values, share), (count > 0).then_some(sorted));
        }
        assert_eq!(median([4, 1, 3, 2]), Some(3));
    }
}
