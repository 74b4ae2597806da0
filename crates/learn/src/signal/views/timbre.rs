//! The views that come from short-time spectra.
//!
//! Another microphone or mounting multiplies each band by a gain. That changes the spectrum, but leaves texture,
//! tone, rhythm and course nearly as they were.

use sensemble_core::kernels::sum_over;

use crate::signal::series::{deviation, mean, rebinned, smoothed};
use crate::signal::spectrum::overlapping;

const BANDS: usize = 24;
const BROAD_BANDS: usize = 8;
const NARROW_BANDS: usize = 128;
const RHYTHM_BANDS: usize = 40;
const COURSE_POINTS: usize = 12;
/// Keeps the logarithm of digital silence finite. A signal's peak is one.
const FLOOR: f32 = 1e-9;

/// A frame near the root of the length resolves time and frequency equally well.
fn frame(length: usize) -> usize {
    1 << ((1.5 * (length as f64).sqrt()).log2().round() as u32).max(4)
}

/// The edges of at most `count` bands over `bins`: even up to `knee` bins, and widening above, as hearing does.
fn edges(count: usize, bins: usize, knee: f64) -> Vec<usize> {
    let edge =
        |band| (knee * ((bins as f64 / knee).ln_1p() * band as f64 / count as f64).exp_m1()).round() as usize;
    let mut edges: Vec<usize> = (0..=count).map(edge).collect();
    edges.dedup();
    edges
}

fn bands(count: usize, bins: usize) -> Vec<usize> {
    edges(count, bins, bins as f64 / 8.0)
}

fn pooled<'a>(bins: &'a [f32], edges: &'a [usize]) -> impl Iterator<Item = f32> + 'a {
    edges.windows(2).map(|band| mean(&bins[band[0]..band[1]]))
}

fn add(sums: &mut [f32], terms: impl Iterator<Item = f32>) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

fn centred(mut values: Vec<f32>) -> Vec<f32> {
    let centre = mean(&values);
    values.iter_mut().for_each(|value| *value -= centre);
    values
}

/// A signal's power in frequency and time.
pub struct Bands {
    hop: usize,
    total: Vec<f32>,
    /// The power of each broad band, frame by frame.
    broad: Vec<Vec<f32>>,
}

impl Bands {
    pub fn of(signal: &[f32], length: usize) -> Self {
        let hop = frame(length) / 2;
        let edges = bands(BROAD_BANDS, hop);
        let (mut total, mut broad) = (vec![0.0; hop], vec![Vec::new(); edges.len() - 1]);
        overlapping(signal, 2 * hop, |power| {
            add(&mut total, power.iter().copied());
            broad.iter_mut().zip(pooled(power, &edges)).for_each(|(band, power)| band.push(power + FLOOR));
        });
        Self { hop, total, broad }
    }

    pub fn spectrum(&self) -> Vec<f32> {
        centred(pooled(&self.total, &bands(BANDS, self.hop)).map(|power| (power + FLOOR).ln()).collect())
    }

    /// For each band: how far its loudness ranges, how fast it changes, and how much of it comes in peaks.
    pub fn texture(&self) -> Vec<f32> {
        let describe = |band: &Vec<f32>| {
            let usual = mean(band);
            let loudness: Vec<f32> = band.iter().map(|power| (power / usual + 1e-3).ln()).collect();
            let change = sum_over(&loudness, &loudness[1..], |a, b| (a - b).abs()) / band.len() as f32;
            [deviation(&loudness), change, 0.02 - mean(&loudness)].map(|value| (value + 0.01).ln())
        };
        self.broad.iter().flat_map(describe).collect()
    }

    pub fn course(&self, span: [f32; 2]) -> Vec<f32> {
        let describe = |band: &Vec<f32>| {
            let points = rebinned(band, span.map(|at| at / self.hop as f32 + 0.5), COURSE_POINTS);
            let floor = 0.01 * mean(&points).max(FLOOR);
            centred(points.iter().map(|power| (power.max(0.0) + floor).ln()).collect())
        };
        self.broad.iter().flat_map(describe).collect()
    }
}

/// Resonance and tone, from frames four times as long.
pub fn narrow(signal: &[f32], length: usize) -> (Vec<f32>, Vec<f32>) {
    const AVERAGED_FRAMES: usize = 5;
    let bins = (2 * frame(length)).min(1 << (length / 4).ilog2()).max(8);
    // A frame's ripple is what stands out of its own outline. Noise ripples too, but anew in each frame.
    let (mut total, mut ripples) = (vec![0.0; bins], Vec::<Vec<f32>>::new());
    let mut sums = [(); 3].map(|()| vec![0.0; bins]);
    let frames = overlapping(signal, 2 * bins, |power| {
        add(&mut total, power.iter().copied());
        ripples.push(ripple(power.iter().copied(), 4));
        let (now, mut sustained) = (&ripples[ripples.len() - 1], vec![0.0; bins]);
        ripples.iter().for_each(|ripple| add(&mut sustained, ripple.iter().copied()));
        add(&mut sums[0], now.iter().map(|bin| bin * bin));
        if let [.., apart, _, _] = &ripples[..] {
            add(&mut sums[1], now.iter().zip(apart).map(|(a, b)| a * b));
        }
        add(&mut sums[2], sustained.iter().map(|bin| (bin / AVERAGED_FRAMES as f32).powi(2)));
        if ripples.len() == AVERAGED_FRAMES {
            ripples.remove(0);
        }
    });
    let broad = bands(BROAD_BANDS, bins);
    let tone = sums.iter().flat_map(|sums| pooled(sums, &broad)).map(|sum| (sum / frames as f32).max(-0.4));
    (ripple(pooled(&total, &bands(NARROW_BANDS, bins)), 7), tone.map(|mean| (mean + 0.5).ln()).collect())
}

/// The logarithms of powers, less their running mean.
fn ripple(power: impl Iterator<Item = f32>, reach: usize) -> Vec<f32> {
    let loudness: Vec<f32> = power.map(|power| (power + FLOOR).ln()).collect();
    loudness.iter().zip(smoothed(&loudness, reach)).map(|(loudness, outline)| loudness - outline).collect()
}

/// The spectrum of the envelope, which shows knocks, steps and syllables.
pub fn rhythm(signal: &[f32], length: usize) -> Vec<f32> {
    let block = (frame(length) / 32).max(1);
    let changes = |part: &[f32]| sum_over(part, &part[1..], |a, b| (a - b).abs());
    let mut envelope: Vec<f32> = signal.windows(block + 1).step_by(block).map(changes).collect();
    let usual = mean(&envelope).max(FLOOR);
    envelope.iter_mut().for_each(|value| *value /= usual);
    let bins = 1 << (length / block / 6).max(4).ilog2();
    let mut total = vec![0.0; bins];
    let frames = overlapping(&envelope, 2 * bins, |power| add(&mut total, power.iter().copied()));
    pooled(&total, &edges(RHYTHM_BANDS, bins, 1.0)).map(|power| (power / frames as f32 + 1e-6).ln()).collect()
}
