//! The tests of a channel's own record, as its readings come.

use serde::{Deserialize, Serialize};

use crate::network::faults::{
    Baseline, Evidence, Moment, Nature, POLICY, Run, Stretch, Test,
    agents::{
        excursion,
        flat_line::{self, FlatLine},
        gross_range::Possible,
        noise::{self, Zigzags},
        silence::Pauses,
        spike,
        straight_line::{self, Door},
    },
    process,
};

/// How many runs of a window its baseline is taken from.
const SAMPLE: usize = 96;
/// With this many runs to go by, a leap must go twice as far.
const YOUNG: f32 = 100.0;
/// With less youth than this, it knows the channel's range.
const GROWN: f32 = 0.25;
/// How many earlier leaps are remembered.
const LEAPS: usize = 4;

/// Evidence against the readings since some moment.
#[derive(Clone, Copy, Debug)]
pub struct Doubt {
    pub evidence: Evidence,
    pub since: Moment,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Screen {
    pub baseline: Option<Baseline>,
    /// The step that could begin a spike, the zigzag that counts as noise, and the allowance for a short past.
    least_leap: f64,
    least_zigzag: f64,
    youth: f32,
    may_bend: bool,
    /// The present run, when it began, and when its last reading came.
    pub run: Run,
    pub run_began: Moment,
    last_read: Moment,
    /// The runs before it, in a ring, without those of a leap.
    earlier: [Run; Run::AROUND],
    pushed: usize,
    /// The value of the last long run at each end of the bulk.
    held: [Option<f64>; 2],
    /// The readings since a leap that is still in doubt, when it was, and the latest leaps.
    pub away: u32,
    leapt: Moment,
    leaps: [[f64; 2]; LEAPS],
    /// The straight line that the latest runs are on, when it began, and how the runs before it bent.
    line: Option<(Door, Moment, f32)>,
    zigzags: Zigzags,
    noisy_since: Moment,
    pauses: Pauses,
}

impl Screen {
    /// Renews the baseline from a window of trusted `readings`, keeping this share of what lay outside it.
    pub fn learn(&mut self, readings: &[f64], nature: &Nature, per_day: f32, kept: f64) {
        let runs = Run::encode(readings);
        let Some(new) = Baseline::of(&runs, nature, per_day, SAMPLE).filter(|_| !nature.is_control) else {
            return;
        };
        let baseline = self.baseline.map_or(new, |earlier| new.after(&earlier, kept));
        (self.least_leap, self.least_zigzag) =
            (spike::least_height(&baseline), noise::limit(&baseline, nature));
        self.may_bend = baseline.may_bend(nature);
        (self.baseline, self.youth) = (Some(baseline), YOUNG / runs.len() as f32);
    }

    /// Takes in a step, and gives the strongest doubt but for a flat line's, on which other channels have a say.
    #[inline(always)]
    pub fn observe(&mut self, now: Moment, reading: f64, nature: &Nature, step: i64) -> Option<Doubt> {
        let gap = (now.step as u32).wrapping_sub(self.run.end);
        if reading.is_nan() {
            let since =
                Moment { time: self.last_read.time.saturating_add(step), step: self.last_read.step + 1 };
            let evidence = self.pauses.evidence(gap.saturating_add(1));
            return (self.run.count > 0 && evidence.strength >= POLICY.faintest)
                .then_some(Doubt { evidence, since });
        }
        if gap > 0 && self.run.count > 0 {
            self.pauses.note(self.run.end, gap);
        }
        self.last_read = now;
        let repeats = reading == self.run.value && self.run.count > 0;
        if repeats {
            (self.run.end, self.run.count) =
                ((now.step as u32).wrapping_add(1), self.run.count.saturating_add(1));
        } else {
            if self.run.count >= POLICY.shortest_flat
                && let Some(end) = self.baseline.as_ref().and_then(|baseline| baseline.end_at(self.run.value))
            {
                self.held[end] = Some(self.run.value);
            }
            if self.away == 0 && self.run.count > 0 {
                self.pushed += 1;
                self.earlier[self.pushed % Run::AROUND] = self.run;
            }
            (self.run, self.run_began) = (Run::at(now.step as u32, reading), now);
        }
        let Some(baseline) = &self.baseline else {
            return self.impossible(Possible::new(nature, f64::NAN), nature);
        };

        let values = [self.before(1).value, self.before(0).value, reading];
        let leaps = !repeats && (reading - values[1]).abs() > self.least_leap;
        let is_straight = !repeats & self.may_bend & straight_line::is_straight(values, baseline);
        if !repeats && self.away == 0 && !baseline.possible.excludes(values[1]) {
            self.noisy_since = if self.zigzags.is_quiet() { now } else { self.noisy_since };
            self.zigzags.add(values, self.least_zigzag);
        }
        // Nearly every reading ends here.
        let is_quiet =
            !leaps & (self.away == 0) & self.zigzags.is_quiet() & !baseline.possible.excludes(reading);
        if is_quiet & !is_straight & self.line.is_none() {
            None
        } else {
            self.examine(*baseline, nature, leaps, is_straight)
        }
    }

    /// The run so many places before the last one.
    #[inline(always)]
    fn before(&self, places: usize) -> &Run {
        &self.earlier[self.pushed.wrapping_sub(places) % Run::AROUND]
    }

    /// `test` of the present run, with those before it.
    fn test<T>(&self, test: impl FnOnce(Stretch) -> T) -> T {
        let before: [Run; Run::AROUND] = std::array::from_fn(|k| *self.before(Run::AROUND - 1 - k));
        test(Stretch {
            before: &before[Run::AROUND.saturating_sub(self.pushed)..],
            inside: &[self.run],
            after: &[],
        })
    }

    #[inline(always)]
    fn impossible(&self, possible: Possible, nature: &Nature) -> Option<Doubt> {
        let doubt = || Doubt { evidence: possible.evidence(self.run.value, nature), since: self.run_began };
        possible.excludes(self.run.value).then(doubt)
    }

    fn examine(
        &mut self,
        baseline: Baseline,
        nature: &Nature,
        leaps: bool,
        is_straight: bool,
    ) -> Option<Doubt> {
        let leap = (!nature.is_direction && (leaps || self.away > 0))
            .then(|| self.leap(&baseline, nature))
            .flatten();
        let line = self.straight_line(&baseline, is_straight);
        let noise = Doubt { evidence: self.zigzags.evidence(), since: self.noisy_since };
        let impossible = self.impossible(baseline.possible, nature);
        let doubts = [impossible, line, Some(noise), leap].into_iter().flatten();
        doubts.filter(|doubt| doubt.evidence.strength >= POLICY.faintest).reduce(Doubt::or)
    }

    fn straight_line(&mut self, baseline: &Baseline, is_straight: bool) -> Option<Doubt> {
        let run = self.run;
        self.line.take_if(|(door, ..)| !door.admits(&run, baseline));
        if self.line.is_none() && is_straight && run.count == 1 {
            let bend = self.test(|stretch| straight_line::bend(stretch.before, baseline));
            self.line = Some((Door::at(&run), self.run_began, bend));
        }
        self.line
            .map(|(door, since, bend)| Doubt { evidence: straight_line::evidence(door.runs, bend), since })
    }

    /// Until it returns, a leap may be a change of level. So only one that is beyond reason fails, or lasts.
    fn leap(&mut self, baseline: &Baseline, nature: &Nature) -> Option<Doubt> {
        let (leap, is_new) = ([self.before(0).value, self.run.value], self.away == 0);
        let is_far = excursion::is_outside(leap[1], baseline) && !baseline.rests_at(leap[1]);
        let is_sharp = baseline.beyond(leap[0]) < POLICY.sharp * baseline.beyond(leap[1]);
        let as_excursion =
            excursion::evidence(leap[1], usize::from(is_far && is_sharp), false, baseline, nature);
        let as_spike = self.test(|stretch| spike::evidence(stretch, baseline, nature));
        // From outside the bulk, a leap is a return or part of an event.
        let is_return = excursion::is_outside(leap[0], baseline);
        let is_brief = (self.away as f32) < POLICY.longest_spike as f32 * baseline.hold && !is_return;
        let mut evidence = match as_excursion.strength >= 1.0 && (self.away as usize) < POLICY.settling {
            true => {
                Evidence { conclusive: process::is_beyond_reason(leap[1], baseline, nature), ..as_excursion }
            }
            false => Test::Spike.doubts(if is_brief { as_spike.strength } else { 0.0 }),
        };
        evidence.strength /= 1.0 + self.youth;
        if is_new && evidence.strength >= POLICY.faintest {
            self.leaps.rotate_right(1);
            (self.leaps[0], self.leapt) = (leap, self.run_began);
        }
        let (stands, conclusive) =
            process::recurrence(self.leaps[0], false, self.leaps[1..].iter().copied(), LEAPS - 1, nature);
        self.away = if stands && evidence.strength >= POLICY.faintest { self.away + 1 } else { 0 };
        evidence.conclusive &= conclusive;
        (self.away > 0).then_some(Doubt { evidence, since: self.leapt })
    }

    /// Whether it has seen too little to know the ends of the channel's range.
    pub fn is_young(&self) -> bool {
        self.youth > GROWN
    }

    /// Where the present value lies in the bulk, from 0 to 1.
    pub fn position(&self) -> Option<f64> {
        self.baseline.map(|baseline| (self.run.value - baseline.low) / baseline.width())
    }

    /// The value before the leap that is in doubt.
    pub fn last_sound(&self) -> f64 {
        self.before(0).value
    }

    /// The present run as a flat line.
    pub fn flat_line(&self, nature: &Nature) -> Option<FlatLine> {
        let is_recurring = self.is_young() || self.held.contains(&Some(self.run.value));
        self.baseline
            .as_ref()
            .map(|baseline| self.test(|stretch| FlatLine::of(stretch, is_recurring, baseline, nature)))
    }

    /// The doubt in a run of equal readings. `peers_moved` says whether the channel's like went on changing.
    #[inline]
    pub fn stuck(&self, nature: &Nature, peers_moved: impl FnOnce() -> bool) -> Option<Doubt> {
        let evidence = match &self.baseline {
            None => flat_line::never_moved(self.run.count, nature),
            Some(baseline) if flat_line::is_habitual(&self.run, baseline) || baseline.is_monotonic => {
                return None;
            }
            Some(_) => self.flat_line(nature)?.evidence(nature, peers_moved),
        };
        (evidence.strength >= POLICY.faintest).then_some(Doubt { evidence, since: self.run_began })
    }
}

impl Doubt {
    /// The one that earns the worse flag, and this one if they earn the same.
    pub fn or(self, other: Self) -> Self {
        let rank = |doubt: &Self| POLICY.verdict(doubt.evidence, &Default::default()).map(|flag| flag as u8);
        if rank(&other) > rank(&self) { other } else { self }
    }
}
