//! Order statistics.

/// The value that this share of `values` lies below, or zero if there are none. None may be NaN.
pub fn quantile<T: Copy + Default + PartialOrd>(mut values: Vec<T>, share: f64) -> T {
    let Some(last) = values.len().checked_sub(1) else { return T::default() };
    let order = |a: &T, b: &T| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal);
    *values.select_nth_unstable_by((last as f64 * share).round() as usize, order).1
}
