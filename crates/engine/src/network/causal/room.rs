//! How much of the past fits in the network's memory.

use rayon::prelude::*;

use super::{Agent, schedule::WINDOW};
use crate::network::Network;

/// The shortest window that can still tell a fault from a recalibration.
const SHORTEST: usize = 512;
/// The most bytes that a channel's model, links and audience take, on average.
const BESIDE_HISTORY: usize = size_of::<Agent>() + 1700;
/// The bytes of five steps: each has a value and its trust, and one may have a doubted reading too.
const FIVE_STEPS: usize = 5 * (size_of::<f64>() + 1) + size_of::<(u64, f64)>();

/// The length that histories may grow to. Then they drop their oldest fifth.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub steps: usize,
}

impl Room {
    /// The steps that models are fitted to.
    pub fn window(self) -> usize {
        self.steps - self.doubted()
    }

    /// How many doubted readings a history keeps.
    pub fn doubted(self) -> usize {
        self.steps / 5
    }
}

impl Network {
    pub(super) fn room(&self) -> Room {
        let bytes = (self.memory / self.agents.len().max(1)).saturating_sub(BESIDE_HISTORY);
        // Coarse sizes, so that a growing network seldom has to cut every history.
        let fifth = bytes / FIVE_STEPS / 16 * 16;
        Room { steps: 5 * fifth.clamp(SHORTEST / 4, WINDOW / 4) }
    }

    /// Shortens the histories if there have come to be too many for their length.
    pub(in crate::network) fn make_room(&mut self) {
        if self.times.len() >= self.room().steps {
            self.slide();
        }
    }

    /// Forgets what lies before the window.
    pub(super) fn slide(&mut self) {
        let room = self.room();
        self.times.drain(..self.times.len().saturating_sub(room.window()));
        let coming = self.schedule.left().min(room.steps - self.times.len());
        self.agents.par_iter_mut().with_min_len(64).for_each(|agent| agent.history.slide(room, coming));
    }
}
