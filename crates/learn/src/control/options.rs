//! What a user can choose about a controller.

use serde::{Deserialize, Serialize};

/// How to make a [`Controller`](super::Controller).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ControlOptions {
    /// The bytes that it may grow to, apart from about 200 for each input and choice.
    pub memory: usize,
    /// Equal seeds give equal results.
    pub seed: u64,
}

impl ControlOptions {
    /// The smallest budget for each discrete choice. Half of it is for what does not grow with time.
    pub const LEAST_MEMORY: usize = 400_000;
}

impl Default for ControlOptions {
    fn default() -> Self {
        Self { memory: 128_000_000, seed: 0 }
    }
}
