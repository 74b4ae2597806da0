//! Tells the steps between a rarely read channel's samples from its gaps, by a histogram of their lengths.

use sensemble_engine::network::{CheckedChannel, Flag};
use serde::Serialize;

/// Steps at which no reading was due.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct BetweenSamples {
    /// How many of the channel's `missing` steps these are.
    pub steps: u64,
    /// How many of its `filled` ones.
    pub estimated: u64,
}

/// The runs of steps without a reading that lie between two readings.
#[derive(Clone, Default)]
pub(super) struct Spacing {
    /// By the binary logarithm of their length: how many runs, and their steps.
    bins: Vec<(u64, BetweenSamples)>,
    /// The run that has not ended.
    open: BetweenSamples,
}

impl Spacing {
    pub fn add(&mut self, checked: &CheckedChannel) {
        let (flags, mut row) = (&checked.flags, 0);
        while row < flags.len() {
            let is_missing = flags[row] == Flag::Missing;
            let run = flags[row..].iter().take_while(|&&flag| (flag == Flag::Missing) == is_missing).count();
            if is_missing {
                let estimates = checked.estimates[row..row + run].iter();
                self.open.steps += run as u64;
                self.open.estimated += estimates.filter(|estimate| estimate.is_finite()).count() as u64;
            } else {
                self.close();
            }
            row += run;
        }
    }

    fn close(&mut self) {
        let Some(bin) = self.open.steps.checked_ilog2().map(|bin| bin as usize) else { return };
        self.bins.resize(self.bins.len().max(bin + 1), Default::default());
        let (runs, total) = &mut self.bins[bin];
        (*runs, *total) = (*runs + 1, sum(*total, std::mem::take(&mut self.open)));
    }

    /// A channel is sampled if most of its `readings` stand alone. Its gaps are then the runs beyond the bin above
    /// the median's, which are at least twice as long as is usual.
    pub fn between_samples(&self, readings: u64) -> Option<BetweenSamples> {
        let mut closed = self.clone();
        closed.close();
        let runs: u64 = closed.bins.iter().map(|(runs, _)| runs).sum();
        let mut shorter = 0;
        let median = closed.bins.iter().position(|(in_bin, _)| {
            shorter += in_bin;
            2 * shorter >= runs
        })?;
        let usual = closed.bins.iter().take(median + 2).map(|&(_, steps)| steps);
        (readings > 1 && 2 * runs > readings).then(|| usual.fold(BetweenSamples::default(), sum))
    }
}

fn sum(a: BetweenSamples, b: BetweenSamples) -> BetweenSamples {
    BetweenSamples { steps: a.steps + b.steps, estimated: a.estimated + b.estimated }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn between(is_read: impl Fn(usize) -> bool) -> Option<u64> {
        let flags =
            Vec::from_iter((0..1000).map(|row| if is_read(row) { Flag::Good } else { Flag::Missing }));
        let mut spacing = Spacing::default();
        for part in flags.chunks(37) {
            spacing.add(&CheckedChannel {
                flags: part.into(),
                estimates: vec![0.0; part.len()],
                ..Default::default()
            });
        }
        let readings = flags.iter().filter(|&&flag| flag == Flag::Good).count();
        spacing.between_samples(readings as u64).map(|between| between.steps)
    }

    #[test]
    fn only_the_outages_of_a_sampled_channel_are_gaps() {
        assert_eq!(between(|row| row % 10 == 0), Some(900));
        assert_eq!(between(|row| row % 10 == 0 && !(501..600).contains(&row)), Some(810));
        assert_eq!(between(|row| row % 10 != 0), None);
        assert_eq!(between(|_| true), None);
    }
}
