//! A channel's recent past, from which its models are refitted.

use sensemble_learn::packed;
use serde::{Deserialize, Serialize};

/// One entry per step of the network's window.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    /// The reading where it was trusted, and otherwise the estimate or NaN.
    #[serde(with = "packed")]
    pub values: Vec<f64>,
    /// The weight of the reading in a fit, out of 255. Zero where there was none to trust.
    #[serde(with = "packed")]
    pub trust: Vec<u8>,
    /// The doubted readings with the numbers of their steps, in case they turn out to be the new normal.
    pub doubted: Vec<(u64, f64)>,
}

impl History {
    pub fn blank(steps: usize) -> Self {
        Self { values: vec![f64::NAN; steps], trust: vec![0; steps], doubted: Vec::new() }
    }

    /// Keeps the last `steps`, with room for `coming` more.
    pub fn slide(&mut self, steps: usize, coming: usize) {
        let excess = self.values.len().saturating_sub(steps);
        self.values.drain(..excess);
        self.trust.drain(..excess);
        self.values.reserve_exact(coming);
        self.trust.reserve_exact(coming);
    }

    /// Unlearns the `steps` before entry `end`, which have turned out to be faulty.
    pub fn retract(&mut self, steps: usize, end: usize) {
        self.values[end.saturating_sub(steps)..end].fill(f64::NAN);
        self.trust[end.saturating_sub(steps)..end].fill(0);
    }

    /// Forgets everything but the doubted readings from step `first` on, and trusts those.
    pub fn begin_again(&mut self, first: u64, steps: u64) {
        let (length, doubted) = (self.values.len(), std::mem::take(&mut self.doubted));
        *self = Self::blank(length);
        for (step, reading) in doubted.into_iter().filter(|&(step, _)| step >= first) {
            if let Some(at) = length.checked_sub((steps - step) as usize) {
                (self.values[at], self.trust[at]) = (reading, u8::MAX);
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
        size_of_val(&self.values[..]) + self.trust.len() + size_of_val(&self.doubted[..])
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
