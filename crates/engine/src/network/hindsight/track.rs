//! One channel within one window.

use std::ops::Range;

use super::scan::Finding;
use crate::network::{
    Flag,
    estimate::{Profile, Shape},
    faults::{FlatRun, Habit, Standing, flat_runs},
    kernels,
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
    pub standing: Standing,
    pub findings: Vec<Finding>,
}

impl Track {
    /// Starts out distrusting what the causal pass `flags`.
    pub fn new(mut readings: Vec<f64>, flags: &[Flag], called_compass: bool) -> Self {
        readings
            .iter_mut()
            .for_each(|reading| *reading = if reading.is_finite() { *reading } else { f64::NAN });
        let unless_doubted = |(&reading, flag)| {
            if matches!(flag, &Flag::Suspect | &Flag::Failed) { f64::NAN } else { reading }
        };
        let believed: Vec<f64> = readings.iter().zip(flags).map(unless_doubted).collect();
        let profile = Profile::of(&believed, called_compass);
        let (scores, mut trusted) = (profile.scores(&readings), profile.scores(&believed));
        if profile.shape == Shape::Level {
            kernels::update(
                &mut trusted,
                &scores,
                move |trusted, score| if score.abs() > 5.0 { f32::NAN } else { trusted },
            );
        }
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

    /// How many trusted readings a regression could use.
    pub fn count(&self) -> usize {
        if self.profile.shape.is_linear() { kernels::total(&self.trusted).1 } else { 0 }
    }
}
