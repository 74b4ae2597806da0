//! The station test: what the other channels of one logger did at the same time.

use super::flat_line::FlatLine;
use crate::network::{
    faults::{Evidence, POLICY, Test},
    identity::Identity,
};

/// The sets of channels that can freeze or fail together: those of each source, and all of them.
#[derive(Clone, Debug, Default)]
pub struct Stations {
    /// The named ones, and last the whole network.
    pub members: Vec<Vec<usize>>,
}

impl Stations {
    /// Only channels that measure and testify take part.
    pub fn of(identities: &[Identity]) -> Self {
        let measures =
            |&channel: &usize| identities[channel].testifies && !identities[channel].nature.is_control;
        let all: Vec<usize> = (0..identities.len()).filter(measures).collect();
        let source = |channel: &usize| &identities[*channel].channel.source;
        let mut named: Vec<usize> =
            all.iter().copied().filter(|channel| !source(channel).is_empty()).collect();
        named.sort_by_key(source);
        let stations = named.chunk_by(|a, b| source(a) == source(b)).map(<[usize]>::to_vec);
        Self { members: stations.filter(|members| members.len() > 1).chain([all]).collect() }
    }

    pub fn named(&self) -> &[Vec<usize>] {
        &self.members[..self.members.len().saturating_sub(1)]
    }
}

/// The evidence that a logger repeats its last row, from the flat `lines` of all its channels with their readings meanwhile.
///
/// Each channel alone might be still by chance, so their missed changes are pooled.
pub fn freeze(lines: impl Iterator<Item = (FlatLine, u32)>) -> Evidence {
    let (mut missed, mut habit, mut count, mut length) = (0.0, f32::MAX, 0, 0);
    for (line, readings) in lines.filter(|(line, _)| !line.is_resting && line.missed > 0.0) {
        missed += line.missed_within(readings);
        (habit, count, length) = (habit.min(line.habit), count + 1, length.max(readings));
    }
    // Together they are still for less long than the liveliest of them.
    let habit = 1.0 + (habit - 1.0) / count as f32;
    let strength = (missed / POLICY.missed_changes).min(length as f32 / (POLICY.habit_multiple * habit));
    Test::Station.finds(if count >= 2 { strength } else { 0.0 }, true)
}

/// The evidence against a channel of a station with so many `channels`, while `failing` others are flagged.
///
/// Probes for water are corrected for temperature, so they are only as good as their station's thermometer.
pub fn association(failing: usize, channels: usize, lost_its_thermometer: bool) -> Evidence {
    let needed = (POLICY.failing_channels as f32).max(POLICY.failing_share * channels as f32);
    Test::Station.doubts((failing as f32 / needed).max(f32::from(lost_its_thermometer)))
}
