//! What a test says, and how much it is believed.

use serde::{Deserialize, Serialize};

use crate::network::findings::Test;

impl Test {
    /// Evidence from this test that can raise a doubt, but not fail a reading.
    pub(in crate::network) fn doubts(self, strength: f32) -> Evidence {
        self.finds(strength, false)
    }

    pub(in crate::network) fn finds(self, strength: f32, conclusive: bool) -> Evidence {
        Evidence { test: self, strength: strength.max(0.0), conclusive }
    }
}

/// What one test makes of some readings.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Evidence {
    pub test: Test,
    /// In multiples of the test's threshold.
    pub strength: f32,
    /// Whether the process itself could not have done it. Only then may a reading be replaced.
    pub conclusive: bool,
}

/// How much each test's evidence counts on one channel. Untaught, each counts once.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Trust([f32; Test::ALL.len()]);

impl Default for Trust {
    fn default() -> Self {
        Self([1.0; _])
    }
}

impl Trust {
    #[inline(always)]
    pub fn of(&self, test: Test) -> f32 {
        self.0[test as usize]
    }

    pub fn set(&mut self, test: Test, trust: f32) {
        self.0[test as usize] = trust.max(0.0);
    }
}
