//! Hold-out validation: measures the fills on the user's own data, by hiding readings on purpose.

use rayon::prelude::*;
use sensemble_core::{Random, kernels};

use super::{timeline::Timeline, track::Track};
use crate::{
    Block,
    network::{
        Checked, Flag, Network, SelfTest,
        estimate::{Series, Shape},
    },
};

/// About how many of the block's last readings are used.
const READINGS: usize = 1 << 21;

impl Network {
    /// Hides about a tenth of the last sound readings of the block just advanced, singly and in outages of up
    /// to 24 steps, and fills them in hindsight. Channels with too few fills to judge are left out.
    pub fn self_test(&self, block: &Block, checked: &Checked) -> Vec<SelfTest> {
        let mask = crate::network::ClassMask::new(&self.identities, block);
        let block = &mask.hide(block);
        let timeline = Timeline::new(self.clock, &[], block.times);
        let rows = (READINGS / block.columns.len().max(1)).clamp(384, 1536);
        let steps = timeline.times.len().saturating_sub(rows)..timeline.times.len();
        if steps.is_empty() {
            return Vec::new();
        }
        let hide = |(channel, column): (usize, &&[f64])| {
            let mut readings = timeline.gather(column, steps.clone(), f64::NAN);
            let flags = timeline.gather(&checked.channels[channel].flags, steps.clone(), Flag::Missing);
            let (mut random, mut outage, mut hidden) =
                (Random::new(self.seed.wrapping_add(channel as u64)), 0, Vec::new());
            for (row, reading) in readings.iter_mut().enumerate() {
                let draw = random.uniform();
                outage = if draw < 0.005 { 2 + random.below(23) } else { outage.saturating_sub(1) };
                if (outage > 0 || draw > 0.96)
                    && reading.is_finite()
                    && matches!(flags[row], Flag::Good | Flag::NotJudged)
                {
                    hidden.push((row, std::mem::replace(reading, f64::NAN)));
                }
            }
            (Track::new(readings, &flags, &self.identities[channel].channel), hidden)
        };
        let (tracks, hidden): (Vec<_>, Vec<_>) = block.columns.par_iter().enumerate().map(hide).unzip();
        let review = rayon::scope(|_| self.review(&timeline.times[steps], tracks));

        let score = |(channel, hidden): (usize, Vec<(usize, f64)>)| {
            let (track, filled) = (&review.tracks[channel], review.verdicts(channel, 0).checked);
            let origin = hidden.first().filter(|_| track.profile.shape != Shape::Direction)?.1;
            let line = Series::bridging(&kernels::map(&track.readings, |reading| (reading - origin) as f32));
            let mut test =
                SelfTest { channel, hidden: 0, error: 0.0, interpolation_error: 0.0, coverage: 0.0 };
            for (row, truth) in hidden.into_iter().filter(|&(row, _)| !filled.estimates[row].is_nan()) {
                let error = truth - filled.estimates[row];
                test.hidden += 1;
                test.error += error.abs();
                test.interpolation_error += (truth - origin - f64::from(line.at(0)[row])).abs();
                test.coverage +=
                    f64::from((-filled.below[row]..=filled.above[row]).contains(&(error as f32)));
            }
            for total in [&mut test.error, &mut test.interpolation_error, &mut test.coverage] {
                *total /= test.hidden as f64;
            }
            (test.hidden >= 5).then_some(test)
        };
        hidden.into_par_iter().enumerate().filter_map(score).collect()
    }
}
