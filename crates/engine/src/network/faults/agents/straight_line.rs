//! The straight line test: equal steps in a channel that otherwise bends, as when a logger bridges an outage.

use crate::network::faults::{Baseline, Evidence, Finding, POLICY, Run, Stretch, Test};

/// Rounding moves a reading this many resolutions off its line, at most.
const ROUNDING: f64 = 1.05;
/// Among rough neighbours a line counts up to this many times its length.
const MOST_BEND: f32 = 1.5;

/// The slopes from a first reading that pass through all later ones, within rounding (the swinging door).
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Door {
    origin: f64,
    last: f64,
    first: u32,
    slopes: [f64; 2],
    /// The runs on the line, after its first.
    pub runs: u32,
}

impl Door {
    pub fn at(run: &Run) -> Self {
        Self {
            origin: run.value,
            last: run.value,
            first: run.end.wrapping_sub(1),
            slopes: [f64::MIN, f64::MAX],
            runs: 0,
        }
    }

    /// Whether `run` lies on the line too. If so it is taken in.
    #[inline]
    pub fn admits(&mut self, run: &Run, baseline: &Baseline) -> bool {
        let (rise, error) = (run.value - self.origin, ROUNDING * baseline.rounding);
        for step in [run.start, run.end.wrapping_sub(1)] {
            let per_step = f64::from(step.wrapping_sub(self.first)).recip();
            self.slopes = [
                self.slopes[0].max((rise - error) * per_step),
                self.slopes[1].min((rise + error) * per_step),
            ];
        }
        let is_on_line =
            self.slopes[0] <= self.slopes[1] && (run.value - self.last) * (self.last - self.origin) >= 0.0;
        self.runs += u32::from(is_on_line && run.value != self.last);
        self.last = run.value;
        is_on_line
    }
}

/// Whether three runs could be on one line.
#[inline(always)]
pub fn is_straight([a, b, c]: [f64; 3], baseline: &Baseline) -> bool {
    ((c - b) - (b - a)).abs() <= 2.0 * ROUNDING * baseline.rounding && (c - b) * (b - a) > 0.0
}

/// How much `runs` bend from step to step, in thresholds.
pub fn bend(runs: &[Run], baseline: &Baseline) -> f32 {
    let bends = runs.windows(3).map(|three| (three[2].value - 2.0 * three[1].value + three[0].value).abs());
    // A line may begin with a jump, and that is no bend.
    let (sum, most) = bends.fold((0.0, 0.0f64), |(sum, most), bend| (sum + bend, most.max(bend)));
    ((sum - most) / runs.len().saturating_sub(3).max(1) as f64 / baseline.rounding / POLICY.neighbours_bend)
        as f32
}

/// The evidence in a line of so many `runs`, whose neighbours `bend` so much.
pub fn evidence(runs: u32, bend: f32) -> Evidence {
    // A smooth channel is straight by itself for a while: the smoother, the longer.
    Test::StraightLine.finds(runs as f32 / POLICY.shortest_line * (bend * bend).min(MOST_BEND), bend >= 1.0)
}

pub fn scan(runs: &[Run], baseline: &Baseline) -> Vec<Finding> {
    let (mut findings, mut start) = (Vec::new(), 0);
    while let Some(skipped) =
        runs[start..].windows(3).position(|three| is_straight([0, 1, 2].map(|k| three[k].value), baseline))
    {
        start += skipped;
        let mut door = Door::at(&runs[start]);
        let end = start + runs[start + 1..].iter().take_while(|run| door.admits(run, baseline)).count();
        if MOST_BEND * door.runs as f32 >= POLICY.faintest * POLICY.shortest_line {
            // The readings at its two ends are real.
            let stretch = Stretch::of(runs, start + 1..end);
            let bend = bend(stretch.before, baseline).midpoint(bend(stretch.after, baseline));
            findings.push(Finding::growing(stretch.rows(), evidence(door.runs, bend)));
        }
        start = end.max(start + 1);
    }
    // Readings that were interpolated from a slower step are straight throughout.
    let straight: usize = findings.iter().map(|finding| finding.rows.len()).sum();
    if findings.len() >= POLICY.recurrences && 2 * straight > runs.len() { Vec::new() } else { findings }
}
