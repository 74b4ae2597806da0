//! One value from several interchangeable sensors.

use serde::{Deserialize, Serialize};

use super::Conversion;
use crate::network::{Fused, sample::Sample};

/// Interchangeable channels, weighted by the inverse of their noise.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pool {
    /// In the order of the channels. The first gives the unit, which so stays put when the group's lead changes.
    voices: Vec<Voice>,
    /// The gain and offset from the unit of the group's lead to that of the first voice.
    to_first: [f64; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Voice {
    channel: usize,
    to_lead: Conversion,
    noise: f64,
}

impl Pool {
    /// `members` are channels with their conversions to the first.
    pub(crate) fn new(members: Vec<(usize, Conversion)>) -> Option<Self> {
        let lead_noise = Sample::new(members.iter().map(|(_, conversion)| conversion.noise[1])).median();
        let voice = |(channel, to_lead): (usize, Conversion)| Voice {
            channel,
            to_lead,
            noise: if to_lead.noise[0].is_nan() { lead_noise } else { to_lead.noise[0] },
        };
        let mut voices: Vec<Voice> = members.into_iter().map(voice).collect();
        voices.sort_by_key(|voice| (voice.to_lead.curve.is_some(), voice.channel));
        let Conversion { gain, offset, .. } = voices.get(1).and(voices.first())?.to_lead;
        Some(Self { voices, to_first: [gain.recip(), -offset / gain] })
    }

    /// The channel whose unit the fused value has.
    pub fn first(&self) -> usize {
        self.voices[0].channel
    }

    /// The members and their weights, with `values` as the series.
    pub fn describe(&self, values: Vec<f64>) -> Fused {
        let total: f64 = self.voices.iter().map(|voice| voice.noise.recip()).sum();
        let (members, weights) = self.voices.iter().map(|v| (v.channel, v.noise.recip() / total)).unzip();
        Fused { members, weights, values }
    }

    /// Fuses one step. `value(channel)` gives a member's value and whether it is a sound reading.
    ///
    /// A member without one brings its estimate, which carries its usual difference from the others, so the
    /// result does not jump when it drops out.
    pub fn fuse(&self, value: impl Fn(usize) -> (f64, bool), heard: &mut Vec<(f64, f64)>) -> f64 {
        heard.clear();
        let mut any_reading = false;
        for voice in &self.voices {
            let (value, is_reading) = value(voice.channel);
            any_reading |= is_reading;
            heard.extend(Some((voice.to_lead.apply(value), voice.noise)).filter(|heard| heard.0.is_finite()));
        }
        let mean = |heard: &[(f64, f64)]| {
            let (total, weight) =
                heard.iter().fold((0.0, 0.0), |(t, w), (v, noise)| (t + v / noise, w + 1.0 / noise));
            total / weight
        };
        let mut fused = mean(heard);
        let is_outlier = |&(value, noise): &(f64, f64), centre: f64| (value - centre).powi(2) > 25.0 * noise;
        if heard.len() > 2 && heard.iter().any(|voice| is_outlier(voice, fused)) {
            heard.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let (median, median_noise) = heard[heard.len() / 2];
            heard.retain(|&(value, noise)| !is_outlier(&(value, noise + median_noise), median));
            fused = mean(heard);
        }
        if any_reading { self.to_first[0] * fused + self.to_first[1] } else { f64::NAN }
    }
}
