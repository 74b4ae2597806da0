//! Quantiles from a small, evenly spread sample: sorting whole windows would cost more than all the rest.

use alloc::vec::Vec;

use super::rank;

/// At most `most` positions out of `length`, evenly spread but off any fixed stride, so as to miss no cycle.
#[inline]
pub fn positions(length: usize, most: usize) -> impl Iterator<Item = usize> {
    let count = length.min(most);
    let stride = length as f64 / count as f64;
    (0..count).map(move |k| {
        let jitter = f64::from((k as u32).wrapping_mul(0x9E37_79B9)) / 4_294_967_296.0;
        (k as f64 * stride + jitter * (stride - 1.0)) as usize
    })
}

/// Some of a series' finite values, in order of size.
pub struct Sample(Vec<f64>);

impl Sample {
    /// About `most` of `values`.
    pub fn of<T: Copy + Into<f64>>(values: &[T], most: usize) -> Self {
        let some = Self::new(positions(values.len(), most).map(|at| values[at].into()));
        if 2 * some.len() >= values.len().min(most) {
            return some;
        }
        let present: Vec<f64> = values.iter().map(|&v| v.into()).filter(|v| v.is_finite()).collect();
        Self::new(positions(present.len(), most).map(|at| present[at]))
    }

    /// All of `values`.
    pub fn new(values: impl Iterator<Item = f64>) -> Self {
        // Integers in the same order sort several times faster than floats.
        let flip = |bits: i64| bits ^ ((bits >> 63) as u64 >> 1) as i64;
        let mut keys = Vec::with_capacity(values.size_hint().1.unwrap_or(0));
        keys.extend(values.filter(|v| v.is_finite()).map(|v| flip(v.to_bits() as i64)));
        keys.sort_unstable();
        Self(keys.into_iter().map(|key| f64::from_bits(flip(key) as u64)).collect())
    }

    /// How many values it holds.
    #[expect(clippy::len_without_is_empty, reason = "an empty sample answers NaN")]
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// From least to greatest.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.0
    }

    /// NaN for an empty sample.
    #[inline]
    pub fn quantile(&self, share: f64) -> f64 {
        rank(self.len(), share).map_or(f64::NAN, |at| self.0[at])
    }

    /// NaN for an empty sample.
    #[inline]
    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// A standard deviation from the quartiles, which a quarter of wild values cannot spoil.
    pub fn deviation(&self) -> f64 {
        (self.quantile(0.75) - self.quantile(0.25)) / 1.349
    }

    /// Drops the values outside `low..=high`.
    pub fn trim(&mut self, low: f64, high: f64) {
        self.0.retain(|v| (low..=high).contains(v));
    }
}
