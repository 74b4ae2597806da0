//! A channel's climatology: what its own record says is ordinary.
//!
//! It is measured on runs, so a dead sensor counts once however long it is dead, and on the densest connected
//! cluster of values, so an error code that recurs is no part of it.

use sensemble_core::stats::{self, Sample};
use serde::{Deserialize, Serialize};

use super::{Nature, POLICY, Run, agents::gross_range::Possible};

/// Fewer runs than this say nothing of a channel.
const FEWEST_RUNS: usize = 16;
/// The share of the cluster that lies beyond each end of the bulk.
const TAIL: f64 = 0.005;
/// A cluster ends at a gap of this share of its extent so far.
const CLUSTER_GAP: f64 = 0.5;
/// The bulk is widened by this many usual steps, for the noise that the median filter took out.
const NOISE_STEPS: f64 = 2.0;
/// A side with this share of the bulk is a long tail.
const LONG_TAIL: f64 = 0.7;
/// The ends of the bulk, where a sound sensor may rest, are this many widths deep.
const END_ZONE: f64 = 0.03;
/// It takes this many long runs at an end to make a habit.
const FEWEST_RESTS: usize = 4;
/// A monotonic channel takes this share of its steps one way.
const MONOTONIC: f64 = 0.97;
/// Nights come on at least this share of the days.
const NIGHTS_PER_DAY: f32 = 0.6;
/// A channel that is zero for this share of its readings, and not by night, comes in bursts.
const AT_REST: f64 = 0.4;
/// A channel whose bulk is this many steps wide follows nature; a narrower one is held by a controller, or is noise.
const WANDERING: f64 = 16.0;

/// How long a channel stays at one end of its bulk.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rest {
    /// The lowest and highest value at which it does.
    values: [f64; 2],
    /// The length of a long stay.
    pub habit: f32,
    /// Whether the stays last part of a day, as nights do, so that a longer one is out of the ordinary.
    pub is_nightly: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Baseline {
    pub possible: Possible,
    /// The bulk of the readings, and their median.
    pub low: f64,
    pub high: f64,
    pub centre: f64,
    /// Its ends without the allowance for noise.
    ends: [f64; 2],
    /// The smallest step of all, which rounding cannot exceed.
    pub rounding: f64,
    /// A small step, the usual one, and a large one.
    pub resolution: f64,
    pub step: f64,
    pub large_step: f64,
    /// The size of a large turn: a step that the next one reverses.
    pub zigzag: f64,
    /// The length of a usual run, and of a long one.
    pub hold: f32,
    pub habit: f32,
    /// At the low end, and at the high one.
    rests: [Option<Rest>; 2],
    pub is_bursty: bool,
    /// Whether it only rises or only falls, as meters and batteries do. Those may pause for as long as they like.
    pub is_monotonic: bool,
    /// Whether zero, wherever it lies, may be a machine that is off.
    may_stop: bool,
}

impl Baseline {
    /// The baseline from a `sample` of so many of the `runs`, if there are enough. A day has `per_day` steps, or none.
    pub fn of(runs: &[Run], nature: &Nature, per_day: f32, sample: usize) -> Option<Self> {
        if runs.len() < FEWEST_RUNS {
            return None;
        }
        let fives = || stats::positions(runs.len() - 4, sample).map(|at| &runs[at..at + 5]);
        let steps = Sample::new(fives().map(|five| (five[1].value - five[0].value).abs()));
        let (resolution, most) = (steps.quantile(0.02), steps.quantile(0.9));
        let step = stats::mean(steps.values().iter().map(|step| step.min(most)));
        let mut values = Sample::new(fives().map(median_of_five));
        let possible = Possible::new(nature, values.quantile(0.9).abs());
        values.trim(possible.least, possible.greatest);
        let cluster = cluster(values.values(), step)?;
        let at = |share: f64| cluster[(share * (cluster.len() - 1) as f64).round() as usize];
        let rises = stats::mean(fives().map(|five| f64::from(five[1].value > five[0].value)));
        let lengths = Sample::new(fives().map(|five| five[0].count.into()));

        let mut baseline = Self {
            possible,
            low: at(TAIL) - NOISE_STEPS * step,
            high: at(1.0 - TAIL) + NOISE_STEPS * step,
            centre: at(0.5),
            ends: [at(TAIL), at(1.0 - TAIL)],
            rounding: steps.quantile(0.0),
            resolution,
            step,
            large_step: steps.quantile(0.95),
            zigzag: Sample::new(fives().map(|f| zigzag([0, 1, 2].map(|k| f[k].value)))).quantile(0.9),
            hold: lengths.median() as f32,
            habit: lengths.quantile(0.97) as f32,
            rests: [None; 2],
            is_bursty: nature.is_total,
            is_monotonic: nature.is_counter || !(1.0 - MONOTONIC..=MONOTONIC).contains(&rises),
            may_stop: !nature.is_inert(),
        };
        baseline.learn_rests(runs, per_day);
        if baseline.is_bursty {
            // The median filter hides short bursts. The largest few may be the faults.
            let all = Sample::new(stats::positions(runs.len(), 4 * sample).map(|at| runs[at].value));
            baseline.high = baseline.high.max(all.quantile(0.99f64.min(1.0 - 3.0 / all.len() as f64)));
        }
        baseline.width().is_normal().then_some(baseline)
    }

    fn learn_rests(&mut self, runs: &[Run], per_day: f32) {
        let (mut stays, mut zeros, mut all) = ([Vec::new(), Vec::new()], 0.0, 0.0);
        for run in runs {
            all += f64::from(run.count);
            if run.count >= POLICY.shortest_flat
                && let Some(end) = self.end_at(run.value)
            {
                stays[end].push(run);
                zeros += if run.value == 0.0 { f64::from(run.count) } else { 0.0 };
            }
        }
        self.rests = stays.map(|runs| {
            let stays = Sample::new(runs.iter().map(|run| run.count.into()));
            // The longest stay may be the fault.
            let share = 0.9f64.min(1.0 - 1.0 / stays.len().saturating_sub(1) as f64);
            let (usual, habit) = (stays.median() as f32, stays.quantile(share) as f32);
            let values =
                Sample::new(runs.iter().filter(|run| run.count as f32 <= habit).map(|run| run.value));
            let values = [values.quantile(0.1) - self.resolution, values.quantile(0.9) + self.resolution];
            // The days on which it stayed far longer do not count.
            let longer: f64 = stays.values().iter().filter(|&&stay| stay as f32 > habit).sum();
            let is_daily = stays.len() as f32 * per_day >= NIGHTS_PER_DAY * (all - longer) as f32;
            let is_nightly = is_daily && usual >= per_day / 4.0 && habit <= per_day;
            (stays.len() >= FEWEST_RESTS).then_some(Rest { values, habit, is_nightly })
        });
        self.is_bursty |= zeros > AT_REST * all && self.rests[0].is_some_and(|rest| !rest.is_nightly);
    }

    #[inline(always)]
    pub fn width(&self) -> f64 {
        self.high - self.low
    }

    /// How many widths `value` lies beyond the bulk; negative within it.
    #[inline(always)]
    pub fn beyond(&self, value: f64) -> f64 {
        (value - self.high).max(self.low - value) / self.width()
    }

    /// The end of the bulk that `value` is at: 0 for the low one, 1 for the high one.
    pub fn end_at(&self, value: f64) -> Option<usize> {
        let (depth, width) = (END_ZONE * self.width() + self.resolution, self.width());
        let is_near = (value <= self.ends[0] + depth || value >= self.ends[1] - depth)
            && self.beyond(value) < POLICY.reach;
        let is_off = value == 0.0
            && self.may_stop
            && (self.ends[0] > -END_ZONE * width || self.ends[1] < END_ZONE * width);
        let is_dead = value == 0.0 && !self.may_stop && self.beyond(value) > 0.0;
        ((is_near && !is_dead) || is_off).then_some(usize::from(value > self.centre))
    }

    /// The channel's habit of resting at `value`, if it has one.
    pub fn rest_at(&self, value: f64) -> Option<Rest> {
        self.rests.into_iter().flatten().find(|rest| (rest.values[0]..=rest.values[1]).contains(&value))
    }

    pub fn rests_at(&self, value: f64) -> bool {
        self.rest_at(value).is_some()
    }

    pub fn has_long_tail_towards(&self, value: f64) -> bool {
        let tail = if value > self.centre { self.high - self.centre } else { self.centre - self.low };
        tail > LONG_TAIL * self.width()
    }

    /// Whether it comes in bursts, or with the sun, so that peaks and roughness that its peers lack are its nature.
    pub fn is_fitful(&self) -> bool {
        self.is_bursty || self.rests[0].is_some_and(|rest| rest.is_nightly)
    }

    /// Whether a straight line would be out of character.
    pub fn may_bend(&self, nature: &Nature) -> bool {
        // A coarse sensor is straight within its rounding all the time.
        self.step > POLICY.neighbours_bend * self.rounding
            && !(self.is_monotonic || nature.is_total || nature.is_direction)
    }

    pub fn wanders(&self) -> bool {
        self.width() > WANDERING * self.step
    }

    /// The baseline of a later window, which keeps this share of what the `earlier` one knew of other seasons.
    pub fn after(mut self, earlier: &Self, kept: f64) -> Self {
        self.low -= kept * (self.low - earlier.low).max(0.0);
        self.high += kept * (earlier.high - self.high).max(0.0);
        self.zigzag += kept * (earlier.zigzag - self.zigzag).max(0.0);
        for (rest, earlier) in self.rests.iter_mut().zip(earlier.rests) {
            *rest = rest.or(earlier);
        }
        self.is_bursty |= earlier.is_bursty && self.rests_at(0.0);
        self
    }
}

/// How far the middle value turns back: the lesser of its two steps, if they are opposite.
#[inline(always)]
pub fn zigzag([a, b, c]: [f64; 3]) -> f64 {
    (b - a).min(b - c).max((a - b).min(c - b)).max(0.0)
}

fn median_of_five(five: &[Run]) -> f64 {
    let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|k| five[k].value);
    let (low, high) = (a.min(b).max(c.min(d)), a.max(b).min(c.max(d)));
    low.min(high).max(e.min(low.max(high)))
}

/// The shortest half of the sorted `values`, grown to each side as far as the first wide gap.
fn cluster(values: &[f64], step: f64) -> Option<&[f64]> {
    let half = values.len() / 2;
    let extent = |start: &usize| values[start + half] - values[*start];
    let mut first = (0..values.len() - half).min_by(|a, b| extent(a).total_cmp(&extent(b)))?;
    let mut last = first + half;
    loop {
        let gap = CLUSTER_GAP * (values[last] - values[first]) + NOISE_STEPS * step;
        if first > 0 && values[first] - values[first - 1] <= gap {
            first -= 1;
        } else if values.get(last + 1).is_some_and(|next| next - values[last] <= gap) {
            last += 1;
        } else {
            return Some(&values[first..=last]);
        }
    }
}
