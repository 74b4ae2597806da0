//! One channel within one window.

use std::{borrow::Cow, ops::Range};

use sensemble_core::{Channel, kernels};

use super::scan::Finding;
use crate::network::{
    Flag,
    estimate::{Profile, Shape},
    faults::{FlatRun, Habit, SETTLING, Standing, flat_runs},
};

pub struct Track {
    /// NaN is missing.
    pub readings: Vec<f64>,
    pub profile: Profile,
    pub scores: Vec<f32>,
    /// The scores that nothing speaks against, and NaN elsewhere.
    pub trusted: Vec<f32>,
    pub habit: Habit,
    /// The runs of equal readings that are too long for the habit.
    pub flat_runs: Vec<(Range<usize>, FlatRun)>,
    /// The rows at which the causal pass began to doubt for as long as a recalibration takes.
    pub changes: Vec<usize>,
    pub standing: Standing,
    pub findings: Vec<Finding>,
}

impl Track {
    /// Starts out distrusting what the causal pass `flags`.
    pub fn new(mut readings: Vec<f64>, flags: &[Flag], channel: &Channel) -> Self {
        readings
            .iter_mut()
            .for_each(|reading| *reading = if reading.is_finite() { *reading } else { f64::NAN });
        let mut believed = readings.clone();
        let (doubted, changes) = doubted(flags);
        for rows in doubted {
            believed[rows].fill(f64::NAN);
        }
        let mut profile = Profile::of(&believed, channel);
        // What the causal pass doubted may have been a direction's first turn through north.
        if profile.shape == Shape::Level && profile.may_wrap() {
            let whole = Profile::of(&readings, channel);
            profile = if whole.shape == Shape::Direction { whole } else { profile };
        }
        let (scores, mut trusted) = (profile.scores(&readings), profile.scores(&believed));
        let habit = Habit::of(&readings, &profile);

        let too_long = |(_, run): &(_, FlatRun)| run.length >= habit.limit(run.value, &profile);
        let flat_runs: Vec<_> = flat_runs(&readings).filter(too_long).collect();
        flat_runs.iter().for_each(|(rows, _)| trusted[rows.clone()].fill(f32::NAN));
        Self {
            readings,
            profile,
            scores,
            trusted,
            habit,
            flat_runs,
            changes,
            standing: Standing::Alone,
            findings: Vec::new(),
        }
    }

    /// Trusts every reading outside `findings`.
    pub fn conclude(&mut self, findings: Vec<Finding>) {
        self.trusted.copy_from_slice(&self.scores);
        for finding in &findings {
            self.trusted[finding.rows.clone()].fill(f32::NAN);
        }
        self.findings = findings;
    }

    /// The scores that its peers see: the trusted ones, except that partners who disagree go on seeing each other.
    pub fn shown(&self) -> Cow<'_, [f32]> {
        if self.standing != Standing::Paired {
            return Cow::Borrowed(&self.trusted);
        }
        let mut shown = self.scores.clone();
        let evident = self
            .findings
            .iter()
            .filter(|finding| !finding.symptom.is_departure())
            .map(|finding| &finding.rows);
        evident
            .chain(self.flat_runs.iter().map(|run| &run.0))
            .for_each(|rows| shown[rows.clone()].fill(f32::NAN));
        Cow::Owned(shown)
    }

    /// The trusted scores, if the channel can have and be a witness.
    pub fn comparable(&self) -> Option<&[f32]> {
        self.profile.shape.is_linear().then_some(&self.trusted)
    }

    /// The trusted scores less the `expected` ones.
    pub fn residuals(&self, expected: &[f32]) -> Vec<f32> {
        kernels::zip(&self.trusted, expected, |score, expected| score - expected)
    }

    /// How many trusted readings a regression could use.
    pub fn count(&self) -> usize {
        self.comparable().map_or(0, |scores| kernels::total(scores).1)
    }
}

/// The rows that the first round should do without, and those at which a long doubt began.
///
/// After a doubt long enough to be a recalibration, that includes the shorter side of the window: a fit to both
/// calibrations at once would suit neither, and show no fault.
fn doubted(flags: &[Flag]) -> (Vec<Range<usize>>, Vec<usize>) {
    let (mut doubted, mut from, mut changes) = (Vec::new(), 0, Vec::new());
    while let Some(skipped) =
        flags[from..].iter().position(|flag| matches!(flag, Flag::Suspect | Flag::Failed))
    {
        let start = from + skipped;
        from = start
            + flags[start..].iter().take_while(|flag| !matches!(flag, Flag::Good | Flag::NotJudged)).count();
        doubted.push(start..from);
        let (before, after) = (0..start, from..flags.len());
        let long = flags[start..from].iter().filter(|&&flag| flag != Flag::Missing).count() >= SETTLING;
        changes.extend(long.then_some(start));
        if long && changes.len() == 1 {
            doubted.push(if before.len() < after.len() { before } else { after });
        }
    }
    (doubted, changes)
}
