//! A signal's energy envelope: when it is active, and the views that follow from that.

use sensemble_core::{kernels::dot, stats::quantile};

use crate::signal::series::{highest, mean, rebinned, smoothed, squared_distance};

/// The blocks that a usual recording is cut into.
const BLOCKS: usize = 256;
/// The quietest fifth of a recording is taken for its background.
pub const QUIET: f64 = 0.2;
/// The points of a stretched signal.
const POINTS: usize = 32;

/// The samples in a block, when a usual recording has `length`.
pub fn block(length: usize) -> usize {
    length.div_ceil(BLOCKS + BLOCKS / 8)
}

/// A signal's power, block by block.
pub struct Activity {
    block: usize,
    power: Vec<f32>,
    /// What is left of it above the background.
    excess: Vec<f32>,
    /// The blocks by which 5%, 25%, 75% and 95% of that have come.
    marks: [f32; 4],
}

impl Activity {
    pub fn of(signal: &[f32], length: usize) -> Self {
        let block = block(length);
        let power: Vec<f32> = signal.chunks(block).map(|part| dot(part, part) / block as f32).collect();
        let excess = excess(&power);
        Self { block, marks: [0.05, 0.25, 0.75, 0.95].map(|share| reached(&excess, share)), power, excess }
    }

    /// The logarithm of the amplitude where the energy is, which silence before and after does not change.
    pub fn level(&self) -> f32 {
        0.5 * (dot(&self.power, &self.power) / mean(&self.power) / self.power.len() as f32).ln()
    }

    pub fn background(&self) -> f32 {
        0.5 * quantile(self.power.clone(), QUIET).unwrap_or(0.0).max(1e-12).ln()
    }

    /// Slow swell can hide a sharp event, and hiss a slow one, so the signal and its changes both count.
    pub fn rise(&self, signal: &[f32]) -> f32 {
        let changes: Vec<f32> =
            signal.chunks(self.block.max(2)).map(|part| squared_distance(part, &part[1..])).collect();
        let rise = |power: &[f32]| {
            let steady = smoothed(power, 8);
            (highest(&steady) / quantile(steady, QUIET).unwrap_or(0.0).max(1e-12)).sqrt()
        };
        rise(&self.power).max(rise(&changes))
    }

    pub fn duration(&self) -> Vec<f32> {
        let [first, early, late, last] = self.marks;
        let even = (mean(&self.excess) * self.excess.len() as f32).powi(2) / dot(&self.excess, &self.excess);
        [last - first, late - early, even].map(|blocks| (blocks + 0.5).ln()).into()
    }

    /// The samples that the event spans, with a margin.
    pub fn span(&self) -> [f32; 2] {
        let [first, .., last] = self.marks;
        let margin = 0.15 * (last - first).max(1.0);
        [first - margin, last + margin].map(|blocks| blocks * self.block as f32)
    }

    /// Oscillations average away here, and are not scaled back up to be compared as noise.
    pub fn shape(&self, signal: &[f32]) -> Vec<f32> {
        let shape = rebinned(signal, self.span(), POINTS);
        let power = rebinned(&self.power, self.span().map(|at| at / self.block as f32), 1)[0];
        let size = (dot(&shape, &shape) / POINTS as f32 + 0.1 * power.max(1e-12)).sqrt();
        shape.iter().map(|point| point / size).collect()
    }

    /// The sample by which a tenth of the energy in these envelopes has come.
    pub fn arrival(&self, envelopes: &[Vec<f32>]) -> f32 {
        let sum: Vec<f32> =
            (0..envelopes[0].len()).map(|at| envelopes.iter().map(|band| band[at]).sum()).collect();
        reached(&excess(&sum), 0.1) * self.block as f32
    }
}

/// A steady signal has nothing above its background, and then the trace of it that is kept makes it all count.
fn excess(power: &[f32]) -> Vec<f32> {
    let background = 2.0 * quantile(power.to_vec(), QUIET).unwrap_or(0.0);
    power.iter().map(|power| (power - background).max(0.0) + 1e-4 * power + 1e-15).collect()
}

/// Where the running sum of `values` reaches a share of their total.
fn reached(values: &[f32], share: f32) -> f32 {
    let mut left = share * mean(values) * values.len() as f32;
    for (at, &value) in values.iter().enumerate() {
        if left <= value {
            return at as f32 + left / value;
        }
        left -= value;
    }
    values.len() as f32
}
