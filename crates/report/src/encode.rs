//! Delta and varint coding of a trace, in a few bytes per point. `assets/trace.js` unpacks it.
//!
//! Each point is a run of variable-length integers. The first holds the ticks since the last point,
//! whether a reading and an estimate follow, and the flag. Values count in a power of ten, and each
//! is stored as its difference from the value before it.

use base64::{Engine, prelude::BASE64_STANDARD};
use sensemble_core::Time;
use serde::Serialize;

use crate::{Point, Trace, numbers::rounded};

/// Differences of values this large are still exact in a browser.
const LARGEST: f64 = (1u64 << 50) as f64;
const FEWEST_POINTS: usize = 12;

/// Name, caption, shares, first time, tick, step, bucket, exponent and points, without their names,
/// which would be a tenth of a page of many channels.
#[derive(Serialize)]
pub(crate) struct Encoded(String, String, [f64; 3], Time, i64, i64, i64, i32, String);

impl Trace {
    /// The bytes that [`Trace::encode`] needs besides those of the points.
    pub(crate) fn overhead(&self) -> usize {
        let close_ups = match in_order(self.close_ups.clone())[..] {
            [] => 0,
            ref points => pack(points, self.step, exponent(&self.points)).len() * 4 / 3,
        };
        self.name.len() + self.caption.len() + 90 + close_ups
    }

    /// Thins until the points, apart from close-ups, take about `bytes` of the page.
    pub(crate) fn encode(mut self, bytes: usize) -> Encoded {
        let exponent = exponent(&self.points);
        loop {
            let points = in_order([&self.points[..], &self.close_ups].concat());
            let tick = points.windows(2).fold(self.step, |tick, pair| gcd(pair[1].time - pair[0].time, tick));
            let packed = BASE64_STANDARD.encode(pack(&points, tick, exponent));
            let fitting = bytes * points.len() / packed.len().max(1);
            if self.points.len() <= fitting.max(FEWEST_POINTS) {
                let (first, shares) =
                    (points.first().map_or(0, |point| point.time), self.shares.map(rounded));
                let Self { name, caption, step, bucket, .. } = self;
                return Encoded(name, caption, shares, first, tick, step, bucket, exponent, packed);
            }
            self.thin_to(fitting.max(FEWEST_POINTS));
        }
    }
}

fn in_order(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_by_key(|point| point.time);
    points.dedup_by_key(|point| point.time);
    points
}

/// The power of ten that resolves both the usual change between points and the usual band.
fn exponent(points: &[Point]) -> i32 {
    let median = |size: fn(&[Point]) -> f64| {
        let sizes = points.windows(2).map(size).filter(|size| size.is_normal());
        sensemble_core::stats::median(sizes.step_by(points.len() / 200 + 1))
    };
    let change = median(|pair| (pair[1].reading - pair[0].reading).abs())
        .or_else(|| median(|pair| (pair[1].estimate - pair[0].estimate).abs()))
        .or_else(|| median(|pair| pair[0].reading.abs() / 1e4))
        .unwrap_or(1e-4);
    let band = median(|pair| f64::from(pair[0].below + pair[0].above)).unwrap_or(change / 10.0);
    (band.max(change / 100.0).min(change) / 50.0).log10().floor() as i32
}

fn pack(points: &[Point], tick: i64, exponent: i32) -> Vec<u8> {
    let scale = 10f64.powi(-exponent);
    let whole = |value: f64| ((value * scale).clamp(-LARGEST, LARGEST) + 0.5f64.copysign(value)) as i64;
    let mut bytes = Vec::with_capacity(9 * points.len());
    let (mut time, mut level) = (points.first().map_or(0, |point| point.time), 0);
    for point in points {
        let (read, estimated) = (point.reading.is_finite(), point.estimate.is_finite());
        let ticks = ((point.time - time) / tick) as u64;
        // Missing needs no code: it is the point without a reading.
        let flag = (point.flag as u64 - 1) & 3;
        push(&mut bytes, ticks << 4 | u64::from(read) << 3 | u64::from(estimated) << 2 | flag);
        time = point.time;
        for value in [point.reading, point.estimate].into_iter().filter(|value| value.is_finite()) {
            let change = whole(value) - level;
            push(&mut bytes, (change << 1 ^ change >> 63) as u64);
            level += change;
        }
        if estimated {
            push(&mut bytes, whole(point.below.into()).unsigned_abs());
            push(&mut bytes, whole(point.above.into()).unsigned_abs());
        }
    }
    bytes
}

fn push(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
