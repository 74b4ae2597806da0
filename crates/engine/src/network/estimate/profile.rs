//! Robust standardisation with a variance-stabilising square root, which puts all channels on one scale.

use fearless_simd::{Level, dispatch};
use sensemble_core::{
    Channel, Circle, kernels,
    stats::{self, Sample},
};
use serde::{Deserialize, Serialize};

use super::{Estimate, Shape, bounds, shape};
use crate::network::CheckedChannel;

/// Maps readings to *scores*: centred, of unit spread, and with a long upper tail pulled in.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Profile {
    pub shape: Shape,
    /// How it writes directions, if it is one.
    pub circle: Circle,
    centre: f64,
    spread: f64,
    /// Zero for a symmetric channel; the larger, the closer the map is to a square root.
    pub bend: f32,
    /// The smallest and largest ordinary readings.
    pub range: [f64; 2],
    /// What no estimate may pass: what the channel can be, or a value at which the sensor rests or clips.
    limits: [f64; 2],
    /// The former alone.
    possible: [f64; 2],
    /// If it spends much of its time at the bottom of its range, the highest score that counts as such.
    pub rest: Option<f32>,
    /// Whether it takes only a few values.
    pub is_discrete: bool,
    /// The smallest difference between two readings, as a score.
    pub resolution: f32,
    /// The variance of the scores.
    pub variance: f32,
    /// The error variance that an estimate must beat: that of the plain mean, less what luck could gain.
    skill: f32,
}

/// Nothing is fitted to fewer readings than this.
pub const FEWEST_READINGS: usize = 8;
/// Readings further than this many deviations from the median do not shape the profile.
const FENCE: f64 = 8.0;
/// A channel with this share of its readings at its lowest value is intermittent.
const AT_REST: f64 = 0.6;
/// A reading within this share of its range from the bottom is at rest, as a radiometer is with its night offset.
const NEAR_REST: f64 = 0.015;
/// A discrete channel has no more values than this.
const MOST_DISCRETE: usize = 3;
/// Where the square root gives way to a straight line, so that any reading has a score.
const KNEE: f32 = 0.25;
/// Scores stop here, far beyond any sound reading and well before their squares overflow.
const LARGEST: f32 = 1e4;

impl Profile {
    pub const UNKNOWN: Self = Self {
        shape: Shape::Unknown,
        circle: Circle::DEGREES,
        centre: 0.0,
        spread: 1.0,
        bend: 0.0,
        range: [0.0; 2],
        limits: [f64::MIN, f64::MAX],
        possible: [f64::MIN, f64::MAX],
        rest: None,
        is_discrete: false,
        resolution: 0.0,
        variance: 1.0,
        skill: 0.0,
    };

    /// The profile of `readings`, of which up to a quarter may be wild. NaN is missing.
    pub fn of(readings: &[f64], channel: &Channel) -> Self {
        let mut profile = Self::of_readings(readings);
        profile.shape = Shape::of_kind(&channel.kind).unwrap_or(profile.shape);
        profile.circle = channel.circle;
        profile.possible = [f64::MIN, f64::MAX].map(|limit| channel.limits.clamp(limit));
        let [floor, ceiling] = profile.limits;
        let floor = if bounds::is_never_negative(profile.range, channel) { floor.max(0.0) } else { floor };
        profile.limits = [floor, ceiling].map(|limit| channel.limits.clamp(limit));
        profile
    }

    fn of_readings(readings: &[f64]) -> Self {
        let mut sample = Sample::of(readings, 256);
        if sample.len() < FEWEST_READINGS {
            return Self::UNKNOWN;
        }
        let (centre, fence) = (sample.median(), FENCE * sample.deviation());
        let values = sample.values();
        let at_rest =
            |v: f64| values.iter().filter(|&&other| other == v).count() as f64 / values.len() as f64;
        let intermittent = fence == 0.0 || at_rest(values[0]) > AT_REST;
        let extremes = [sample.quantile(0.0), sample.quantile(1.0)];
        if !intermittent {
            sample.trim(centre - fence, centre + fence);
        }
        let range = [sample.quantile(0.0), sample.quantile(1.0)];
        let (low, high) = (sample.quantile(0.1) - centre, sample.quantile(0.9) - centre);
        let spread = if intermittent { (range[1] - range[0]) / 4.0 } else { (high - low) / 2.563 };
        if !(1e-300..1e24).contains(&spread) {
            return Self::UNKNOWN;
        }

        // The bend that makes the outer deciles symmetric, unless the lowest readings would pass the knee.
        let skew = (high + low) / (high - low);
        let most = (1.0 - f64::from(KNEE * KNEE)) * spread / (centre - range[0]).max(0.1 * spread);
        let bend = if intermittent { 0.0 } else { (3.12 * skew).clamp(0.0, most.min(2.0)) };
        let bend = if bend > 0.0 { bend.min(2.0 * stabilising_bend(readings, centre, spread)) } else { 0.0 };
        let values = sample.values();
        let steps = values.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0);

        let mut profile = Self {
            shape: if intermittent { Shape::Intermittent } else { Shape::Level },
            circle: Circle::DEGREES,
            centre,
            spread,
            bend: bend as f32,
            range,
            limits: if intermittent {
                [range[0], f64::MAX]
            } else {
                bounds::clipping(readings, values, spread)
            },
            possible: Self::UNKNOWN.possible,
            rest: None,
            is_discrete: values.len() >= 6 * FEWEST_READINGS
                && values.chunk_by(f64::eq).nth(MOST_DISCRETE).is_none(),
            resolution: (steps.fold(f64::MAX, f64::min) / spread) as f32,
            variance: 1.0,
            skill: 0.0,
        };
        let lowest = sample.quantile(0.02) + NEAR_REST * (range[1] - range[0]);
        profile.rest = (sample.quantile(0.25) <= lowest).then(|| profile.score(lowest));
        let scores = profile.scores(values);
        profile.variance = kernels::mean_size(&scores, LARGEST).powi(2) * std::f32::consts::FRAC_PI_2;
        let count = readings.iter().filter(|reading| !reading.is_nan()).count().min(2048) as f32;
        profile.skill = profile.variance * (0.85 - 3.0 / count.sqrt()).max(0.4);
        profile.shape = shape::special(readings, extremes, centre).unwrap_or(profile.shape);
        profile
    }

    #[inline(always)]
    pub fn score(&self, reading: f64) -> f32 {
        let linear = (((reading - self.centre) * self.spread.recip()) as f32).clamp(-LARGEST, LARGEST);
        let square = 1.0 + self.bend * linear;
        let root = square.max(KNEE * KNEE).sqrt();
        let below_knee = (square - KNEE * KNEE).min(0.0) * self.bend.max(1e-6).recip();
        2.0 * (linear - below_knee) / (1.0 + root) + below_knee * KNEE.recip()
    }

    /// NaN stays NaN.
    pub fn scores(&self, readings: &[f64]) -> Vec<f32> {
        let profile = *self;
        kernels::map(readings, move |reading| profile.score(reading))
    }

    /// The reading that has this score, or the nearest that the sensor can give.
    #[inline(always)]
    pub fn reading(&self, score: f32) -> f64 {
        let curved = score.max(2.0 * (KNEE - 1.0) * self.bend.max(1e-6).recip());
        let linear = curved + 0.25 * self.bend * curved * curved + (score - curved) * KNEE;
        let reading = self.centre + self.spread * f64::from(linear);
        if reading < self.limits[0] {
            self.limits[0]
        } else if reading > self.limits[1] {
            self.limits[1]
        } else {
            reading
        }
    }

    /// The same without the limits that its window showed, if this later `reading` has passed one of them.
    #[inline(always)]
    pub fn passed_by(&self, reading: f64) -> Option<Self> {
        // A trace or a night offset just below zero leaves zero standing.
        let is_below = reading < self.limits[0] - if self.limits[0] == 0.0 { 0.5 * self.spread } else { 0.0 };
        (is_below || reading > self.limits[1]).then(|| {
            let keeps_sign = self.limits[0] >= 0.0 && reading >= 0.0;
            let floor = if keeps_sign { self.possible[0].max(0.0) } else { self.possible[0] };
            Self { limits: [floor, self.possible[1]], ..*self }
        })
    }

    /// Whether an estimate with this error `variance` is clearly better than the channel's mean.
    #[inline(always)]
    pub fn is_skilled(&self, variance: f32) -> bool {
        variance < self.skill
    }

    /// The half-width of an interval of `multiplier` standard deviations; NaN if `variance` shows no skill.
    #[inline(always)]
    pub fn half_width(&self, variance: f32, multiplier: f32) -> f32 {
        if self.is_skilled(variance) { multiplier * variance.sqrt() } else { f32::NAN }
    }

    /// A score with the half-width of its interval, in the channel's unit.
    #[inline(always)]
    pub fn estimate(&self, score: f32, half_width: f32) -> Estimate {
        let score = if half_width.is_nan() { half_width } else { score };
        let value = self.reading(score);
        let (low, high) = (self.reading(score - half_width), self.reading(score + half_width));
        Estimate { value, below: (value - low) as f32, above: (high - value) as f32 }
    }

    /// Writes the estimates for `scores`, each with its interval, from row `first` on.
    pub fn write_estimates(
        &self,
        scores: &[f32],
        half_widths: &[f32],
        out: &mut CheckedChannel,
        first: usize,
    ) {
        let out = out.estimates[first..].iter_mut().zip(&mut out.below[first..]).zip(&mut out.above[first..]);
        dispatch!(Level::new(), _ => {
            let profile = *self;
            for (((value, below), above), (&score, &half_width)) in out.zip(scores.iter().zip(half_widths)) {
                Estimate { value: *value, below: *below, above: *above } = profile.estimate(score, half_width);
            }
        });
    }
}

/// How much a `bend` magnifies differences around this `score`, where it does. They are no more serious for that.
#[inline(always)]
pub fn magnification(bend: f32, score: f32) -> f32 {
    (1.0 + 0.5 * bend * score).clamp(KNEE, 1.0).recip()
}

/// The bend that would make the steps as large at high readings as at low ones.
///
/// A short part of any slow series looks skewed, but only a truly skewed one moves faster when it is high.
fn stabilising_bend(readings: &[f64], centre: f64, spread: f64) -> f64 {
    // Below and above the centre: the number of steps, and the sums of their levels and sizes.
    let mut sides = [[0.0; 3]; 2];
    for row in stats::positions(readings.len() - 1, 256) {
        let [a, b] = [row, row + 1].map(|row| (readings[row] - centre) / spread);
        if a.abs() < FENCE && b.abs() < FENCE {
            let side = &mut sides[usize::from(a + b > 0.0)];
            *side = [side[0] + 1.0, side[1] + (a + b) / 2.0, side[2] + (a - b).abs()];
        }
    }
    let [(low, slow), (high, fast)] =
        sides.map(|[count, level, size]| (level / count, (size / count).powi(2)));
    let count = sides[0][0].min(sides[1][0]);
    // What chance could make of so few steps does not count.
    let slow = slow * (1.0 + 4.0 / count.sqrt());
    if count < 4.0 { f64::MAX } else { ((fast - slow) / (slow * high - fast * low)).max(0.0) }
}
