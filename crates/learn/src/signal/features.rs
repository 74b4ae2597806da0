//! What one node keeps of one event.

use serde::{Deserialize, Serialize};

use super::sampling::Clip;
use super::series::mean;
use super::views::{ChannelFeatures, View};

/// All of a node's channels, in every [`View`] that needs no neighbour.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EventFeatures {
    channels: Vec<Option<ChannelFeatures>>,
}

/// The little that a node tells its neighbours of an event.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    /// The logarithm of the amplitude.
    pub level: f32,
    /// Seconds from the start of the recording.
    pub arrival: f32,
}

impl EventFeatures {
    /// `clips` has a place for each of the node's channels, always in the same order.
    pub fn of(clips: &[Option<Clip>]) -> Self {
        Self { channels: clips.iter().map(|clip| clip.as_ref().map(ChannelFeatures::of)).collect() }
    }

    /// What its neighbours need to know.
    pub fn digest(&self) -> Digest {
        Digest { level: self.mean(|channel| channel.level), arrival: self.mean(|channel| channel.arrival) }
    }

    /// How many times the amplitude rises above the recording's own background.
    pub fn rise(&self) -> f32 {
        self.channels.iter().flatten().map(|channel| channel.rise).fold(1.0, f32::max)
    }

    /// The logarithm of that background's amplitude.
    pub fn background(&self) -> f32 {
        self.mean(|channel| channel.background)
    }

    /// Whether one that was loaded can be compared with others.
    pub(super) fn is_sound(&self) -> bool {
        self.channels.iter().flatten().all(ChannelFeatures::is_sound)
    }

    fn mean(&self, of: fn(&ChannelFeatures) -> f32) -> f32 {
        mean(&self.channels.iter().flatten().map(of).collect::<Vec<_>>())
    }
}

/// An event, with how each neighbour's digest differed from the node's own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Observation {
    pub own: EventFeatures,
    around: Vec<(u32, [f32; 2])>,
}

/// How far apart two observations are in each view. It is NaN where they have nothing in common.
pub(super) type Distances = [f32; View::ALL.len()];

impl Observation {
    pub fn new(own: EventFeatures, around: &[(u32, Digest)]) -> Self {
        let Digest { level, arrival } = own.digest();
        let around =
            around.iter().map(|(node, other)| (*node, [other.level - level, other.arrival - arrival]));
        Self { around: around.filter(|(_, gaps)| gaps.iter().all(|gap| gap.abs() < 1e12)).collect(), own }
    }

    pub fn distances(&self, other: &Self) -> Distances {
        let channels = self.own.channels.iter().zip(&other.own.channels);
        let pairs: Vec<_> = channels.filter_map(|(a, b)| a.as_ref().zip(b.as_ref())).collect();
        let own = ChannelFeatures::distances(&pairs);
        let (mut sums, mut count) = ([0.0; 2], 0.0);
        for (node, here) in &self.around {
            if let Some((_, there)) = other.around.iter().find(|neighbour| neighbour.0 == *node) {
                (0..2).for_each(|gap| sums[gap] += (here[gap] - there[gap]).abs());
                count += 1.0;
            }
        }
        std::array::from_fn(|view| own.get(view).copied().unwrap_or_else(|| sums[view - View::OWN] / count))
    }
}
