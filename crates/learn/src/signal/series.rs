//! Small statistics of lists of numbers.

use sensemble_core::{kernels::sum_over, stats::median};

pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_over(a, b, |a, b| (a - b) * (a - b))
}

/// Zero if there are no values.
pub fn mean(values: &[f32]) -> f32 {
    sum_over(values, values, |value, _| value) / values.len().max(1) as f32
}

pub fn deviation(values: &[f32]) -> f32 {
    let centre = mean(values);
    (sum_over(values, values, |value, _| (value - centre).powi(2)) / values.len().max(1) as f32).sqrt()
}

pub fn highest(values: &[f32]) -> f32 {
    values.iter().copied().fold(f32::NEG_INFINITY, f32::max)
}

/// Where a signal rests: the median of a hundred or so of its samples, leaving out those that are missing.
pub fn baseline(samples: &[f64]) -> f64 {
    let some = samples.iter().step_by((samples.len() / 128) | 1).copied();
    median(some.filter(|sample| sample.is_finite())).unwrap_or(0.0)
}

/// The greatest distance of a sample from `baseline`, leaving out those that are missing.
#[inline]
pub fn peak(samples: &[f64], baseline: f64) -> f64 {
    // Unlike `f64::max`, this comparison is one vector instruction.
    let higher = |peak: f64, distance: f64| if distance > peak { distance } else { peak };
    let (whole, others) = samples.as_chunks::<4>();
    let mut lanes = [0.0; 4];
    for four in whole {
        (0..4).for_each(|lane| lanes[lane] = higher(lanes[lane], (four[lane] - baseline).abs()));
    }
    let peak = higher(higher(lanes[0], lanes[1]), higher(lanes[2], lanes[3]));
    others.iter().fold(peak, |peak, sample| higher(peak, (sample - baseline).abs()))
}

/// The samples' distances from `baseline`, over `peak`. One that is missing is at rest.
pub fn scaled(samples: &[f64], baseline: f64, peak: f64) -> Vec<f32> {
    let gain = 1.0 / peak.max(f64::MIN_POSITIVE);
    let scale = |sample: &f64| ((sample - baseline) * gain) as f32;
    samples.iter().map(scale).map(|sample| if sample.is_nan() { 0.0 } else { sample }).collect()
}

/// The mean of the values within `reach` of each, with the ends repeated outwards.
pub fn smoothed(values: &[f32], reach: usize) -> Vec<f32> {
    let (Some(&first), Some(&last)) = (values.first(), values.last()) else { return Vec::new() };
    let padded = [&vec![first; reach][..], values, &vec![last; reach]].concat();
    let mut sums = vec![0.0; values.len()];
    for shift in 0..=2 * reach {
        sums.iter_mut().zip(&padded[shift..]).for_each(|(sum, value)| *sum += value);
    }
    sums.iter_mut().for_each(|sum| *sum /= (2 * reach + 1) as f32);
    sums
}

/// The means of `count` equal parts of a span of `values`, which is zero outside them.
pub fn rebinned(values: &[f32], [from, to]: [f32; 2], count: usize) -> Vec<f32> {
    let width = (to - from) / count as f32;
    let part = |part: usize| {
        let [low, high] =
            [part, part + 1].map(|edge| (from + edge as f32 * width).clamp(0.0, values.len() as f32));
        let (first, last) = ((low as usize).min(values.len()), (high as usize).min(values.len()));
        let lead =
            |edge: f32, index: usize| values.get(index).map_or(0.0, |value| value * (edge - index as f32));
        (mean(&values[first..last]) * (last - first) as f32 + lead(high, last) - lead(low, first)) / width
    };
    (0..count).map(part).collect()
}
