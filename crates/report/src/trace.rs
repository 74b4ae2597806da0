//! A channel's history, thinned as it streams by.

use sensemble_core::{Flag, Time};

use crate::thin::{Mark, extremes};

/// Points kept for one close-up.
const CLOSE_UP_POINTS: usize = 160;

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
    fn mark(&self) -> Mark {
        Mark::of(self.reading, matches!(self.flag, Flag::Suspect | Flag::Failed), self.estimate)
    }
}

/// Readings with their estimates, bands and flags, in bounded memory.
///
/// Thinning never averages. It keeps real steps, the lowest and highest of each bucket, so every
/// spike survives with its true time and value.
#[derive(Clone, Debug)]
pub struct Trace {
    /// What it is called.
    pub name: String,
    /// A line of facts to show under the name.
    pub caption: String,
    /// The shares of its steps that were missing, suspect and failed.
    pub shares: [f64; 3],
    pub(crate) points: Vec<Point>,
    pub(crate) close_ups: Vec<Point>,
    pub(crate) step: i64,
    /// The length of a bucket, in steps.
    pub(crate) bucket: i64,
    budget: usize,
}

impl Trace {
    /// An empty trace of steps `step` apart, which is one of `count` on its page.
    pub fn new(name: impl Into<String>, step: i64, count: usize) -> Self {
        Self {
            name: name.into(),
            caption: String::new(),
            shares: [0.0; 3],
            points: Vec::new(),
            close_ups: Vec::new(),
            step: step.max(1),
            bucket: 1,
            budget: (500_000 / count.max(1)).clamp(40, 60_000),
        }
    }

    /// Adds the next `len` steps, which `point` gives by position.
    pub fn extend(&mut self, len: usize, point: impl Fn(usize) -> Point) {
        self.bucket = self.bucket.max(bucket(len, self.budget));
        let kept = thinned(len, self.bucket.saturating_mul(self.step), point);
        self.points.extend(kept);
        if self.points.len() > 2 * self.budget {
            // Short blocks leave several sets of extremes in one bucket.
            self.thin();
            self.thin_to(self.budget);
        }
    }

    /// A short run of steps in finer detail, to hand to [`Trace::add_close_up`] if it stays of interest.
    pub fn close_up(&self, len: usize, point: impl Fn(usize) -> Point) -> Vec<Point> {
        thinned(len, bucket(len, CLOSE_UP_POINTS).saturating_mul(self.step), point).collect()
    }

    /// Shows these steps however far the rest is thinned.
    pub fn add_close_up(&mut self, points: &[Point]) {
        self.close_ups.extend(points);
    }

    /// `most` must be at least eight: two buckets can always remain, of four points each.
    pub(crate) fn thin_to(&mut self, most: usize) {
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
                    60_000..80_000 => f64::NAN,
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
