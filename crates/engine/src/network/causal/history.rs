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
}

impl History {
    pub fn blank(steps: usize) -> Self {
        Self { values: vec![f64::NAN; steps], trust: vec![0; steps] }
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

    /// The trusted readings, and NaN elsewhere.
    pub fn trusted(&self) -> Vec<f64> {
        self.values
            .iter()
            .zip(&self.trust)
            .map(|(&value, &trust)| if trust > 0 { value } else { f64::NAN })
            .collect()
    }
}
