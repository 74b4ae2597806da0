//! Robust online scaling: from a quantity's own unit to the `f32`s near one that members work in.

use sensemble_core::stats::{RunningVariance, median, quantile};
use serde::{Deserialize, Serialize};

/// The origin is the median of this many first readings, and the unit the median of this many departures
/// from it, so a wild first reading sets neither.
const FIRST_READINGS: usize = 5;
const FIRST_DEPARTURES: usize = 3;
/// The middle one of three departures, and the lesser of the middle two of four.
const LOW_MEDIAN: f64 = 0.4;
/// A reading is held to this many deviations from the mean. The limit moves out fourfold for each further
/// reading beyond it, so one wild value is clipped and a real jump is accepted within a few steps.
const CLIP_DEVIATIONS: f32 = 10.0;
/// In units. Squares and their sums stay far inside `f32`.
const MAX_SCALED: f64 = 1e9;
const MEMORY: f32 = 4000.0;

/// The origin and unit never change once found, so nothing that was learned has to be converted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scaler {
    origin: Option<f64>,
    unit: Option<f64>,
    first: Vec<f64>,
    spread: RunningVariance,
    /// Consecutive readings beyond the clipping limit.
    clipped: u8,
}

impl Scaler {
    /// Where `reading` lies, unless it is missing or the scaler cannot tell yet.
    pub fn scale(&self, reading: f64) -> Option<f32> {
        let scaled = self.unclipped(reading)?;
        let (mean, clip_distance) = (self.mean(), self.clip_distance());
        Some(if (scaled - mean).abs() > clip_distance {
            mean + clip_distance.copysign(scaled - mean)
        } else {
            scaled
        })
    }

    fn unclipped(&self, reading: f64) -> Option<f32> {
        let departure = reading - self.origin?;
        match self.unit {
            Some(unit) if reading.is_finite() => {
                Some((departure / unit).clamp(-MAX_SCALED, MAX_SCALED) as f32)
            }
            _ => (departure == 0.0).then_some(0.0),
        }
    }

    fn clip_distance(&self) -> f32 {
        CLIP_DEVIATIONS * (self.spread.variance.sqrt() + 1.0) * (1u64 << (2 * self.clipped)) as f32
    }

    /// Takes in `reading`, which [`Self::scale`] put at `scaled`.
    pub fn add(&mut self, reading: f64, scaled: Option<f32>) {
        if let Some(scaled) = scaled {
            let is_clipped = self.unclipped(reading) != Some(scaled);
            self.clipped = if is_clipped { (self.clipped + 1).min(16) } else { 0 };
            self.spread.add(scaled, MEMORY);
        } else if reading.is_finite() {
            self.first.push(reading);
            if self.origin.is_none() && self.first.len() == FIRST_READINGS {
                let origin = median(self.first.iter().copied()).unwrap_or(reading);
                self.first.retain(|&reading| reading != origin);
                self.origin = Some(origin);
            }
            if let Some(origin) = self.origin.filter(|_| self.first.len() >= FIRST_DEPARTURES) {
                let departures =
                    std::mem::take(&mut self.first).into_iter().map(|reading| (reading - origin).abs());
                self.unit =
                    quantile(departures, LOW_MEDIAN).map(|unit| unit.min(f64::MAX / MAX_SCALED / 1e3));
            }
        }
    }

    pub fn mean(&self) -> f32 {
        self.spread.centre.mean
    }

    pub fn variance(&self) -> f32 {
        self.spread.variance
    }

    /// The size of one scaled unit in the quantity's own unit, once it has been seen to vary.
    pub fn unit(&self) -> Option<f64> {
        self.unit
    }

    /// Where a reading of zero would lie.
    pub fn zero(&self) -> f64 {
        self.origin.zip(self.unit).map_or(0.0, |(origin, unit)| (-origin / unit).clamp(-1e15, 1e15))
    }

    /// The reading that lies at `scaled`.
    pub fn unscale(&self, scaled: f32) -> f64 {
        self.origin.unwrap_or(f64::NAN) + f64::from(scaled) * self.unit.unwrap_or(0.0)
    }
}
