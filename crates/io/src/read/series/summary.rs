//! A column's count, range and mean.

/// Count, range and mean. With no readings the last three are NaN.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// Readings that were not missing.
    pub count: u64,
    /// The least.
    pub min: f64,
    /// The arithmetic mean.
    pub mean: f64,
    /// The greatest.
    pub max: f64,
}

impl Default for Summary {
    fn default() -> Self {
        Self { count: 0, min: f64::NAN, mean: f64::NAN, max: f64::NAN }
    }
}

impl Summary {
    pub(crate) fn of(values: &[f64]) -> Self {
        // Four independent sums, so that the loop becomes vector instructions.
        const LANES: usize = 4;
        let (mut count, mut sum) = ([0.0; LANES], [0.0; LANES]);
        let (mut min, mut max) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
        let mut add = |values: &[f64; LANES]| {
            for (lane, &value) in values.iter().enumerate() {
                count[lane] += if value.is_nan() { 0.0 } else { 1.0 };
                sum[lane] += if value.is_nan() { 0.0 } else { value };
                min[lane] = if value < min[lane] { value } else { min[lane] };
                max[lane] = if value > max[lane] { value } else { max[lane] };
            }
        };
        let (whole, rest) = values.as_chunks();
        whole.iter().for_each(&mut add);
        add(&std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f64::NAN)));
        let (count, sum): (f64, f64) = (count.iter().sum(), sum.iter().sum());
        let (min, max) = (min.into_iter().fold(f64::NAN, f64::min), max.into_iter().fold(f64::NAN, f64::max));
        if count == 0.0 { Self::default() } else { Self { count: count as u64, min, mean: sum / count, max } }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        if self.count == 0 {
            *self = other;
        } else if other.count > 0 {
            self.count += other.count;
            self.mean += (other.mean - self.mean) * (other.count as f64 / self.count as f64);
            self.min = self.min.min(other.min);
            self.max = self.max.max(other.max);
        }
    }
}
