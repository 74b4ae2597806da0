//! Min-max downsampling: the few steps that make a long series look the same.

/// The most steps that a bucket keeps.
pub(crate) const PER_BUCKET: usize = 7;

/// How a step shows on a chart.
#[derive(Clone, Copy)]
pub(crate) enum Mark {
    Reading(f64),
    Flagged(f64),
    /// No reading, but perhaps an estimate.
    Gap(f64),
}

impl Mark {
    #[inline]
    pub(crate) fn of(reading: f64, flagged: bool, estimate: f64) -> Self {
        match (reading.is_finite(), flagged) {
            (true, false) => Self::Reading(reading),
            (true, true) => Self::Flagged(reading),
            (false, _) => Self::Gap(estimate),
        }
    }
}

/// The positions, in order, of the lowest and highest steps in each bucket of `width` in time.
///
/// Flagged readings compete only with each other, and so do gaps, so that a small fault or fill stays in sight.
pub(crate) fn extremes(
    len: usize,
    width: i64,
    time: impl Fn(usize) -> i64,
    mark: impl Fn(usize) -> Mark,
) -> Vec<usize> {
    let mut kept = Vec::new();
    let mut at = 0;
    while at < len {
        let (first, end) = (at, (time(at).div_euclid(width) + 1).saturating_mul(width));
        let (mut readings, mut flagged, mut fills) = (Range::EMPTY, Range::EMPTY, Range::EMPTY);
        let mut unfilled = None;
        while at == first || at < len && time(at) < end {
            match mark(at) {
                Mark::Reading(value) => readings.take(at, value),
                Mark::Flagged(value) => flagged.take(at, value),
                Mark::Gap(value) if value.is_finite() => fills.take(at, value),
                Mark::Gap(_) => unfilled = unfilled.or(Some(at)),
            }
            at += 1;
        }
        let before = kept.len();
        readings.keep(&mut kept);
        flagged.keep(&mut kept);
        fills.keep(&mut kept);
        kept.extend(unfilled);
        kept[before..].sort_unstable();
    }
    kept
}

/// The lowest and highest value seen, each with its position.
struct Range {
    low: (f64, usize),
    high: (f64, usize),
}

impl Range {
    const EMPTY: Self = Self { low: (f64::INFINITY, 0), high: (f64::NEG_INFINITY, 0) };

    #[inline]
    fn take(&mut self, at: usize, value: f64) {
        self.low = std::hint::select_unpredictable(value < self.low.0, (value, at), self.low);
        self.high = std::hint::select_unpredictable(value > self.high.0, (value, at), self.high);
    }

    #[inline]
    fn keep(&self, kept: &mut Vec<usize>) {
        if self.low.0 <= self.high.0 {
            kept.push(self.low.1);
        }
        if self.low.0 < self.high.0 {
            kept.push(self.high.1);
        }
    }
}
