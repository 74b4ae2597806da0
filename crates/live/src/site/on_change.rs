//! Report by exception: whether a sensor sends only when its value changes, so that its silence means "the same".

use std::collections::VecDeque;

use sensemble::Time;
use serde::{Deserialize, Serialize};

/// The readings that are remembered, and how many more it takes to judge them again.
const RECENT: usize = 64;
const JUDGE_EVERY: u8 = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OnChange {
    /// For each recent reading, the silence before it and the size of its change.
    recent: VecDeque<(i64, f32)>,
    unjudged: u8,
    /// The longest silence that still means "the same". Past it, the sensor has probably died.
    pub patience: Option<Time>,
}

impl OnChange {
    /// Notes a reading. `is_declared` says that its sender is known to report on change.
    pub fn note(&mut self, silence: i64, change: f64, is_declared: bool) {
        if self.recent.len() == RECENT {
            self.recent.pop_front();
        }
        self.recent.push_back((silence, change.abs() as f32));
        self.unjudged = (self.unjudged + 1) % JUDGE_EVERY;
        if self.unjudged == 0 {
            self.patience = (is_declared || self.has_threshold()).then(|| 2 * self.long_silence());
        }
    }

    /// A sensor on a timer changes by its smallest amount about as often as it repeats itself, or hardly ever if
    /// it is finely resolved. One that waits for a change crowds against that amount, and keeps no beat.
    fn has_threshold(&self) -> bool {
        let changes = || self.recent.iter().map(|&(_, change)| change);
        let least = changes().filter(|&change| change > 0.0).fold(f32::INFINITY, f32::min);
        let repeats = changes().filter(|&change| change == 0.0).count();
        let crowd = changes().filter(|&change| change > 0.0 && change < 1.5 * least).count();
        let pairs = self.recent.iter().zip(self.recent.iter().skip(1));
        let off_beat = pairs.filter(|((one, _), (next, _))| 2 * one.max(next) > 3 * one.min(next)).count();
        2 * crowd > self.recent.len() && 4 * repeats < crowd && 4 * off_beat > self.recent.len()
    }

    /// The second longest, as the longest may have been an outage.
    fn long_silence(&self) -> i64 {
        let top_two = |(first, second): (i64, i64), &(silence, _): &(i64, f32)| {
            (first.max(silence), second.max(first.min(silence)))
        };
        self.recent.iter().fold((0, 0), top_two).1
    }
}
