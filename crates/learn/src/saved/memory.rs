//! A replay memory: the steps that a committee has taken, in the user's own units.

use serde::{Deserialize, Serialize};

use super::ring::{Ring, Room};
use super::{Unsound, require};

/// The columns before a row's inputs.
const STEP: usize = 0;
const LABEL: usize = 1;
/// The steps that had been taken when the label came.
const ARRIVAL: usize = 2;
const INPUTS: usize = 3;

/// An earlier step is kept if a label lies this many steps after it. That sketches the history behind a sparse label.
const LAGS: [usize; 8] = [0, 1, 2, 4, 8, 16, 32, 64];
/// `f64` counts exactly up to here.
const MOST_STEPS: u64 = 1 << 53;

/// Each row is a step's number, its label, the steps that had been taken when that came, and its inputs.
/// NaN is missing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    /// The steps taken so far, which are numbered from zero.
    steps: u64,
    /// Every one of the latest steps.
    recent: Ring,
    /// Of those before, the labelled ones and a few that led up to each.
    earlier: Ring,
}

/// One step of a [`Memory`].
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub number: u64,
    pub inputs: &'a [f64],
    /// The steps that had been taken when it came, and its value.
    pub label: Option<(u64, f64)>,
}

impl<'a> Step<'a> {
    fn of(row: &'a [f64]) -> Self {
        let label = row[LABEL].is_finite().then_some((row[ARRIVAL] as u64, row[LABEL]));
        Self { number: row[STEP] as u64, inputs: &row[INPUTS..], label }
    }
}

/// The two rings share `bytes` equally.
fn half(bytes: usize) -> Room {
    Room { rows: Memory::MOST_ROWS, bytes: bytes / 2 }
}

impl Memory {
    /// In each ring.
    pub const MOST_ROWS: usize = 4096;

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The most inputs that a step has had.
    pub fn width(&self) -> usize {
        self.recent.columns().max(self.earlier.columns()).saturating_sub(INPUTS)
    }

    /// Whether every step from this one on is remembered.
    pub fn is_recent(&self, step: u64) -> bool {
        self.steps - step <= self.recent.len() as u64
    }

    /// Notes the next step, and keeps within `bytes`.
    pub fn push(&mut self, inputs: &[f64], bytes: usize) {
        let is_labelled = |&lag: &usize| lag < self.recent.len() && !self.recent.row(lag)[LABEL].is_nan();
        if self.recent.is_full(half(bytes)) && LAGS.iter().any(is_labelled) {
            self.earlier.push(self.recent.row(0), &[], half(bytes));
        }
        self.recent.push(&[self.steps as f64, f64::NAN, f64::NAN], inputs, half(bytes));
        self.steps += 1;
    }

    /// Notes the `label` of an earlier `step`. Its `inputs` are asked for if it is no longer recent.
    pub fn label(&mut self, step: u64, label: f64, inputs: impl FnOnce() -> Vec<f64>, bytes: usize) {
        let head = [step as f64, label, self.steps as f64];
        match (self.recent.len() as u64).checked_sub(self.steps - step) {
            Some(row) => self.recent.row_mut(row as usize)[..INPUTS].copy_from_slice(&head),
            None => self.earlier.push(&head, &inputs(), half(bytes)),
        }
    }

    /// The steps that it remembers, in order.
    pub fn in_order(&self) -> Vec<Step<'_>> {
        let mut steps = Vec::from_iter(self.earlier.rows().chain(self.recent.rows()).map(Step::of));
        // A label that came very late has a row of its own.
        steps.sort_by_key(|step| (step.number, step.label.is_none()));
        steps.dedup_by_key(|step| step.number);
        steps
    }

    pub fn last(&self) -> Option<Step<'_>> {
        self.recent.rows().next_back().map(Step::of)
    }

    /// Checks a loaded memory, whose labels must pass `is_label`.
    pub fn check(&self, is_label: impl Fn(f64) -> bool) -> Result<(), Unsound> {
        let steps = self.steps as f64;
        let is_sound = |row: &[f64]| match *row {
            [step, label, arrival, ..] => {
                (0.0..steps).contains(&step)
                    && (label.is_nan() || is_label(label) && (step + 1.0..=steps).contains(&arrival))
            }
            _ => false,
        };
        require(
            self.steps < MOST_STEPS && self.earlier.rows().chain(self.recent.rows()).all(is_sound),
            "a remembered row has an impossible step or label",
        )?;
        let numbers = (1..=self.recent.len()).rev().map(|age| steps - age as f64);
        require(self.recent.rows().map(|row| row[STEP]).eq(numbers), "its latest rows are not consecutive")
    }

    pub fn footprint(&self) -> usize {
        self.recent.footprint() + self.earlier.footprint()
    }
}
