//! Inverse-variance weighting of interchangeable sensors, with outliers rejected against the median.

use std::ops::Range;

use sensemble_core::Limits;
use serde::{Deserialize, Serialize};

use super::Conversion;
use crate::{
    Block,
    network::{Checked, CheckedChannel, Flag, Fused, identity::Identity},
};

/// A value this many of its standard deviations from the rest is left out.
const OUTLIER: f64 = 5.0;

/// Values with their weights.
type Weighted = Vec<(f64, f64)>;

/// Interchangeable channels, weighted by the inverse of their noise.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fusion {
    /// In the order of the channels. The first gives the unit, which so stays put when the group's lead changes.
    inputs: Vec<Input>,
    /// The gain and offset from the unit of the group's lead to that of the first input.
    to_first: [f64; 2],
    /// Those of the first input.
    limits: Limits,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Input {
    channel: usize,
    to_lead: Conversion,
    weight: f64,
}

impl Fusion {
    /// `members` are channels with their conversions to the first.
    pub(crate) fn new(members: Vec<(usize, Conversion)>, identities: &[Identity]) -> Option<Self> {
        let input =
            |(channel, c): (usize, Conversion)| Input { channel, to_lead: c, weight: c.noise[0].recip() };
        let mut inputs: Vec<Input> = members.into_iter().map(input).collect();
        inputs.sort_by_key(|input| (input.to_lead.curve.is_some(), input.channel));
        let Conversion { gain, offset, .. } = inputs.get(1).and(inputs.first())?.to_lead;
        let limits = identities[inputs[0].channel].channel.limits;
        Some(Self { inputs, to_first: [gain.recip(), -offset / gain], limits })
    }

    /// Writes these `rows` of the fused series in `checked`, which has their verdicts.
    pub fn fuse(&self, block: &Block, rows: Range<usize>, checked: &mut Checked, scratch: &mut Weighted) {
        let Checked { channels, fused, .. } = checked;
        let found = fused.binary_search_by_key(&self.inputs[0].channel, |series| series.members[0]);
        let (Ok(at) | Err(at)) = found;
        let mut values =
            if found.is_ok() { fused.remove(at).values } else { vec![f64::NAN; block.times.len()] };
        rows.for_each(|row| values[row] = self.value(block, channels, row, scratch));
        fused.insert(at, self.describe(values));
    }

    /// The fused series over all of `block`.
    pub fn series(&self, block: &Block, channels: &[CheckedChannel]) -> Fused {
        let mut weighted = Vec::new();
        self.describe(
            (0..block.times.len()).map(|row| self.value(block, channels, row, &mut weighted)).collect(),
        )
    }

    fn describe(&self, values: Vec<f64>) -> Fused {
        let total: f64 = self.inputs.iter().map(|input| input.weight).sum();
        let members = self.inputs.iter().map(|input| input.channel).collect();
        Fused { members, weights: self.inputs.iter().map(|input| input.weight / total).collect(), values }
    }

    /// A member without a sound reading brings its estimate, which carries its usual difference from the others,
    /// so the result does not jump when it drops out.
    #[inline(always)]
    fn value(&self, block: &Block, channels: &[CheckedChannel], row: usize, weighted: &mut Weighted) -> f64 {
        let (mut any_sound, mut least, mut most) = (false, f64::MAX, f64::MIN);
        weighted.clear();
        weighted.extend(self.inputs.iter().map(|&Input { channel, ref to_lead, weight }| {
            let sound = matches!(channels[channel].flags[row], Flag::Good | Flag::NotJudged);
            any_sound |= sound;
            let value = if sound { block.columns[channel][row] } else { channels[channel].estimates[row] };
            (least, most) =
                (if value < least { value } else { least }, if value > most { value } else { most });
            let value = to_lead.apply(value);
            if value.is_finite() { (value, weight) } else { (0.0, 0.0) }
        }));
        if !any_sound {
            return f64::NAN;
        }
        let has_first = weighted[0].1 > 0.0;
        let fused = self.limits.clamp(self.to_first[0] * consensus(weighted) + self.to_first[1]);
        // Zero is where sensors rest, as at night. The conversions' offsets must not carry the result past it.
        if has_first && least == 0.0 && (most == 0.0 || fused < 0.0) { self.limits.clamp(0.0) } else { fused }
    }
}

/// The mean of values weighted by the inverse of their noise, without those that the majority contradicts.
pub fn consensus(weighted: &mut Vec<(f64, f64)>) -> f64 {
    let is_outlier =
        |(value, weight): (f64, f64), centre: f64| (value - centre).powi(2) * weight > OUTLIER * OUTLIER;
    let all = weighted_mean(weighted);
    if !weighted.iter().fold(false, |any, &input| any | is_outlier(input, all)) {
        return all;
    }
    weighted.retain(|&(_, weight)| weight > 0.0);
    if weighted.len() < 3 {
        return all;
    }
    let middle = weighted.len() / 2;
    let (median, median_weight) = *weighted.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0)).1;
    weighted.retain(|&(value, weight)| {
        !is_outlier((value, weight * median_weight / (weight + median_weight)), median)
    });
    weighted_mean(weighted)
}

/// The mean of values, each with its weight.
pub fn weighted_mean(weighted: &[(f64, f64)]) -> f64 {
    let (total, weight) =
        weighted.iter().fold((0.0, 0.0), |sums, (value, weight)| (sums.0 + value * weight, sums.1 + weight));
    total / weight
}
