//! When to learn: at fixed step counts, often while any channel is young and then ever more rarely.

use serde::{Deserialize, Serialize};

/// How many steps the models are fitted to, where memory allows.
pub const WINDOW: usize = 2048;
/// How many steps a link's strength is averaged over, so that groups outlast a season.
const LINK_MEMORY: u64 = 16_384;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Schedule {
    steps: u64,
    /// The step counts at the next refit, the last survey of the links, and the newest witness's first reading.
    due: u64,
    surveyed: u64,
    last_added: u64,
}

impl Schedule {
    pub const START: Self = Self { steps: 0, due: 16, surveyed: 0, last_added: 0 };

    /// The steps taken so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The steps left until the next refit.
    pub fn left(&self) -> usize {
        (self.due - self.steps) as usize
    }

    pub fn pass(&mut self) {
        self.steps += 1;
    }

    /// Brings the next refit forward for a channel whose first reading comes `ahead` steps from now.
    pub fn add_witness(&mut self, ahead: usize) {
        self.last_added = self.steps + ahead as u64;
        self.due = self.due.min(self.last_added + 64);
    }

    /// Sets the next refit, and says whether this one should survey the links too.
    pub fn renew(&mut self) -> bool {
        let (steps, age) = (self.steps, self.steps - self.last_added);
        // Channels that arrive one by one must not keep a large network refitting all the time.
        let period = age.max(steps.min(256)) / 3;
        self.due = steps + period.clamp(8, (steps / 8).clamp(512, 1536));
        steps - self.surveyed >= (age / 2).max(steps / 16).min(WINDOW as u64)
    }

    /// The share of all that is known of the links for which a survey now would count.
    pub fn survey_weight(&self) -> f32 {
        let new = if self.steps <= WINDOW as u64 { self.steps } else { self.steps - self.surveyed };
        new.max(1) as f32 / self.steps.clamp(1, LINK_MEMORY) as f32
    }

    pub fn note_survey(&mut self) {
        self.surveyed = self.steps;
    }
}
