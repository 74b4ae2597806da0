//! The gap test: a channel that has stopped reporting, and does not do so by habit.

use serde::{Deserialize, Serialize};

use crate::network::{
    estimate::gaps,
    faults::{Evidence, Finding, POLICY, Test},
};

/// Shorter gaps are dropouts, and no part of a habit.
const SHORTEST_PAUSE: u32 = 6;
/// Pauses are a habit, as nights without rows or laboratory samples are, if they take up this share of the time.
const HABITUAL: f32 = 0.2;

/// A channel's latest pauses, the oldest first: the step at which each began, and its length.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Pauses([[u32; 2]; 3]);

impl Pauses {
    /// Notes a gap of this `length` from step `start`.
    #[inline(always)]
    pub fn note(&mut self, start: u32, length: u32) {
        if length >= SHORTEST_PAUSE {
            self.0 = [self.0[1], self.0[2], [start, length]];
        }
    }

    /// The evidence in a gap of this `length`.
    pub fn evidence(&self, length: u32) -> Evidence {
        let [[first, a], [_, b], [last, c]] = self.0;
        let is_habit = a > 0 && a as f32 + b as f32 >= HABITUAL * last.wrapping_sub(first) as f32;
        let habit = if is_habit { a.min(b).max(a.max(b).min(c)) as f32 } else { 0.0 };
        Test::Silence.doubts(length as f32 / POLICY.shortest_silence.max(POLICY.habit_multiple * habit))
    }
}

/// The silences in `readings`, after the first of them.
pub fn scan(readings: &[f64]) -> Vec<Finding> {
    let gaps: Vec<_> =
        gaps(readings).filter(|gap| gap.start > 0 && gap.len() >= SHORTEST_PAUSE as usize).collect();
    let finding = |at: usize| {
        // Hindsight knows the habit from the first pause on.
        let mut pauses = Pauses::default();
        for other in (at.saturating_sub(3)..gaps.len()).filter(|&other| other != at).take(3) {
            pauses.note(gaps[other].start as u32, gaps[other].len() as u32);
        }
        Finding::growing(gaps[at].clone(), pauses.evidence(gaps[at].len() as u32))
    };
    (0..gaps.len()).map(finding).collect()
}
