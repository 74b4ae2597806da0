//! EWMA control charts (Roberts) on one channel: of its level, of its AR(1) residual (Alwan and Roberts), and of its
//! moving range. They are self-starting: the limits come from the channel's own past, less the latest steps.

use sensemble_core::Flag;
use serde::{Deserialize, Serialize};

/// The weight of the newest reading in each average.
const RATE: f64 = 0.1;
/// The readings that a channel must have shown before it has limits.
const WARM_UP: f64 = 128.0;
/// Limits that rest on this many readings are twice as wide as settled ones.
const YOUTH: f64 = 50.0;
/// The readings that the usual mean and variance are averaged over.
const MEMORY: f64 = 4096.0;
/// A record excursion fades over this many readings, so that last year's storm still counts for something.
const RECORD_MEMORY: f64 = 20_000.0;
/// An upset widens a limit by at most this factor. One that keeps recurring so becomes usual.
const HABITUATION: f64 = 1.5;
/// This many readings, over those seen, are added to the factor: a short past has not shown all that is usual.
const INEXPERIENCE: f64 = 1024.0;

/// One value for each chart.
type Charted = [f64; 3];
const LEVEL: usize = 0;
const MOVING_RANGE: usize = 2;
/// A limit is this many standard deviations, or the record excursion if that is more.
const SIGMAS: f64 = 3.0;
/// How much wider than that each is. A level wanders far by itself, and a moving range has a long tail.
const WIDENING: Charted = [2.5, 1.0, 1.7];

/// No reading counts for more than this many limits, so that one wild value is no alarm. It makes two moves.
const CLIPS: Charted = [12.0, 12.0, 4.0];

/// Sums over some readings, each taken from the channel's first.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
    /// Of the changes from one reading to the next.
    change_sizes: f64,
    change_squares: f64,
    /// Of each average's distance from its centre line: the sum of squares, and the greatest.
    excursion_squares: Charted,
    records: Charted,
}

impl Moments {
    fn absorb(&mut self, new: &Self) {
        let kept = if self.count > MEMORY { (1.0 - new.count / MEMORY).max(0.0) } else { 1.0 };
        let fading = (1.0 - new.count / RECORD_MEMORY).max(0.0);
        *self = Self {
            count: kept * self.count + new.count,
            sum: kept * self.sum + new.sum,
            squares: kept * self.squares + new.squares,
            change_sizes: kept * self.change_sizes + new.change_sizes,
            change_squares: kept * self.change_squares + new.change_squares,
            excursion_squares: each(|k| kept * self.excursion_squares[k] + new.excursion_squares[k]),
            records: each(|k| (fading * self.records[k]).max(new.records[k])),
        };
    }
}

/// One channel's charts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Chart {
    /// The first reading.
    origin: Option<f64>,
    last: f64,
    /// The moving averages, each from its centre line.
    averages: Charted,
    /// The latest result: the greatest excursion, where the limit is one.
    departure: f32,
    /// The usual ways, the batch before this one, which may yet turn out to begin an upset, and this batch.
    usual: Moments,
    previous: Moments,
    latest: Moments,
    /// What follows from `usual`. A limit of zero is none.
    mean: f64,
    mean_change: f64,
    autoregression: f64,
    limits: Charted,
}

impl Chart {
    /// Whether it has limits.
    pub fn is_ready(&self) -> bool {
        self.limits[LEVEL] > 0.0
    }

    /// Charts the usable ones of `readings`, and writes how far out each step is. The limit is one.
    pub fn take(&mut self, readings: &[f64], flags: &[Flag], departures: &mut [f32]) {
        let is_ready = self.is_ready();
        let clips = each(|k| if is_ready { CLIPS[k] * self.limits[k] } else { f64::MAX });
        let scales = self.limits.map(|limit| if is_ready { limit.recip() } else { 0.0 });
        let Self { mut last, mut averages, mut departure, mut latest, mean, .. } = *self;
        for ((&reading, flag), out) in readings.iter().zip(flags).zip(departures) {
            // Squares of anything larger would overflow.
            if flag.is_usable() && reading.abs() < f64::from(f32::MAX) {
                let level = clip(reading - *self.origin.get_or_insert(reading) - mean, clips[LEVEL]);
                let value = mean + level;
                let change = clip(value - last, self.mean_change + clips[MOVING_RANGE]).abs();
                let residual = level - self.autoregression * (last - mean);
                let terms = [level, residual, change - self.mean_change];
                averages = each(|k| averages[k] + RATE * (clip(terms[k], clips[k]) - averages[k]));
                let excursions = excursions(averages);
                departure = (0..3).map(|k| excursions[k] * scales[k]).fold(0.0, greater) as f32;
                last = value;
                latest = Moments {
                    count: latest.count + 1.0,
                    sum: latest.sum + value,
                    squares: latest.squares + value * value,
                    change_sizes: latest.change_sizes + change,
                    change_squares: latest.change_squares + change * change,
                    excursion_squares: each(|k| latest.excursion_squares[k] + averages[k] * averages[k]),
                    records: each(|k| greater(latest.records[k], excursions[k])),
                };
            } else {
                departure *= 1.0 - RATE as f32;
            }
            *out = departure;
        }
        (self.last, self.averages, self.departure, self.latest) = (last, averages, departure, latest);
    }

    /// Ends a batch in which the process was as usual.
    pub fn learn(&mut self) {
        let mut batch = std::mem::take(&mut self.latest);
        if self.usual.count == 0.0 {
            // There were no centre lines yet to measure from.
            (batch.excursion_squares, batch.records, self.averages) = Default::default();
        } else if self.is_ready() {
            std::mem::swap(&mut batch, &mut self.previous);
        }
        self.usual.absorb(&batch);
        self.set_limits();
    }

    /// Ends an upset. Nothing of it is learned, but what is left of it now is no news any more.
    pub fn recover(&mut self) {
        let (records, left) = (self.usual.records, excursions(self.averages));
        let widening = HABITUATION + INEXPERIENCE / self.usual.count.max(WARM_UP);
        let reached = |k: usize| self.latest.records[k].min(widening * records[k]);
        self.usual.records = each(|k| records[k].max(reached(k)).max(left[k]));
        (self.previous, self.latest) = Default::default();
        self.set_limits();
    }

    fn set_limits(&mut self) {
        let Moments { count, sum, squares, change_sizes, change_squares, excursion_squares, records } =
            self.usual;
        if count == 0.0 {
            return;
        }
        (self.mean, self.mean_change) = (sum / count, change_sizes / count);
        let variance = squares / count - self.mean * self.mean;
        let autocorrelation =
            if variance > 0.0 { 1.0 - change_squares / count / (2.0 * variance) } else { 0.0 };
        // Noise hides part of a channel's slow wandering from the first lag, and the root makes up for that.
        self.autoregression = autocorrelation.max(0.0).sqrt();
        let limit = |k: usize| (SIGMAS * (excursion_squares[k] / count).sqrt()).max(records[k]);
        let limits = each(|k| limit(k) * WIDENING[k] * (1.0 + YOUTH / count));
        let has_moved = limits.iter().all(|limit| limit.is_normal());
        self.limits = if count >= WARM_UP && has_moved { limits } else { Charted::default() };
    }
}

/// A channel that becomes calmer than usual is no sign of an upset: it may have frozen.
#[inline(always)]
fn excursions(averages: Charted) -> Charted {
    each(|k| if k == MOVING_RANGE { greater(averages[k], 0.0) } else { averages[k].abs() })
}

#[inline(always)]
fn each(value: impl FnMut(usize) -> f64) -> Charted {
    std::array::from_fn(value)
}

/// `f64::max`, without its costly care for NaN.
#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn clip(value: f64, limit: f64) -> f64 {
    -greater(-greater(value, -limit), -limit)
}
