//! Min-max downsampling: the few steps that make a long series look the same.

/// How a step shows on a chart.
#[derive(Clone, Copy)]
pub(crate) enum Mark {
    Reading(f64),
    Flagged(f64),
    /// No reading, but perhaps an estimate.
    Gap(f64),
}

impl Mark {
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
/// Flagged readings compete only with each other, so that a small fault stays in sight. A gap shows
/// only where it fills a whole bucket, or else scattered gaps would shred the line.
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
        let (mut readings, mut flagged, mut gaps) = (Range::EMPTY, Range::EMPTY, Range::EMPTY);
        while at == first || at < len && time(at) < end {
            match mark(at) {
                Mark::Reading(value) => readings.take(at, value),
                Mark::Flagged(value) => flagged.take(at, value),
                Mark::Gap(value) => gaps.take(at, value),
            }
            at += 1;
        }
        let before = kept.len();
        readings.keep(&mut kept);
        flagged.keep(&mut kept);
        if kept.len() == before {
            gaps.keep(&mut kept);
        }
        if kept.len() == before {
            kept.push(first);
        }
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

    fn take(&mut self, at: usize, value: f64) {
        self.low = std::hint::select_unpredictable(value < self.low.0, (value, at), self.low);
        self.high = std::hint::select_unpredictable(value > self.high.0, (value, at), self.high);
    }

    fn keep(&self, kept: &mut Vec<usize>) {
        if self.low.0 <= self.high.0 {
            kept.push(self.low.1);
        }
        if self.low.0 < self.high.0 {
            kept.push(self.high.1);
        }
    }
}
