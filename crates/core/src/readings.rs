//! What a channel's first readings show of its kind, whatever it is called.

use alloc::vec::Vec;

use crate::{Circle, stats};

/// Values alone decide nothing until there are this many.
pub(crate) const FEWEST_READINGS: usize = 48;
/// A name is believed while no more than this share of the readings, such as error codes, speak against it.
const STRAYS: f64 = 0.25;

/// Readings in order of time, none of them missing.
#[derive(Clone, Copy)]
pub(crate) struct Readings<'a>(pub &'a [f64]);

impl Readings<'_> {
    pub fn all(self, holds: impl Fn(f64) -> bool) -> bool {
        self.0.iter().all(|&value| holds(value))
    }

    fn share(self, holds: impl Fn(f64) -> bool) -> f64 {
        self.0.iter().filter(|&&value| holds(value)).count() as f64 / self.0.len().max(1) as f64
    }

    /// Whether so few readings fail the test that they may be faults.
    pub fn mostly(self, holds: impl Fn(f64) -> bool) -> bool {
        self.share(|value| !holds(value)) <= STRAYS
    }

    fn steps(self, holds: impl Fn(f64, f64) -> bool) -> usize {
        self.0.windows(2).filter(|pair| holds(pair[0], pair[1])).count()
    }

    /// The different values that pass the test, in order of size.
    fn distinct(self, holds: impl Fn(f64) -> bool) -> Vec<f64> {
        let mut values = Vec::from_iter(self.0.iter().copied().filter(|&value| holds(value)));
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        values
    }

    pub fn are_whole(self) -> bool {
        self.all(|value| value % 1.0 == 0.0)
    }

    pub fn are_switched(self) -> bool {
        self.0.len() >= FEWEST_READINGS
            && self.all(|value| value == 0.0 || value == 1.0)
            && self.steps(|before, value| before != value) > 0
    }

    /// Whole numbers that are held for a while: a handful of small ones, or a list with no order to its changes.
    pub fn are_codes(self) -> bool {
        const HANDFUL: f64 = 6.0;
        const FEWEST_CHANGES: usize = 12;
        if self.0.len() < FEWEST_READINGS
            || !self.are_whole()
            || !self.all(|value| (0.0..1000.0).contains(&value))
        {
            return false;
        }
        let codes = self.distinct(|_| true);
        let rank = |value: f64| codes.partition_point(|&code| code < value);
        let changes = self.steps(|a, b| a != b);
        let are_held = 3 * self.steps(|a, b| a == b && a > 0.0) >= 2 * self.steps(|a, b| a != b && a > 0.0);
        let are_few = codes.len() > 1 && codes[0] <= 1.0 && codes[codes.len() - 1] < HANDFUL;
        // A coarse level passes through the values in between, and a held one seldom comes back to a value.
        let leap = changes >= FEWEST_CHANGES.max(2 * codes.len())
            && 2 * self.steps(|a, b| rank(a).abs_diff(rank(b)) > 1) > changes
            && codes[codes.len() - 1] - codes[0] > 1.5 * codes.len() as f64;
        are_held && codes[0] < HANDFUL && (are_few || leap)
    }

    /// Whether they never fall, unless they restart. An amount falls as often as it rises.
    pub fn accumulate(self, is_named: bool) -> bool {
        /// A total has restarted if it falls to this share of what it was, or less.
        const RESTART: f64 = 0.25;
        const RISES_PER_RESTART: usize = 4;
        /// It takes this many rises to tell a total from a level on its way up, and so many excuse one slip.
        const FEWEST_RISES: usize = 128;
        /// A total of something rare, such as the day's rain, stands still this many steps for each restart.
        const STILL_PER_RESTART: usize = 6;
        let rises = self.steps(|a, b| b > a);
        let restarts = self.steps(|a, b| b < a && b <= RESTART * a);
        // The first step after a restart may already hold much of what the last period did.
        let slips = self.steps(|a, b| b < a) - restarts;
        if self.0.is_empty() || !self.all(|value| value >= 0.0) || slips > rises / FEWEST_RISES + restarts / 2
        {
            return false;
        }
        let climbs = rises >= RISES_PER_RESTART * restarts.max(1);
        // Steady rain stands still too, but does not build on itself.
        let builds = self.steps(|a, b| b > a && a > 0.0);
        let stands = self.steps(|a, b| a == b && a > 0.0) >= STILL_PER_RESTART * restarts.max(1)
            && 2 * builds > restarts;
        if is_named {
            return climbs || stands || (restarts == 0 && self.all(|value| value > 0.0));
        }
        let from_zero = restarts > 0 || self.0[0] == 0.0;
        let in_steps = stands && builds >= RISES_PER_RESTART;
        climbs && (rises >= FEWEST_RISES || restarts > 1) || from_zero && in_steps
    }

    /// Whether they come as rain does: mostly nothing, with bursts at odd times in which small values are the rule.
    pub fn are_showery(self) -> bool {
        const LEAST_DRY: f64 = 0.4;
        /// No night is this much of the day, so the dry spells need not differ in length.
        const SURELY_DRY: f64 = 0.85;
        /// The movement from step to step for each unit of the total. A burst of three even steps has this much.
        const LEAST_MOVEMENT: f64 = 0.6;
        const LEAST_SKEW: f64 = 1.1;
        const FEWEST_WET: usize = 5;
        let dry = self.share(|value| value <= 0.0);
        // One negative number may stand for a trace.
        if self.0.len() < FEWEST_READINGS || dry < LEAST_DRY || self.distinct(|value| value < 0.0).len() > 1 {
            return false;
        }
        let wet = Vec::from_iter(self.0.iter().copied().filter(|&value| value > 0.0));
        let total: f64 = wet.iter().sum();
        let movement: f64 = self.0.windows(2).map(|pair| (pair[1].max(0.0) - pair[0].max(0.0)).abs()).sum();
        let is_skewed =
            stats::median(wet.iter().copied()).is_some_and(|m| total >= LEAST_SKEW * m * wet.len() as f64);
        let spells = || self.0.split(|&value| value > 0.0).map(<[f64]>::len).filter(|&steps| steps > 0);
        let are_irregular =
            stats::quantile(spells(), 0.25).zip(spells().max()).is_some_and(|(short, most)| 3 * short < most);
        wet.len() >= FEWEST_WET
            && self.share(|value| value == 0.0) > dry / 2.0
            && is_skewed
            && movement >= LEAST_MOVEMENT * total
            && (are_irregular || dry >= SURELY_DRY)
    }

    /// The circle with this `turn`, if all but a few of them lie on it, with its codes.
    pub fn circle(self, turn: f64) -> Option<Circle> {
        let mut circle = Circle { turn, ..Circle::DEGREES };
        let negative = self.distinct(|value| value < 0.0);
        let is_lone = negative.len() == 1
            && self.steps(|_, value| value < 0.0) > 1
            && !self.all(|value| value <= turn / 2.0);
        let outside =
            self.0.iter().copied().filter(|&value| !circle.is_bearing(value) || is_lone && value < 0.0);
        circle.code = stats::median(outside).filter(|code| code % 1.0 == 0.0);
        // By the WMO's convention, which gives tens of degrees; or because the wind drops from anywhere.
        let beside_zero = |is_far: bool| {
            self.steps(|a, b| {
                (a == 0.0) != (b == 0.0)
                    && circle.is_bearing(a + b)
                    && (circle.difference(0.0, a + b).abs() > turn / 4.0) == is_far
            })
        };
        let is_conventional =
            self.0.contains(&turn) && self.all(|value| value % (turn / 36.0) == 0.0 || value > turn);
        let has_calm =
            negative.len() <= 1 && (is_conventional || beside_zero(true) > beside_zero(false).max(2));
        let (coded, stray) = (self.share(|v| Some(v) == circle.code), self.share(|v| !circle.is_bearing(v)));
        (coded < 0.5 && stray - coded <= STRAYS).then_some(Circle { has_calm, ..circle })
    }

    /// Whether they go round this circle: from beside its seam they cross over rather than turn back half way.
    pub fn go_round(self, circle: Circle) -> bool {
        const FEWEST_CROSSINGS: usize = 3;
        /// A load that switches between next to nothing and 350 is hardly ever in between.
        const LEAST_BETWEEN: f64 = 0.1;
        if self.0.len() < FEWEST_READINGS
            || !self.all(|v| circle.is_bearing(v) || v == 0.0 || Some(v) == circle.code)
        {
            return false;
        }
        let bearings = || self.0.iter().copied().filter(|&value| circle.is_bearing(value));
        let origin = if bearings().any(|value| value < 0.0) { -0.5 } else { 0.0 };
        // In turns from the seam. Zero itself is what anything that is switched off reads.
        let turns = Vec::from_iter(
            bearings().map(|value| value / circle.turn - origin).filter(|&turns| turns != 0.0),
        );
        let (turns, near) = (Readings(&turns), |turns: f64| turns.min(1.0 - turns) < 0.125);
        let across = |a: f64, b: f64| near(a) && near(b) && a - b > 0.5;
        let (forth, back) = (turns.steps(across), turns.steps(|a, b| across(b, a)));
        let half_turns = turns.steps(|a, b| (near(a) || near(b)) && ((a - b).abs() - 0.5).abs() < 0.0625);
        let reaches = |end: f64| !turns.all(|turns| (turns - end).abs() > 1.0 / 24.0);
        turns.all(|turns| turns <= Circle::ROUNDING)
            && forth.min(back) > 0
            && forth + back >= FEWEST_CROSSINGS.max(half_turns + 1)
            && reaches(0.0)
            && reaches(1.0)
            && turns.share(|turns| turns.min(1.0 - turns) > 1.0 / 18.0) >= LEAST_BETWEEN
    }

    /// Whether they are degrees in steps of ten that cover much of the compass, as weather services report wind.
    pub fn are_reported_winds(self, circle: Circle) -> bool {
        const FEWEST_POINTS: usize = 16;
        let points = self.distinct(|value| Some(value) != circle.code);
        points.len() >= FEWEST_POINTS
            && points.iter().all(|&point| point % 10.0 == 0.0 && (0.0..=360.0).contains(&point))
            && points[points.len() - 1] >= 270.0
            && self.share(|value| value > 150.0) > 0.5
    }
}
