//! The steps that hindsight looks at: what the network remembers from before the block, then the block itself.

use std::ops::Range;

use crate::{Clock, Time, network::grid};

/// Each window settles this many steps, or fewer if they would hold more than this many readings.
const CORE: usize = 4608;
const READINGS: usize = 1 << 24;
/// It sees this many steps more on each side, so that a fault is seen whole by the window that settles it.
const MARGIN: usize = 512;

pub struct Timeline {
    pub times: Vec<Time>,
    /// How many steps precede the block.
    pub remembered: usize,
    /// The segments without a jump in time: each one's first step, and its rows in the block.
    segments: Vec<(usize, Range<usize>)>,
}

impl Timeline {
    pub fn new(clock: Clock, earlier: &[Time], block: &[Time]) -> Self {
        let (mut times, mut segments) = (earlier.to_vec(), Vec::<(usize, Range<usize>)>::new());
        for (row, &time) in block.iter().enumerate() {
            let blanks = grid::blanks(clock, times.last().copied(), time);
            let jumped = blanks.len() > 0;
            times.extend(blanks);
            match segments.last_mut() {
                Some((_, rows)) if !jumped => rows.end += 1,
                _ => segments.push((times.len(), row..row + 1)),
            }
            times.push(time);
        }
        Self { times, remembered: earlier.len(), segments }
    }

    /// Windows of about equal size, each as the steps it sees and the steps it settles.
    pub fn windows(&self, channels: usize) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + use<> {
        let (first, end) = (self.remembered, self.times.len());
        let count = (end - first).div_ceil((READINGS / channels.max(1)).clamp(3 * MARGIN, CORE));
        let edge = move |k: usize| first + (end - first) * k / count;
        (0..count).map(move |k| {
            let from = if k == 0 { 0 } else { edge(k) - MARGIN };
            (from..end.min(edge(k + 1) + MARGIN), edge(k)..edge(k + 1))
        })
    }

    /// The parts of `steps` that are in the block, each as its steps and its rows.
    pub fn rows(&self, steps: Range<usize>) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let first = self.segments.partition_point(|(start, rows)| start + rows.len() <= steps.start);
        self.segments[first..].iter().take_while(move |(start, _)| *start < steps.end).map(
            move |(start, rows)| {
                let (from, to) = (steps.start.max(*start), steps.end.min(start + rows.len()));
                (from..to, rows.start + from - start..rows.start + to - start)
            },
        )
    }

    /// A column of the block over `steps`, with `blank` where the block has no row.
    pub fn gather<T: Copy>(&self, column: &[T], steps: Range<usize>, blank: T) -> Vec<T> {
        let mut gathered = vec![blank; steps.len()];
        for (part, rows) in self.rows(steps.clone()) {
            gathered[part.start - steps.start..][..rows.len()].copy_from_slice(&column[rows]);
        }
        gathered
    }
}
