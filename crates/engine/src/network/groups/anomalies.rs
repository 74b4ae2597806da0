//! Anomalies: a channel's scores less their mean daily cycle, with their autocorrelation.

use sensemble_core::{kernels, stats};

use crate::{Clock, Time};

/// For each step, its place in the day; empty when the window does not hold two days.
pub fn phases(clock: Clock, times: &[Time]) -> Vec<u16> {
    let Clock::Micros { step } = clock else { return Vec::new() };
    let per_day = Clock::DAY / step.max(1);
    if per_day < 2 || (times.len() as i64) < 2 * per_day {
        return Vec::new();
    }
    times.iter().map(|time| (time.rem_euclid(Clock::DAY) / step) as u16).collect()
}

/// A channel's anomalies. NaN is missing.
pub struct Anomalies {
    pub levels: Vec<f32>,
    pub changes: Vec<f32>,
    /// Whether it takes only two values.
    pub is_switch: bool,
    /// The autocorrelation at a few lags.
    acf: [f32; LAGS.len()],
}

/// Each lag stands for those up to the next.
const LAGS: [usize; 6] = [1, 2, 4, 8, 16, 32];

impl Anomalies {
    pub fn new(scores: &[f32], phases: &[u16]) -> Self {
        let mut levels = kernels::map(scores, move |score| score.clamp(-3.0, 3.0));
        let mean = kernels::mean(&levels);
        levels.iter_mut().for_each(|level| *level -= mean);
        let mut usual = vec![(0.0f32, 0.0f32); phases.iter().max().map_or(0, |&last| usize::from(last) + 1)];
        for (&phase, &level) in phases.iter().zip(&levels).filter(|(_, level)| !level.is_nan()) {
            let (total, count) = &mut usual[usize::from(phase)];
            (*total, *count) = (*total + level, *count + 1.0);
        }
        let usual: Vec<f32> = usual.iter().map(|&(total, count)| total / count).collect();
        for (&phase, level) in phases.iter().zip(&mut levels) {
            *level -= usual[usize::from(phase)];
        }

        let later = |lag: usize| levels.get(lag..).unwrap_or_default();
        let largest = 4.0 * kernels::mean_change(&levels, 1, f32::MAX).0.max(0.0);
        let changes = kernels::zip(&levels, later(1), move |a, b| (b - a).clamp(-largest, largest));
        let acf = LAGS.map(|lag| kernels::correlation(&levels, later(lag)).0);
        let mut present = scores.iter().filter(|score| !score.is_nan());
        let first = present.next();
        let second = present.find(|&score| Some(score) != first);
        let is_switch = present.all(|score| [first, second].contains(&Some(score)));
        Self { levels, changes, is_switch, acf }
    }

    /// The mean difference between two autocorrelation functions.
    pub fn acf_distance(&self, other: &Self) -> f32 {
        self.acf.iter().zip(other.acf).map(|(a, b)| (a - b).abs()).sum::<f32>() / LAGS.len() as f32
    }

    /// How much of what separates two channels is left a step later, given the correlations of their levels
    /// and changes. Between two sensors of one quantity it is noise, and nothing is left.
    pub fn persistence(&self, other: &Self, level: f32, change: f32) -> f32 {
        let [own, others] = [self, other].map(|anomalies| 1.0 - anomalies.acf[0]);
        let apart = own + level * level * others - 2.0 * level * change * (own * others).max(0.0).sqrt();
        1.0 - apart / (1.0 - level * level).max(1e-6)
    }

    /// How many consecutive steps of the two channels are worth one independent observation (Bartlett's formula).
    ///
    /// Two slow series often run together by chance, but then what separates them has `persistence` too.
    pub fn autocorrelation_time(&self, other: &Self, persistence: f32) -> f32 {
        let margin = 0.5 / (self.levels.len() as f32).sqrt();
        let share = ((persistence.max(0.0) + margin) / self.acf[0].max(margin)).min(1.0);
        // Short series are a little autocorrelated by chance.
        let chance = 2.0 / self.levels.len() as f32;
        let shared = |k: usize| (self.acf[k] * other.acf[k] - chance).max(0.0);
        let near: f32 = (0..LAGS.len()).map(|k| shared(k) * LAGS[k] as f32).sum();
        // What is left at the last lag lasts about as long again.
        1.0 + 2.0 * share * near / (1.0 - shared(LAGS.len() - 1)).max(0.1)
    }
}

/// Whether one series is an exact, monotonic function of the other, rounding included.
pub fn are_copies(a: &[f32], b: &[f32], sign: f32) -> bool {
    let pair = |row: usize| Some((a[row], sign * b[row])).filter(|(a, b)| !(a + b).is_nan());
    // In order of time, two real sensors contradict each other within a few steps.
    in_step((0..a.len().min(256)).filter_map(pair), 0) && {
        let mut pairs: Vec<_> = stats::positions(a.len(), 192).filter_map(pair).collect();
        pairs.sort_unstable_by(|p, q| p.0.total_cmp(&q.0).then(p.1.total_cmp(&q.1)));
        in_step(pairs.into_iter(), 6)
    }
}

/// Whether two series never move against each other, one of them never moves alone, and both make `moves` moves.
fn in_step(mut pairs: impl Iterator<Item = (f32, f32)>, moves: u32) -> bool {
    let mut last = pairs.next().unwrap_or_default();
    let (mut together, mut alone) = (0, [false; 2]);
    for (a, b) in pairs {
        let (da, db) = (a - last.0, b - last.1);
        alone = [alone[0] || (db == 0.0 && da != 0.0), alone[1] || (da == 0.0 && db != 0.0)];
        if da * db < 0.0 || alone == [true; 2] {
            return false;
        }
        (together, last) = (together + u32::from(da * db > 0.0), (a, b));
    }
    together >= moves
}
