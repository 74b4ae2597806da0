//! Template matching by cross-correlation, at whichever shift in time matches best.

use std::f64::consts::{FRAC_PI_2, SQRT_2};
use std::sync::OnceLock;

use realfft::num_complex::Complex32;
use sensemble_core::{kernels::dot, packed, stats::quantile};
use serde::{Deserialize, Serialize};

use super::course::block;
use crate::signal::series::highest;
use crate::signal::spectrum::{inverse, transform};

/// The points that are kept of a usual recording's waveform.
const POINTS: usize = 640;
/// The lower edges of the three bands, as shares of half the sampling rate. Slow drift lies below the first.
const EDGES: [f64; 3] = [1.0 / 64.0, 1.0 / 12.0, 1.0 / 3.5];
/// An envelope counts down to this share of its peak power, so that a weak event looks like a strong one.
const DEPTH: f32 = 0.003;

/// Rows of equal length on one time axis.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Template {
    /// The length of the circle that the rows slide around.
    circle: usize,
    width: usize,
    /// A byte is finer than any match.
    #[serde(with = "packed")]
    points: Vec<i8>,
    /// Of each row in turn, at unit energy.
    #[serde(skip)]
    spectra: OnceLock<Vec<Complex32>>,
}

impl Template {
    pub fn of_envelopes(mut bands: [Vec<f32>; 3], length: usize) -> Self {
        for band in &mut bands {
            band.iter_mut().for_each(|power| *power = (1.0 + *power / DEPTH).ln());
            let quiet = quantile(band.clone(), 0.1).unwrap_or(0.0);
            band.iter_mut().for_each(|loudness| *loudness -= quiet);
        }
        Self::new(&bands, length / block(length))
    }

    /// Differences keep the slowest swell from deciding the match.
    pub fn of_waveform(points: Vec<f32>, length: usize) -> Self {
        let changes = points.iter().zip(&points[1..]).map(|(a, b)| b - a).chain([0.0]).collect();
        Self::new(&[changes], length / length.div_ceil(POINTS))
    }

    /// Of rows that are longer than the circle, it keeps the part with the most energy.
    fn new(rows: &[Vec<f32>], usual: usize) -> Self {
        let circle = (usual * 3 / 2).next_power_of_two();
        let width = rows[0].len().min(circle);
        let energy =
            |&from: &usize| rows.iter().map(|row| dot(&row[from..][..width], &row[from..])).sum::<f32>();
        let starts = (0..=rows[0].len() - width).step_by(circle.div_ceil(32));
        let from = starts.max_by(|a, b| energy(a).total_cmp(&energy(b))).unwrap_or(0);
        let mut points = Vec::new();
        for row in rows.iter().map(|row| &row[from..][..width]) {
            let peak = row.iter().fold(f32::MIN_POSITIVE, |peak, value| value.abs().max(peak));
            points.extend(row.iter().map(|value| (value / peak * 127.0 + 0.5f32.copysign(*value)) as i8));
        }
        Self { circle, width, points, spectra: OnceLock::new() }
    }

    pub fn is_sound(&self) -> bool {
        self.circle.is_power_of_two()
            && self.circle <= 4 * POINTS
            && (1..=self.circle).contains(&self.width)
            && self.points.len().is_multiple_of(self.width)
    }

    fn spectra(&self) -> &[Complex32] {
        let spectrum = |row: &[i8]| {
            let mut row: Vec<f32> = row.iter().map(|&point| point.into()).collect();
            let size = dot(&row, &row).sqrt().max(1.0);
            row.iter_mut().for_each(|point| *point /= size);
            row.resize(self.circle, 0.0);
            transform(&mut row)
        };
        self.spectra.get_or_init(|| self.points.chunks(self.width).flat_map(spectrum).collect())
    }

    /// From 0 to 1, by the best correlation at one shift for all the pairs that slide around the same circle.
    pub fn mismatch<'a>(pairs: impl Iterator<Item = (&'a Self, &'a Self)>) -> f32 {
        let mut pairs: Vec<_> = pairs.filter(|(a, b)| a.circle == b.circle).collect();
        pairs.sort_by_key(|pair| pair.0.circle);
        let (mut matched, mut rows) = (0.0, 0);
        for alike in pairs.chunk_by(|a, b| a.0.circle == b.0.circle) {
            let circle = alike[0].0.circle;
            let mut cross = vec![Complex32::ZERO; circle / 2 + 1];
            for (a, b) in alike {
                for (a, b) in a.spectra().chunks(cross.len()).zip(b.spectra().chunks(cross.len())) {
                    cross.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum += a * b.conj());
                    rows += 1;
                }
            }
            matched += highest(&inverse(&mut cross)) / circle as f32;
        }
        (1.0 - matched / rows as f32).max(0.0).sqrt()
    }
}

/// The power in three bands, block by block and over its own peak, and the slow part of the signal, thinned.
pub fn filtered(signal: &[f32], length: usize) -> ([Vec<f32>; 3], Vec<f32>) {
    let (block, thinning) = (block(length), length.div_ceil(POINTS));
    let slow = 1.0 / (1.5 * thinning as f64);
    let mut first = Filters::new([(EDGES[0], true), (EDGES[1], true), (EDGES[2], true), (slow, false)]);
    let mut second = Filters::new([(EDGES[1], false), (EDGES[2], false), (0.95, false), (slow, false)]);
    let (mut bands, mut waveform, mut wait) = (<[Vec<f32>; 3]>::default(), Vec::new(), 0);
    for part in signal.chunks(block) {
        let mut power = [0.0; 4];
        for &sample in part {
            let out = second.step(first.step([f64::from(sample - signal[0]); 4]));
            (0..4).for_each(|lane| power[lane] += out[lane] * out[lane]);
            if wait == 0 {
                waveform.push(out[3] as f32);
                wait = thinning;
            }
            wait -= 1;
        }
        bands.iter_mut().zip(power).for_each(|(band, power)| band.push(power as f32));
    }
    for band in &mut bands {
        let peak = highest(band).max(f32::MIN_POSITIVE);
        band.iter_mut().for_each(|power| *power /= peak);
    }
    (bands, waveform)
}

/// Four Butterworth filters of the second order, side by side.
struct Filters {
    /// The feed-forward coefficients, of which the first is also the last, and the two of the feedback.
    coefficients: [[f64; 4]; 4],
    state: [[f64; 4]; 2],
}

impl Filters {
    /// Each has its corner as a share of half the rate, and whether it passes what is above.
    fn new(corners: [(f64, bool); 4]) -> Self {
        let filters = corners.map(|(corner, high)| {
            let k = (FRAC_PI_2 * corner).tan();
            let (outer, middle) = if high { (1.0, -2.0) } else { (k * k, 2.0 * k * k) };
            [outer, middle, 2.0 * (k * k - 1.0), 1.0 - SQRT_2 * k + k * k]
                .map(|c| c / (1.0 + SQRT_2 * k + k * k))
        });
        Self {
            coefficients: std::array::from_fn(|at| filters.map(|filter| filter[at])),
            state: [[0.0; 4]; 2],
        }
    }

    #[inline(always)]
    fn step(&mut self, input: [f64; 4]) -> [f64; 4] {
        let [outer, middle, first, second] = &self.coefficients;
        let mut output = [0.0; 4];
        for lane in 0..4 {
            // The offset keeps the state from decaying into slow subnormal numbers during digital silence.
            let x = input[lane] + 1e-30;
            output[lane] = outer[lane] * x + self.state[0][lane];
            self.state[0][lane] = middle[lane] * x + self.state[1][lane] - first[lane] * output[lane];
            self.state[1][lane] = outer[lane] * x - second[lane] * output[lane];
        }
        output
    }
}
