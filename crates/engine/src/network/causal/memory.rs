//! How much of the past fits in the network's memory.

use rayon::prelude::*;

use super::{Agent, history::Capacity, schedule::WINDOW};
use crate::network::{Network, upsets::Monitor};

/// The shortest window that can still tell a fault from a recalibration.
const SHORTEST: usize = 512;
/// The most bytes that a channel's model, links and dependents take, on average.
const BESIDE_HISTORY: usize = size_of::<Agent>() + Monitor::BYTES_PER_CHANNEL + 2100;
/// The bytes of five steps: each has a value and its trust, and one may have a doubted reading too.
const FIVE_STEPS: usize = 5 * (size_of::<f64>() + 1) + size_of::<(u64, f64)>();

impl Network {
    pub(super) fn capacity(&self) -> Capacity {
        let bytes = (self.memory / self.agents.len().max(1)).saturating_sub(BESIDE_HISTORY);
        // Coarse sizes, so that a growing network seldom has to cut every history.
        let fifth = bytes / FIVE_STEPS / 16 * 16;
        Capacity { steps: 5 * fifth.clamp(SHORTEST / 4, WINDOW / 4) }
    }

    /// Shortens the histories if there have come to be too many for their length.
    pub(in crate::network) fn fit_memory(&mut self) {
        if self.times.len() >= self.capacity().steps {
            self.slide();
        }
    }

    /// Forgets what lies before the window.
    pub(super) fn slide(&mut self) {
        let capacity = self.capacity();
        self.times.drain(..self.times.len().saturating_sub(capacity.window()));
        let coming = self.schedule.left().min(capacity.steps - self.times.len());
        self.agents.par_iter_mut().with_min_len(64).for_each(|agent| agent.history.slide(capacity, coming));
    }
}
