//! Windowed-sinc resampling of a channel to its usual rate, with gaps interpolated.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::recording::Trace;

/// Fewer samples than this are no signal.
const MIN_SAMPLES: usize = 4;
/// Rates that differ by less are taken as equal, since a rate read from rounded stamps is not exact.
const SAME_RATE: f64 = 0.01;
/// A trace that is slower or faster than this many times the channel's usual rate is of some other kind of sensor.
const MAX_RATE_RATIO: f64 = 64.0;
/// A larger sample is taken as missing, since sums of it would overflow.
const MAX_SAMPLE: f64 = 1e300;
/// The zero crossings on each side of the resampling kernel.
const LOBES: f64 = 8.0;

/// A channel's usual rate and length. Every window and band follows from the two, so that a second of sound
/// and a minute of strain are treated alike.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    /// Samples a second.
    pub rate: f64,
    /// The samples in a usual recording. Buffers are made by it, so a saved one is held to the same limits.
    #[serde(deserialize_with = "saved_length")]
    pub length: usize,
}

/// One channel's part in an event, at its usual rate and without gaps.
#[derive(Clone, Debug)]
pub struct Clip {
    /// How it is looked at.
    pub sampling: Sampling,
    /// Seconds from the start of the recording.
    pub start: f64,
    /// All finite, and not all equal.
    pub samples: Vec<f64>,
}

fn within_limits(length: usize) -> usize {
    length.clamp(16, 1 << 24)
}

fn saved_length<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    usize::deserialize(deserializer).map(within_limits)
}

impl Sampling {
    /// For recordings of about `seconds` at `rate`.
    pub fn new(rate: f64, seconds: f64) -> Self {
        Self { rate, length: within_limits((rate * seconds).round() as usize) }
    }

    /// Joins the traces of a channel and bridges their gaps. There is no clip if the sensor never moved.
    pub fn clip(self, traces: &[&Trace]) -> Option<Clip> {
        let longest = traces.iter().max_by_key(|trace| trace.samples.len())?;
        let ratio = longest.rate / self.rate;
        if !(1.0 / MAX_RATE_RATIO..=MAX_RATE_RATIO).contains(&ratio) {
            return None;
        }
        let (mut start, mut samples) = pasted(traces, longest);
        let first = samples.iter().position(|sample| sample.is_finite())?;
        samples.truncate(samples.iter().rposition(|sample| sample.is_finite())? + 1);
        samples.drain(..first);
        start += first as f64 / longest.rate;
        bridge(&mut samples);
        if (ratio - 1.0).abs() > SAME_RATE && samples.iter().any(|&sample| sample != samples[0]) {
            samples = resampled(&samples, ratio);
        }
        let moves = samples.len() >= MIN_SAMPLES && samples.iter().any(|&sample| sample != samples[0]);
        moves.then_some(Clip { sampling: self, start, samples })
    }
}

/// The traces on one axis, with NaN between them. One with a stray clock is left out.
fn pasted(traces: &[&Trace], longest: &Trace) -> (f64, Vec<f64>) {
    let reach = 2.0 * traces.iter().map(|trace| trace.samples.len()).sum::<usize>() as f64 / longest.rate;
    let belongs = |trace: &&&Trace| {
        (trace.rate / longest.rate - 1.0).abs() <= SAME_RATE && (trace.start - longest.start).abs() <= reach
    };
    let start = traces.iter().filter(belongs).map(|trace| trace.start).fold(longest.start, f64::min);
    let mut samples = Vec::new();
    for trace in traces.iter().filter(belongs) {
        let from = ((trace.start - start) * longest.rate).round() as usize;
        samples.resize(samples.len().max(from + trace.samples.len()), f64::NAN);
        for (to, &sample) in samples[from..].iter_mut().zip(&trace.samples) {
            *to = if sample.abs() < MAX_SAMPLE { sample } else { f64::NAN };
        }
    }
    (start, samples)
}

/// Draws straight lines across what is missing, between ends that are not.
fn bridge(samples: &mut [f64]) {
    let mut known = 0;
    for at in 1..samples.len() {
        if samples[at].is_finite() {
            for between in known + 1..at {
                let share = (between - known) as f64 / (at - known) as f64;
                samples[between] = samples[known] * (1.0 - share) + samples[at] * share;
            }
            known = at;
        }
    }
}

/// One sample for every `step` of `samples`, through a windowed sinc that stops what would alias.
fn resampled(samples: &[f64], step: f64) -> Vec<f64> {
    const FINENESS: f64 = 512.0;
    let tap = |at: usize| {
        let x = (at as f64 / FINENESS * PI).max(f64::MIN_POSITIVE);
        x.sin() / x * (0.5 + 0.5 * (x / LOBES).cos())
    };
    let kernel: Vec<f64> = (0..=(LOBES * FINENESS) as usize + 1).map(tap).collect();
    let width = step.max(1.0);
    let sample = |index: usize| {
        let centre = index as f64 * step;
        let (from, to) = ((centre - LOBES * width).ceil() as usize, (centre + LOBES * width) as usize);
        let (mut sum, mut weights) = (0.0, 0.0);
        for (at, sample) in samples.iter().enumerate().take(to + 1).skip(from) {
            let weight = kernel[((at as f64 - centre).abs() * (FINENESS / width) + 0.5) as usize];
            (sum, weights) = (sum + weight * sample, weights + weight);
        }
        sum / weights
    };
    (0..=((samples.len() - 1) as f64 / step) as usize).map(sample).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_bridged_and_a_still_sensor_gives_nothing() {
        let first = Trace::new("a", 10.0, vec![f64::NAN, 0.0, f64::INFINITY, 2.0]);
        let [second, stray] =
            [0.6, 1e9].map(|start| Trace { start, ..Trace::new("a", 10.0, vec![5.0, 5.0]) });
        let clip = Sampling::new(10.0, 1.0).clip(&[&first, &second, &stray]).unwrap();
        assert_eq!(clip.start, 0.1);
        assert!(clip.samples.iter().zip([0., 1., 2., 3., 4., 5., 5.]).all(|(a, b)| (a - b).abs() < 1e-12));
        assert!(Sampling::new(7.0, 1.0).clip(&[&Trace::new("a", 10.0, vec![0.1; 99])]).is_none());
    }

    #[test]
    fn resampling_keeps_what_fits_and_stops_what_does_not() {
        let tone = |hertz: f64, time: f64| (2.0 * PI * hertz * time).sin();
        for (rate, high) in [(441.0, 1.0), (40.0, 0.0)] {
            let sample = |at: u32| tone(5.0, f64::from(at) / rate) + high * tone(130.0, f64::from(at) / rate);
            let trace = Trace::new("a", rate, (0..4 * rate as u32).map(sample).collect());
            let clip = Sampling::new(100.0, 4.0).clip(&[&trace]).unwrap();
            assert!((50..350).all(|at| (clip.samples[at] - tone(5.0, at as f64 / 100.0)).abs() < 0.01));
        }
    }
}
