//! A channel's recent past, from which its models are refitted.

use std::{collections::VecDeque, ops::Range};

use sensemble_core::packed;
use serde::{Deserialize, Serialize};

/// The length that histories may grow to. Then they drop their oldest fifth.
#[derive(Clone, Copy)]
pub(super) struct Capacity {
    pub steps: usize,
}

impl Capacity {
    /// The steps that models are fitted to.
    pub fn window(self) -> usize {
        self.steps - self.doubted()
    }

    /// How many doubted readings a history keeps.
    pub fn doubted(self) -> usize {
        self.steps / 5
    }
}

/// One entry per step of the network's window.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    /// The reading where it was trusted, and otherwise the estimate or NaN.
    #[serde(with = "packed")]
    pub values: Vec<f64>,
    /// The weight of the reading in a fit, out of 255. Zero where there was none to trust.
    #[serde(with = "packed")]
    pub trust: Vec<u8>,
    /// The latest doubted readings with the numbers of their steps, in case they turn out to be the new normal.
    pub doubted: VecDeque<(u64, f64)>,
}

impl History {
    pub fn blank(steps: usize) -> Self {
        Self { values: vec![f64::NAN; steps], trust: vec![0; steps], doubted: VecDeque::new() }
    }

    /// Keeps the window, with space for `coming` more steps.
    pub fn slide(&mut self, capacity: Capacity, coming: usize) {
        let excess = self.values.len().saturating_sub(capacity.window());
        self.values.drain(..excess);
        self.trust.drain(..excess);
        self.doubted.drain(..self.doubted.len().saturating_sub(capacity.doubted()));
        self.values.shrink_to(capacity.steps);
        self.trust.shrink_to(capacity.steps);
        self.values.reserve_exact(coming);
        self.trust.reserve_exact(coming);
    }

    /// Notes the reading of a step that is not trusted, if there was one.
    #[inline(always)]
    pub fn doubt(&mut self, step: u64, reading: f64, capacity: Capacity) {
        if !reading.is_nan() {
            self.doubted.drain(..(self.doubted.len() + 1).saturating_sub(capacity.doubted()));
            self.doubted.push_back((step, reading));
        }
    }

    /// Unlearns entries that have turned out to be faulty.
    pub fn retract(&mut self, entries: Range<usize>) {
        self.values[entries.clone()].fill(f64::NAN);
        self.trust[entries].fill(0);
    }

    /// Forgets everything but the doubted readings from step `first` on, and trusts those.
    pub fn begin_again(&mut self, first: u64, steps: u64) {
        self.retract(0..self.values.len());
        self.adopt(first, steps, |reading| reading);
    }

    /// Trusts the doubted readings from step `first` on, as `corrected`.
    pub fn adopt(&mut self, first: u64, steps: u64, corrected: impl Fn(f64) -> f64) {
        for (step, reading) in
            std::mem::take(&mut self.doubted).into_iter().filter(|&(step, _)| step >= first)
        {
            if let Some(at) = self.values.len().checked_sub((steps - step) as usize) {
                (self.values[at], self.trust[at]) = (corrected(reading), u8::MAX);
            }
        }
    }

    /// Drops the entries that `readings`, a cleaned copy of the trusted ones, no longer has.
    pub fn keep_only(&mut self, readings: &[f64]) {
        for ((value, trust), _) in
            self.values.iter_mut().zip(&mut self.trust).zip(readings).filter(|(_, r)| r.is_nan())
        {
            (*value, *trust) = (f64::NAN, 0);
        }
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.values[..]) + self.trust.len() + self.doubted.len() * size_of::<(u64, f64)>()
    }

    /// The trusted readings, and NaN elsewhere.
    pub fn trusted(&self) -> Vec<f64> {
        self.values
            .iter()
            .zip(&self.trust)
            .map(|(&value, &trust)| if trust > 0 { value } else { f64::NAN })
            .collect()
    }
}

/// A saved state holds the readings in its stable part, and only the rest of a history among its weights.
impl super::Agent {
    /// Moves out the readings of the window, doubted ones too, after so many `steps` in all.
    pub fn take_readings(&mut self, steps: u64) -> Vec<f64> {
        let History { values, trust, doubted } = &mut self.history;
        let (mut readings, mut estimates) = (std::mem::take(values), Vec::new());
        for (value, _) in readings.iter_mut().zip(&*trust).filter(|(_, trust)| **trust == 0) {
            estimates.push(std::mem::replace(value, f64::NAN));
        }
        for &(step, reading) in &*doubted {
            if let Some(at) = readings.len().checked_sub((steps - step) as usize).filter(|&at| trust[at] == 0)
            {
                readings[at] = reading;
            }
        }
        *values = estimates;
        readings
    }

    /// Puts them back, and says whether they fit.
    pub fn put_readings(&mut self, readings: Vec<f64>) -> bool {
        let History { values, trust, .. } = &mut self.history;
        let mut estimates = std::mem::replace(values, readings).into_iter();
        let mut untrusted = values.iter_mut().zip(&*trust).filter(|(_, trust)| **trust == 0);
        untrusted.all(|(value, _)| estimates.next().map(|estimate| *value = estimate).is_some())
            && values.len() == trust.len()
    }
}
