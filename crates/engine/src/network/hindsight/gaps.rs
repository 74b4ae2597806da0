//! The standard error of linear interpolation across a gap, and the bounds that it puts on a fill.

use sensemble_core::kernels;

use super::track::Track;
use crate::network::estimate::{Series, Variogram, gaps};

/// How many standard errors a revised estimate may be from the first one.
const LEEWAY: f32 = 4.0;

/// Lines are tried across twice these many steps.
const HALVES: [usize; 4] = [1, 3, 8, 24];

/// How far a series strays from a straight line across a gap.
pub struct LineError {
    /// The standard error in the middle, for each of [`HALVES`].
    middles: [f32; HALVES.len()],
    pub variogram: Variogram,
}

impl LineError {
    /// Measures it on the series itself: for a smooth or cycling one, a variogram gives it only very roughly.
    pub fn of(values: &[f32]) -> Self {
        let (variogram, mut most) = (Variogram::of(values), 0.0f32);
        let middles = HALVES.map(|half| {
            let changes = kernels::zip(values, values.get(half..).unwrap_or_default(), |a, b| b - a);
            let (bend, count) = kernels::mean_change(&changes, half, f32::MAX);
            let measured = 0.5 * bend * std::f32::consts::FRAC_PI_2.sqrt();
            most = most.max(if count >= 12 { measured } else { 0.5 * variogram.held(2 * half).sqrt() });
            most.max(1e-5)
        });
        Self { middles, variogram }
    }

    /// The standard error of a straight line across each of the track's gaps; zero at a trusted reading.
    pub fn sigmas(&self, track: &Track) -> Vec<f32> {
        let mut sigmas = vec![0.0; track.trusted.len()];
        for gap in gaps(&track.trusted) {
            let (span, open) = (gap.len() + 1, (gap.start == 0, gap.end == sigmas.len()));
            let most = (0.75 * self.variogram.held(span)).sqrt();
            let (half, middle) = (0.5 * span as f32, self.middle(0.5 * span as f32, most));
            for (since, error) in (1..).zip(&mut sigmas[gap]) {
                *error = match open {
                    (true, _) => self.variogram.held(span - since).sqrt(),
                    (_, true) => self.variogram.held(since).sqrt(),
                    _ => {
                        // A random walk is as uncertain as in the middle of a gap that is shorter by this share.
                        // A smooth series leaves the line along a parabola.
                        let share = since as f32 * (span - since) as f32 / (half * half);
                        self.middle(share * half, most).max(share * middle)
                    }
                };
            }
        }
        sigmas
    }

    /// Beyond what was measured, it grows as a random walk's does, up to `most`.
    fn middle(&self, half: f32, most: f32) -> f32 {
        let below = HALVES[1..].iter().filter(|&&tried| tried as f32 <= half).count();
        let (from, error) = (HALVES[below] as f32, self.middles[below]);
        match HALVES.get(below + 1) {
            Some(&to) => error + (self.middles[below + 1] - error) * (half - from) / (to as f32 - from),
            None => (error * (half / from).sqrt()).min(most).max(error),
        }
    }
}

/// How far each estimate in a channel's gaps may be revised: estimates that rest on each other could run away.
pub struct Bounds(Vec<(u32, [f32; 2])>);

impl Bounds {
    pub fn around(first: &Series, track: &Track, sigmas: &[f32]) -> Self {
        let bounds = |row: usize| {
            let (score, leeway) = (first.at(0)[row], LEEWAY * sigmas[row]);
            (row as u32, [score - leeway, score + leeway])
        };
        Self(gaps(&track.trusted).flatten().map(bounds).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The trusted scores, with `estimates` in the gaps.
    pub fn complete(&self, track: &Track, estimates: &[f32]) -> Series {
        let mut scores = track.trusted.clone();
        for &(row, [low, high]) in &self.0 {
            scores[row as usize] = estimates[row as usize].max(low).min(high);
        }
        Series::bridging(&scores)
    }
}
