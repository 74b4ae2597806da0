//! One channel within one window.

use std::ops::Range;

use super::scan::Finding;
use crate::network::{
    Flag,
    estimate::{Profile, Shape},
    faults::{Habit, Standing},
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
    pub flat_runs: Vec<Range<usize>>,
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

        let mut flat_runs = Vec::new();
        if profile.shape == Shape::Level {
            let (mut first, mut last, mut length, mut value) = (0, 0, 0, f64::NAN);
            let present = readings.iter().copied().enumerate().filter(|(_, reading)| !reading.is_nan());
            for (row, reading) in present.chain([(readings.len(), f64::NAN)]) {
                let repeats = reading == value;
                if habit.is_exceeded_by(length) && !repeats && !profile.may_rest_at(value) {
                    flat_runs.push(first..last + 1);
                    trusted[first..=last].fill(f32::NAN);
                }
                first = if repeats { first } else { row };
                (last, length, value) = (row, length * u32::from(repeats) + 1, reading);
            }
        }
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
