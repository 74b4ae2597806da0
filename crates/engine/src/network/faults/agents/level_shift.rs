//! The level shift test: pairwise homogenisation (Menne and Williams, 2009), coarse to fine.
//!
//! Steps are sought in the block means of a channel's difference from each close peer, and then placed to the
//! reading. They cut the record into segments, and one that is off the true level is faulty however long it is.
//! Short ones are left to the residual test, which measures them better.

use std::ops::Range;

use sensemble_core::stats::{self, Sample};

use crate::network::faults::{Baseline, Finding, POLICY, Tally, Test};

/// The readings in a block, and the blocks on each side of a step.
pub const BLOCK: usize = 16;
const SIDE: usize = 4;
/// The readings on each side that must show most of a step, for it to be sharp.
const EDGE: usize = 4;
/// The level that agrees with the peers' own readings, within this share of the largest step, is the true one.
const AGREEING: f64 = 0.25;

/// A channel's readings, and their mean in each block.
#[derive(Clone, Copy)]
pub struct Series<'a> {
    pub readings: &'a [f64],
    pub means: &'a [f64],
}

/// The mean of each block that has at least half of its readings and none in `hidden`; NaN for the others.
pub fn block_means(readings: &[f64], hidden: impl Iterator<Item = Range<usize>>) -> Vec<f64> {
    let mean = |block: &[f64]| {
        let present = block.iter().filter(|reading| reading.is_finite());
        let (sum, count) = present.fold((0.0, 0), |(sum, count), reading| (sum + reading, count + 1));
        if 2 * count >= BLOCK { sum / count as f64 } else { f64::NAN }
    };
    let mut means: Vec<f64> = readings.chunks(BLOCK).map(mean).collect();
    hidden.for_each(|rows| means[rows.start / BLOCK..rows.end.div_ceil(BLOCK)].fill(f64::NAN));
    means
}

/// A channel against its peers, over the blocks in which it has a mean.
struct Pairs<'a> {
    own: Series<'a>,
    peers: Vec<(Series<'a>, f64)>,
    blocks: &'a [usize],
    /// For each peer, the channel less that peer in the channel's unit.
    differences: Vec<Vec<f64>>,
}

/// The segments of `own` that are off its true level. It takes two `peers` to say who moved.
pub fn scan(own: Series, peers: &[Series], baseline: &Baseline) -> Vec<Finding> {
    let blocks: Vec<usize> = (0..own.means.len()).filter(|&block| own.means[block].is_finite()).collect();
    if peers.len() < 2 || blocks.len() < 4 * SIDE {
        return Vec::new();
    }
    let pairs = Pairs::new(own, peers, &blocks, 0..own.means.len());
    let least = POLICY.shift_widths * baseline.width();
    let shifts: Vec<f64> = (0..pairs.blocks.len()).map(|at| pairs.shift(at)).collect();
    let usual = Sample::new(stats::positions(shifts.len(), 256).map(|at| shifts[at].abs())).quantile(0.75);
    let threshold = least.max(POLICY.shift_multiple * usual);
    // Each segment's first block and row, and its level by the steps that led to it.
    let (mut segments, mut at) = (vec![(0, 0, 0.0)], 0);
    while let Some(skipped) = shifts[at..].iter().position(|shift| shift.abs() > threshold) {
        let near = at + skipped..shifts.len().min(at + skipped + SIDE);
        let size =
            near.clone().map(|at| shifts[at]).fold(0.0, |a: f64, b| if b.abs() > a.abs() { b } else { a });
        let (last_row, level) = segments.last().map_or((0, 0.0), |last| (last.1, last.2));
        if let Some(row) = pairs.place(near.clone(), size).filter(|&row| row > last_row) {
            segments.push((pairs.blocks.partition_point(|block| block * BLOCK < row), row, level + size));
        }
        at = shifts.len().min(near.end + 1);
    }
    if segments.len() > 1 { pairs.off_level(&segments, threshold, baseline) } else { Vec::new() }
}

/// The ratio of the two series' usual changes, which steps do not disturb.
fn gain(own: &[f64], peer: &[f64]) -> f64 {
    let change = |means: &[f64], at: usize| (means[at + 2] - means[at]).abs();
    Sample::new(
        stats::positions(own.len().saturating_sub(2), 256).map(|at| change(own, at) / change(peer, at)),
    )
    .median()
}

/// The value that most of two or more peers bear out, and the smaller one if they are evenly split.
fn consensus(values: impl Iterator<Item = f64>) -> f64 {
    let (mut sorted, mut count) = ([0.0; 8], 0);
    for (slot, value) in sorted.iter_mut().zip(values.filter(|value| value.is_finite())) {
        (*slot, count) = (value, count + 1);
    }
    sorted[..count].sort_unstable_by(f64::total_cmp);
    if count < 2 { f64::NAN } else { 0.0f64.clamp(sorted[(count - 1) / 2], sorted[count / 2]) }
}

impl<'a> Pairs<'a> {
    /// The gains are measured over the blocks `within`.
    fn new(own: Series<'a>, peers: &[Series<'a>], blocks: &'a [usize], within: Range<usize>) -> Self {
        let gain = |peer: &Series| gain(&own.means[within.clone()], &peer.means[within.clone()]);
        let peers: Vec<_> = peers.iter().map(|peer| (*peer, gain(peer))).collect();
        let differ = |(peer, gain): &(Series, f64)| {
            blocks.iter().map(|&b| own.means[b] - gain * peer.means[b]).collect()
        };
        Self { differences: peers.iter().map(differ).collect(), own, peers, blocks }
    }

    /// The change of level at the start of block `at`.
    fn shift(&self, at: usize) -> f64 {
        let mean = |blocks: Option<&[f64]>| {
            blocks.map_or(f64::NAN, |b| stats::mean(b.iter().copied().filter(|d| !d.is_nan())))
        };
        let shift = |d: &Vec<f64>| mean(d.get(at..at + SIDE)) - mean(d.get(at.wrapping_sub(SIDE)..at));
        consensus(self.differences.iter().map(shift))
    }

    /// The row at which a step of this `size` is sharp, among the blocks `near` it.
    fn place(&self, near: Range<usize>, size: f64) -> Option<usize> {
        let ends = [near.start.saturating_sub(2), (near.end + 1).min(self.blocks.len() - 1)];
        let rows =
            self.blocks[ends[0]] * BLOCK..self.own.readings.len().min((self.blocks[ends[1]] + 1) * BLOCK);
        let rows: Vec<usize> = rows.filter(|&row| self.own.readings[row].is_finite()).collect();
        let step = |both: &[usize]| {
            let mean =
                |series: &Series, rows: &[usize]| stats::mean(rows.iter().map(|&row| series.readings[row]));
            let moved = |series: &Series| mean(series, &both[EDGE..]) - mean(series, &both[..EDGE]);
            let against =
                consensus(self.peers.iter().map(|(peer, gain)| moved(&self.own) - gain * moved(peer)));
            // What the peers did too is an event, even if they differ on its size.
            let is_own = (against / moved(&self.own)).abs() > POLICY.sharp;
            (both[EDGE], if is_own { against / size } else { 0.0 })
        };
        let steps = rows.windows(2 * EDGE).map(step).filter(|step| step.1 > POLICY.sharp);
        steps.max_by(|a, b| a.1.total_cmp(&b.1)).map(|step| step.0)
    }

    fn off_level(
        &self,
        segments: &[(usize, usize, f64)],
        threshold: f64,
        baseline: &Baseline,
    ) -> Vec<Finding> {
        let next = |k: usize| {
            segments.get(k + 1).map_or((self.blocks.len(), self.own.readings.len()), |s| (s.0, s.1))
        };
        let (blocks, rows) = (|k: usize| segments[k].0..next(k).0, |k: usize| segments[k].1..next(k).1);

        let apart = |k: usize| {
            let raw = |peer: &Series| {
                Sample::new(blocks(k).map(|at| self.blocks[at]).map(|b| self.own.means[b] - peer.means[b]))
                    .median()
            };
            consensus(self.peers.iter().map(|p| raw(&p.0))).abs()
        };
        let largest = segments.iter().map(|segment| segment.2.abs()).fold(0.0, f64::max);
        let truth = (0..segments.len()).find(|&k| apart(k) < AGREEING * largest).unwrap_or(0);
        // A change of unit may have been most of the record.
        let peers: Vec<_> = self.peers.iter().map(|peer| peer.0).collect();
        let sound = rows(truth).start / BLOCK..rows(truth).end / BLOCK;
        let refitted = (sound.len() >= 8 * SIDE).then(|| Self::new(self.own, &peers, self.blocks, sound));
        let differences = &refitted.as_ref().unwrap_or(self).differences;
        let medians = |k: usize| differences.iter().map(move |d| Sample::of(&d[blocks(k)], 128).median());
        let true_levels: Vec<f64> = medians(truth).collect();

        let finding = |k: usize| {
            // Seasons move the medians, and a drift that is reset again and again adds up the steps.
            let by_medians = consensus(medians(k).zip(&true_levels).map(|(level, truth)| level - truth));
            let size = consensus([by_medians, segments[k].2 - segments[truth].2].into_iter());
            let mut tally = Tally::default();
            for at in blocks(k) {
                let error = consensus(differences.iter().zip(&true_levels).map(|(d, truth)| d[at] - truth));
                tally.add(self.own.means[self.blocks[at]], self.own.means[self.blocks[at]] - error);
            }
            let evidence = Test::LevelShift.finds((size.abs() / threshold) as f32, true);
            Finding { correction: tally.correction(baseline), ..Finding::new(rows(k), evidence) }
        };
        (0..segments.len()).filter(|&k| k != truth && rows(k).len() >= POLICY.settling).map(finding).collect()
    }
}
