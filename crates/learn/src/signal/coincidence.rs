//! A network coincidence trigger, which finds the events in a continuous recording.

use std::collections::BTreeMap;

use sensemble_core::stats::quantile;

use super::recording::{Recording, Trace};

/// The blocks in an event of the usual length.
const BLOCKS: usize = 64;
/// A block is active at this many times the power of the background: three times its amplitude.
const ACTIVE: f64 = 9.0;
/// The quiet blocks that part two events.
const PAUSE: i64 = 8;
/// Activity with less than this share of a nearby event's is that event's forerunner or echo.
const MIN_RELATIVE_WEIGHT: f64 = 0.1;

/// Looks for stretches in which several nodes rise above their backgrounds together.
///
/// Unlike a [`Trigger`](super::Trigger) it has hindsight, so it takes the background from both sides and needs
/// no time to settle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CoincidenceTrigger {
    /// The seconds that the recording of an event usually lasts.
    pub usual: f64,
    /// The seconds beyond which activity is more than one event.
    pub longest: f64,
}

/// Blocks in rising order, each with how active the network is in it.
type Run<'a> = &'a [(i64, f64)];

impl CoincidenceTrigger {
    /// When each event's window starts and ends, in seconds. Windows hold some background, and do not overlap.
    pub fn find(&self, recording: &Recording) -> Vec<[f64; 2]> {
        let block = self.usual / BLOCKS as f64;
        let active = activity(recording, block);
        let (mut runs, mut left) =
            (Vec::new(), active.chunk_by(|a, b| b.0 - a.0 <= PAUSE).collect::<Vec<_>>());
        while let Some(run) = left.pop() {
            match weakest(run).filter(|_| (run[run.len() - 1].0 - run[0].0) as f64 * block > self.longest) {
                Some(at) => left.extend([&run[..at], &run[at..]]),
                None => runs.push(run),
            }
        }
        runs.reverse();
        let ends = |run: Run| [run[0].0, run[run.len() - 1].0 + 1].map(|at| at as f64 * block);
        let weight = |run: Run| run.iter().map(|block| block.1).sum::<f64>();
        let stands_alone = |&at: &usize| {
            let [start, end] = ends(runs[at]);
            let before = runs[..at].iter().rev().take_while(|run| start - ends(run)[1] < self.usual / 2.0);
            let after = runs[at + 1..].iter().take_while(|run| ends(run)[0] - end < self.usual / 2.0);
            before.chain(after).all(|other| weight(runs[at]) >= MIN_RELATIVE_WEIGHT * weight(other))
        };
        let spans: Vec<[f64; 2]> = (0..runs.len()).filter(stands_alone).map(|at| ends(runs[at])).collect();
        let duration = recording.duration();
        let window = |(at, &[start, end]): (usize, &[f64; 2])| {
            let margin = ((self.usual - (end - start)) / 2.0).max(self.usual / 8.0);
            let earliest = at.checked_sub(1).map_or(0.0, |before| spans[before][1].midpoint(start));
            let latest = spans.get(at + 1).map_or(duration, |after| after[0].midpoint(end));
            [(start - margin).max(earliest), (end + margin).min(latest)]
        };
        spans.iter().enumerate().map(window).collect()
    }
}

/// Where a run is best parted: at a pause, or else at its weakest block, but not near either end.
fn weakest(run: Run) -> Option<usize> {
    let strength = |&at: &usize| run[at].1 / (run[at].0 - run[at - 1].0).pow(2) as f64;
    (run.len().div_ceil(8)..run.len() - run.len() / 8).min_by(|a, b| strength(a).total_cmp(&strength(b)))
}

/// The blocks in which enough nodes are active, with the sum of their strengths.
fn activity(recording: &Recording, block: f64) -> Vec<(i64, f64)> {
    let mut nodes: BTreeMap<&str, BTreeMap<i64, f64>> = BTreeMap::new();
    for trace in &recording.traces {
        let blocks = nodes.entry(&trace.node).or_default();
        for (at, strength) in strengths(trace, block) {
            blocks.entry(at).and_modify(|known| *known = known.max(strength)).or_insert(strength);
        }
    }
    // One node's word is enough only where it has at most one other to confirm it.
    let quorum = match nodes.len() {
        ..=2 => 1,
        3..=9 => 2,
        _ => 3,
    };
    // A wave reaches the nodes at different times, so a node confirms the blocks around its own.
    let confirm =
        |at: i64| nodes.values().filter(|own| own.range(at - PAUSE..=at + PAUSE).next().is_some()).count();
    let mut blocks: BTreeMap<i64, f64> = BTreeMap::new();
    nodes.values().flatten().for_each(|(at, strength)| *blocks.entry(*at).or_default() += strength);
    blocks.into_iter().filter(|block| confirm(block.0) >= quorum).collect()
}

/// Some samples of one trace.
struct Block {
    first: usize,
    mean: f64,
    /// The mean squares of their distances from their mean, and from each other in turn.
    spread: f64,
    change: f64,
}

impl Block {
    fn of(first: usize, samples: &[f64]) -> Self {
        let count = samples.len() as f64;
        let mean = samples.iter().sum::<f64>() / count;
        let spread = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / count;
        let change = samples.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f64>() / count;
        Self { first, mean, spread, change }
    }
}

/// The active blocks of one trace, with the logarithm of how far above the threshold each is.
fn strengths(trace: &Trace, seconds: f64) -> Vec<(i64, f64)> {
    const TILE: usize = BLOCKS / 4;
    const REACH: usize = 3 * BLOCKS / 2;
    // The power of fewer samples is too unsteady to judge.
    let size = ((seconds * trace.rate).round() as usize).max(8);
    let blocks = trace.samples.chunks_exact(size).enumerate().map(|(at, part)| Block::of(at * size, part));
    let blocks: Vec<Block> = blocks.filter(|block| (block.spread + block.change).is_finite()).collect();
    // Rounding alone moves a still sensor by its smallest step.
    let steps = trace.samples.windows(2).map(|pair| (pair[1] - pair[0]).abs());
    let floor = steps.filter(|&step| step > 0.0).fold(f64::INFINITY, f64::min).powi(2) / 4.0;
    let place = |sample: usize| {
        ((trace.start + sample as f64 / trace.rate) / seconds).round().clamp(0.0, 1e15) as i64
    };
    let mut active = Vec::new();
    for (tile, first) in blocks.chunks(TILE).zip((0usize..).step_by(TILE)) {
        let around = &blocks[first.saturating_sub(REACH)..(first + REACH).min(blocks.len())];
        let usual = |of: &dyn Fn(&Block) -> f64, share| quantile(around.iter().map(of), share).unwrap_or(0.0);
        let baseline = usual(&|block| block.mean, 0.5);
        let usual_power = usual(&|block| block.spread + (block.mean - baseline).powi(2), 0.4).max(floor);
        let usual_change = usual(&|block| block.change, 0.4).max(floor);
        for block in tile {
            // Swell can hide a sharp event, and hiss a slow one. Drift also leads away from rest, so that counts less.
            let slow = block.spread + (block.mean - baseline).powi(2) / 4.0;
            let ratio = (slow / usual_power).max(block.change / usual_change) / ACTIVE;
            if ratio > 1.0 {
                let (from, to) = (place(block.first), place(block.first + size));
                active.extend((from..to.max(from + 1)).take(BLOCKS).map(|at| (at, ratio.min(1e12).ln())));
            }
        }
    }
    active
}
