//! A channel's history as it streams by: packed whole while it fits, and thinned in case it will not.

use sensemble_core::{Flag, Time};

use crate::{
    Packed,
    budget::PAGE_BYTES,
    pack::CHUNK,
    thin::{Mark, PER_BUCKET, extremes},
};

/// A browser draws this many steps without a wait. A year has 525,600 minutes.
const MOST_STEPS: usize = 600_000;
/// Beyond this many steps of all traces together, a page has no room for the estimates of sound readings.
const MOST_ESTIMATES: usize = 1_500_000;
/// A trace may grow to this many equal shares of the page, since others may need less than theirs. That hope ends
/// where the page has less than a byte for each step.
const MOST_SHARES: usize = 3;
/// Two buckets can always remain.
const FEWEST_POINTS: usize = 2 * PER_BUCKET;

/// One step of one channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// When.
    pub time: Time,
    /// What was read, or NaN.
    pub reading: f64,
    /// What was expected, or NaN.
    pub estimate: f64,
    /// How far the band reaches below the estimate.
    pub below: f32,
    /// How far it reaches above.
    pub above: f32,
    /// The verdict on the reading.
    pub flag: Flag,
}

impl Point {
    #[inline]
    fn mark(&self) -> Mark {
        Mark::of(self.reading, matches!(self.flag, Flag::Suspect | Flag::Failed), self.estimate)
    }
}

/// Readings with their estimates, bands and flags, in bounded memory.
///
/// It keeps every step if the page has room. Thinning never averages. It keeps real steps, the lowest and highest of each bucket, so every
/// spike survives with its true time and value.
#[derive(Clone, Debug)]
pub struct Trace {
    /// What it is called.
    pub name: String,
    /// A line of facts to show under the name.
    pub caption: String,
    /// The unit of its readings, if that is known.
    pub unit: Option<String>,
    /// The shares of its steps that were missing, suspect and failed.
    pub shares: [f64; 3],
    /// Whether it is read more rarely than the step, so that the steps between are no gaps.
    pub is_sampled: bool,
    /// Whether suspect readings give way to their estimates, as failed ones do.
    pub replaces_suspect: bool,
    /// Every step, until they are too many.
    pub(crate) whole: Option<Packed>,
    pub(crate) points: Vec<Point>,
    pub(crate) step: i64,
    /// The length of a bucket, in steps.
    pub(crate) bucket: i64,
    steps: usize,
    count: usize,
    is_forecast: bool,
}

impl Trace {
    /// An empty trace of steps `step` apart, which is one of `count` on its page.
    pub fn new(name: impl Into<String>, step: i64, count: usize) -> Self {
        Self {
            name: name.into(),
            caption: String::new(),
            unit: None,
            shares: [0.0; 3],
            is_sampled: false,
            replaces_suspect: false,
            whole: Some(Packed::default()),
            points: Vec::new(),
            step: step.max(1),
            bucket: 1,
            steps: 0,
            count: count.max(1),
            is_forecast: false,
        }
    }

    /// The same for predictions, which are thinned rather than left out.
    pub fn of_predictions(name: impl Into<String>, step: i64, count: usize) -> Self {
        Self { is_forecast: true, ..Self::new(name, step, count) }
    }

    /// Adds the next `len` steps, which `point` gives by position.
    pub fn extend(&mut self, len: usize, point: impl Fn(usize) -> Point) {
        self.steps += len;
        self.whole = self.whole.take().and_then(|whole| self.packed(whole, len, &point));

        let budget = (500_000 / self.count).clamp(40, 60_000);
        self.bucket = self.bucket.max(bucket(len, budget));
        let kept = thinned(len, self.bucket.saturating_mul(self.step), point);
        self.points.extend(kept);
        if self.points.len() > 2 * budget {
            // Short blocks leave several sets of extremes in one bucket.
            self.thin();
            self.thin_to(budget);
        }
    }

    /// `whole` with the latest `len` steps. It is given up as soon as it is on course to outgrow the page.
    fn packed(&self, mut whole: Packed, len: usize, point: impl Fn(usize) -> Point) -> Option<Packed> {
        if self.steps > MOST_STEPS || self.is_forecast && !self.has_estimates() {
            return None;
        }
        if !self.has_estimates() {
            whole.estimates = Vec::new();
        }
        let share = PAGE_BYTES / 4 * 3 / self.count;
        let most = if self.steps > share { share } else { MOST_SHARES * share };
        for first in (0..len).step_by(CHUNK) {
            let rows = CHUNK.min(len - first);
            whole.extend(rows, |row| point(first + row), self.has_estimates());
            let done = self.steps - len + first + rows;
            if (whole.readings.len() + whole.fills.len()) * self.steps / done > most {
                return None;
            }
        }
        Some(whole)
    }

    fn has_estimates(&self) -> bool {
        self.steps * self.count <= MOST_ESTIMATES
    }

    /// The bytes that it needs so as not to be thinned.
    pub(crate) fn essential_bytes(&self) -> Option<usize> {
        Some(self.whole.as_ref()?.len() - self.optional_bytes().unwrap_or(0))
    }

    /// The further bytes that all its estimates need, if it still has them.
    pub(crate) fn optional_bytes(&self) -> Option<usize> {
        let whole = self.whole.as_ref().filter(|_| self.has_estimates())?;
        Some(if self.is_forecast { 0 } else { whole.estimates.len() })
    }

    /// Thins it until it packs into `bytes`.
    pub(crate) fn thinned_to(&mut self, bytes: usize) -> Packed {
        loop {
            let mut packed = Packed::default();
            packed.extend(self.points.len(), |at| self.points[at], true);
            if packed.len() <= bytes || self.points.len() <= FEWEST_POINTS {
                return packed;
            }
            self.thin_to((bytes * self.points.len() / packed.len()).max(FEWEST_POINTS));
        }
    }

    fn thin_to(&mut self, most: usize) {
        while self.points.len() > most {
            let factor = (self.points.len() as f64 / most as f64).clamp(1.2, 2.0);
            self.bucket = (self.bucket as f64 * factor).ceil() as i64;
            self.thin();
        }
    }

    fn thin(&mut self) {
        let width = self.bucket.saturating_mul(self.step);
        self.points = thinned(self.points.len(), width, |at| self.points[at]).collect();
    }
}

/// The steps per bucket that leave about `budget` of `len` steps.
fn bucket(len: usize, budget: usize) -> i64 {
    if len <= budget { 1 } else { (2 * len).div_ceil(budget) as i64 }
}

fn thinned(len: usize, width: i64, point: impl Fn(usize) -> Point) -> impl Iterator<Item = Point> {
    extremes(len, width, |at| point(at).time, |at| point(at).mark()).into_iter().map(point)
}

#[cfg(test)]
mod tests {
    use sensemble_core::Random;

    use super::*;

    #[test]
    fn spikes_flags_and_outages_survive_however_the_stream_is_cut() {
        for seed in 0..20 {
            let mut random = Random::new(seed);
            let (spike, fault) = (random.below(40_000), 40_000 + random.below(10_000));
            let point = |row: usize| Point {
                time: row as i64 * 60 - 1_000_000,
                reading: match row {
                    _ if row == spike => -50.0,
                    60_000..60_003 => f64::NAN,
                    _ => (row as f64).sin(),
                },
                estimate: 0.0,
                below: 1.0,
                above: 1.0,
                flag: if row == fault { Flag::Suspect } else { Flag::Good },
            };
            let mut trace = Trace::new("", 60, 5000);
            let mut done = 0;
            while done < 100_000 {
                let len = 1 + random.below(10 << (seed % 12));
                trace.extend(len, |at| point(done + at));
                done += len;
            }
            assert!((40..=200).contains(&trace.points.len()), "{} points", trace.points.len());
            assert!(trace.points.is_sorted_by(|a, b| a.time < b.time));
            assert!(trace.points.contains(&point(spike)) && trace.points.contains(&point(fault)));
            assert!(trace.points.iter().any(|point| point.reading.is_nan()));
        }
    }
}
