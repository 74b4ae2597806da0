//! Columnar delta coding of a trace, in about five bits for a reading. `assets/unpack.js` reads it.
//!
//! A stream is a series of chunks that stand alone, so streams join by concatenation. A chunk has its times,
//! and then either flags and readings, or estimates and how far their bands reach below and above.

mod decimals;
mod integers;

use sensemble_core::{Flag, Time};

use self::{
    decimals::Precision,
    integers::{LARGEST, Runs, write_one, zigzag},
};
use crate::Point;

/// The steps in a chunk, whose columns stay in the processor's cache.
pub(crate) const CHUNK: usize = 2048;

/// Steps of one trace, packed for the page.
#[derive(Clone, Debug, Default)]
pub struct Packed {
    pub(crate) readings: Vec<u8>,
    /// The estimates of the steps that are missing or flagged.
    pub(crate) fills: Vec<u8>,
    /// Those of the other steps.
    pub(crate) estimates: Vec<u8>,
}

impl Packed {
    /// Adds `len` steps, which `point` gives by position. Sound readings get their estimates only `with_estimates`.
    pub fn extend(&mut self, len: usize, point: impl Fn(usize) -> Point, with_estimates: bool) {
        for first in (0..len).step_by(CHUNK) {
            let rows = first..len.min(first + CHUNK);
            let points = || rows.clone().map(&point);
            write_times(&mut self.readings, points().map(|point| point.time));
            let flags = Runs::of(points().map(|point| point.flag as u64));
            flags.write(&mut self.readings);
            let readings = Vec::from_iter(points().map(|point| point.reading));
            Precision::of(&readings).write(&mut self.readings, &readings);

            let estimated = |are_sound: bool| {
                let mut points = Vec::new();
                for (_, rows) in flags.spans().filter(|&(flag, _)| is_sound(flag) == are_sound) {
                    points.extend(rows.map(|row| point(first + row)));
                }
                points.retain(|point| point.estimate.is_finite());
                points
            };
            write_estimates(&mut self.fills, &estimated(false), true);
            if with_estimates {
                write_estimates(&mut self.estimates, &estimated(true), false);
            }
        }
    }

    /// Its bytes.
    pub(crate) fn len(&self) -> usize {
        self.readings.len() + self.fills.len() + self.estimates.len()
    }
}

fn is_sound(flag: u64) -> bool {
    flag == Flag::Good as u64 || flag == Flag::NotJudged as u64
}

/// Appends the first time, and the runs of intervals in their greatest common divisor.
fn write_times(bytes: &mut Vec<u8>, mut times: impl Iterator<Item = Time>) {
    let first = times.next().unwrap_or(0);
    let mut last = first;
    let mut intervals = Runs::of(times.map(|time| time.abs_diff(std::mem::replace(&mut last, time))));
    let tick = intervals.values.iter().fold(0, |tick, &interval| gcd(interval, tick)).max(1);
    intervals.values.iter_mut().for_each(|interval| *interval = (*interval / tick).min(LARGEST));
    [zigzag(first), tick].into_iter().for_each(|number| write_one(bytes, number));
    intervals.write(bytes);
}

/// Estimates that `are_published` keep the digits that they have in the tables.
fn write_estimates(bytes: &mut Vec<u8>, points: &[Point], are_published: bool) {
    if points.is_empty() {
        return;
    }
    write_times(bytes, points.iter().map(|point| point.time));
    let estimates = Vec::from_iter(points.iter().map(|point| point.estimate));
    let below = Vec::from_iter(points.iter().map(|point| f64::from(point.below)));
    let above = Vec::from_iter(points.iter().map(|point| f64::from(point.above)));
    let coarse = Precision::within(&above).or_else(|| Precision::within(&below));
    coarse.filter(|_| !are_published).unwrap_or_else(|| Precision::of(&estimates)).write(bytes, &estimates);
    for reaches in [below, above] {
        coarse.unwrap_or_else(|| Precision::of(&reaches)).write(bytes, &reaches);
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
