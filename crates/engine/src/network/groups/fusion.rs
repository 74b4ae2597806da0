//! One value from several interchangeable sensors.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Conversion;
use crate::{
    Block,
    network::{Checked, CheckedChannel, Flag, Fused},
};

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
    weight: f64,
}

impl Pool {
    /// `members` are channels with their conversions to the first.
    pub(crate) fn new(members: Vec<(usize, Conversion)>) -> Option<Self> {
        let voice = |(channel, to_lead): (usize, Conversion)| Voice {
            channel,
            to_lead,
            weight: to_lead.noise[0].recip(),
        };
        let mut voices: Vec<Voice> = members.into_iter().map(voice).collect();
        voices.sort_by_key(|voice| (voice.to_lead.curve.is_some(), voice.channel));
        let Conversion { gain, offset, .. } = voices.get(1).and(voices.first())?.to_lead;
        Some(Self { voices, to_first: [gain.recip(), -offset / gain] })
    }

    /// Writes these `rows` of the pool's series in `checked`, which has their verdicts. `heard` is working memory.
    pub fn fuse(
        &self,
        block: &Block,
        rows: Range<usize>,
        checked: &mut Checked,
        heard: &mut Vec<(f64, f64)>,
    ) {
        let Checked { channels, fused, .. } = checked;
        let found = fused.binary_search_by_key(&self.voices[0].channel, |series| series.members[0]);
        let (Ok(at) | Err(at)) = found;
        let mut values =
            if found.is_ok() { fused.remove(at).values } else { vec![f64::NAN; block.times.len()] };
        rows.for_each(|row| values[row] = self.value(block, channels, row, heard));
        fused.insert(at, self.describe(values));
    }

    /// The pool's series over all of `block`.
    pub fn series(&self, block: &Block, channels: &[CheckedChannel]) -> Fused {
        let mut heard = Vec::new();
        self.describe(
            (0..block.times.len()).map(|row| self.value(block, channels, row, &mut heard)).collect(),
        )
    }

    fn describe(&self, values: Vec<f64>) -> Fused {
        let total: f64 = self.voices.iter().map(|voice| voice.weight).sum();
        let members = self.voices.iter().map(|voice| voice.channel).collect();
        Fused { members, weights: self.voices.iter().map(|voice| voice.weight / total).collect(), values }
    }

    /// A member without a sound reading brings its estimate, which carries its usual difference from the others,
    /// so the result does not jump when it drops out.
    #[inline(always)]
    fn value(
        &self,
        block: &Block,
        channels: &[CheckedChannel],
        row: usize,
        heard: &mut Vec<(f64, f64)>,
    ) -> f64 {
        let mut any_sound = false;
        heard.clear();
        heard.extend(self.voices.iter().map(|&Voice { channel, ref to_lead, weight }| {
            let sound = matches!(channels[channel].flags[row], Flag::Good | Flag::NotJudged);
            any_sound |= sound;
            let value = if sound { block.columns[channel][row] } else { channels[channel].estimates[row] };
            let value = to_lead.apply(value);
            if value.is_finite() { (value, weight) } else { (0.0, 0.0) }
        }));
        if any_sound { self.to_first[0] * consensus(heard) + self.to_first[1] } else { f64::NAN }
    }
}

/// The mean of values weighted by the inverse of their noise, without those that the majority contradicts.
pub fn consensus(heard: &mut Vec<(f64, f64)>) -> f64 {
    let is_outlier = |(value, weight): (f64, f64), centre: f64| (value - centre).powi(2) * weight > 25.0;
    let all = weighted_mean(heard);
    if !heard.iter().fold(false, |any, &voice| any | is_outlier(voice, all)) {
        return all;
    }
    heard.retain(|&(_, weight)| weight > 0.0);
    if heard.len() < 3 {
        return all;
    }
    let middle = heard.len() / 2;
    let (median, median_weight) = *heard.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0)).1;
    heard.retain(|&(value, weight)| {
        !is_outlier((value, weight * median_weight / (weight + median_weight)), median)
    });
    weighted_mean(heard)
}

/// The mean of values, each with its weight.
pub fn weighted_mean(heard: &[(f64, f64)]) -> f64 {
    let (total, weight) =
        heard.iter().fold((0.0, 0.0), |sums, (value, weight)| (sums.0 + value * weight, sums.1 + weight));
    total / weight
}
