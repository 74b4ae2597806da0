//! The strength of an upset: the sum of its channels' soft-thresholded statistics, against its own peak.

use serde::{Deserialize, Serialize};

use super::vote::VOTE;
use crate::{Time, network::findings::Upset};

/// A channel is back to its usual ways below this departure.
const SETTLED: f32 = 0.6;
/// An upset is over when this share of its greatest strength is left.
const REMAINDER: f32 = 0.3;

/// An upset that lasts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Course {
    pub upset: Upset,
    /// Whether each channel is among the upset's.
    is_member: Vec<bool>,
    pub steps: u32,
    peak: f32,
    /// The last step at which it was strong, and how many have come since.
    pub last_strong: Time,
    pub calm: u32,
}

impl Course {
    pub fn new(upset: Upset, now: Time) -> Self {
        let mut is_member = vec![false; upset.channels.iter().max().map_or(0, |last| last + 1)];
        upset.channels.iter().for_each(|&channel| is_member[channel] = true);
        Self { upset, is_member, steps: 0, peak: 0.0, last_strong: now, calm: 0 }
    }

    /// Takes a step, with each channel's departure.
    pub fn follow(&mut self, time: Time, departures: impl ExactSizeIterator<Item = f32>) {
        self.is_member.resize(departures.len(), false);
        let mut strength = 0.0;
        for (channel, (departure, is_member)) in departures.zip(&mut self.is_member).enumerate() {
            if departure > VOTE && !std::mem::replace(is_member, true) {
                self.upset.channels.push(channel);
            }
            strength += if *is_member { (departure - SETTLED).max(0.0) } else { 0.0 };
        }
        (self.steps, self.peak) = (self.steps + 1, self.peak.max(strength));
        (self.last_strong, self.calm) =
            if strength > REMAINDER * self.peak { (time, 0) } else { (self.last_strong, self.calm + 1) };
    }
}
