//! Hold-out validation: measures the fills on the user's own data, by hiding readings as its real gaps do.

use std::ops::Range;

use rayon::prelude::*;
use sensemble_core::Random;

use super::{timeline::Timeline, track::Track};
use crate::{
    Block,
    network::{
        Checked, Flag, Network, SelfTest,
        estimate::{Shape, gaps},
    },
};

/// About how many of the block's last readings are used.
const READINGS: usize = 1 << 21;
/// One step in so many is hidden, and no gap takes more than twice that.
const ONE_IN: usize = 10;
/// A channel with few gaps of its own gets single ones, and one time in so many an outage of up to so many steps.
const OUTAGES: (usize, usize) = (9, 24);

impl Network {
    /// Hides about a tenth of the last sound readings of the block just advanced, in gaps like each channel's own,
    /// and fills them in hindsight. Channels with too few fills to judge are left out.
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
            let random = Random::new(self.seed.wrapping_add(channel as u64));
            let mut hidden = Vec::new();
            for row in mock_gaps(column, readings.len(), random).into_iter().flatten() {
                if readings[row].is_finite() && matches!(flags[row], Flag::Good | Flag::NotJudged) {
                    hidden.push((row, std::mem::replace(&mut readings[row], f64::NAN)));
                }
            }
            (Track::new(readings, &flags, &self.identities[channel].channel), hidden)
        };
        let (tracks, hidden): (Vec<_>, Vec<_>) = block.columns.par_iter().enumerate().map(hide).unzip();
        let times = &timeline.times[steps];
        let review = rayon::scope(|_| self.review(times, tracks));

        let score = |(channel, hidden): (usize, Vec<(usize, f64)>)| {
            let (track, mut filled) = (&review.tracks[channel], review.verdicts(channel).checked);
            self.admit(channel, times, &track.readings, &mut filled);
            let circle = (track.profile.shape == Shape::Direction).then_some(track.profile.circle);
            let difference =
                |from: f64, to: f64| circle.map_or(to - from, |circle| circle.difference(from, to));
            let line = interpolated(&track.readings, difference);
            let is_scored = |&(row, truth): &(usize, f64)| {
                !filled.estimates[row].is_nan() && circle.is_none_or(|circle| circle.is_bearing(truth))
            };
            let mut test =
                SelfTest { channel, hidden: 0, error: 0.0, interpolation_error: 0.0, coverage: 0.0 };
            for (row, truth) in hidden.into_iter().filter(is_scored) {
                let error = difference(filled.estimates[row], truth);
                test.hidden += 1;
                test.error += error.abs();
                test.interpolation_error += difference(line[row], truth).abs();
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

/// Gaps within so many `rows`: the `column`'s own, moved, and random ones if those are too few.
///
/// All channels' gaps move alike, so that those which are missing together are hidden together.
fn mock_gaps(column: &[f64], rows: usize, mut random: Random) -> Vec<Range<usize>> {
    let mut real: Vec<_> = gaps(column).filter(|gap| gap.start > 0 && gap.end < column.len()).collect();
    let (mut mock, mut hidden) = (Vec::new(), 0);
    while hidden < rows / ONE_IN {
        let (start, length) = real.pop().map_or_else(
            || {
                (
                    random.below(rows),
                    if random.below(OUTAGES.0) == 0 { 2 + random.below(OUTAGES.1 - 1) } else { 1 },
                )
            },
            |gap| {
                (
                    (gap.start + rows / 3 + 1 + rows - column.len() % rows) % rows,
                    gap.len().min(2 * rows / ONE_IN),
                )
            },
        );
        mock.push(start..rows.min(start + length));
        hidden += length.min(rows - start);
    }
    mock
}

/// The `readings` with a straight line across each gap, along the `difference` between its ends.
fn interpolated(readings: &[f64], difference: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let mut line = readings.to_vec();
    for gap in gaps(readings) {
        let (before, after) = (readings[..gap.start].last(), readings.get(gap.end));
        let [from, to] = [before.or(after), after.or(before)].map(|end| end.copied().unwrap_or(f64::NAN));
        let slope = difference(from, to) / (gap.len() + 1) as f64;
        line[gap].iter_mut().zip(1..).for_each(|(value, steps)| *value = from + slope * f64::from(steps));
    }
    line
}
