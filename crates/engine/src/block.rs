//! What goes into the engine: readings on a regular step.

use std::ops::Range;

use crate::Time;

/// Consecutive steps of every channel. How a stream is cut into blocks never changes a result.
#[derive(Clone, Debug)]
pub struct Block<'a> {
    /// Strictly increasing. They are usually one step apart, but may jump.
    pub times: &'a [Time],
    /// One column per channel, in the order the channels were added, each as long as `times`.
    /// NaN is a missing reading.
    pub columns: Vec<&'a [f64]>,
}

impl<'a> Block<'a> {
    /// The same channels over fewer steps.
    pub fn rows(&self, rows: Range<usize>) -> Block<'a> {
        let columns = self.columns.iter().map(|column| &column[rows.clone()]).collect();
        Block { times: &self.times[rows], columns }
    }
}

/// The positions of the sorted `times` from `start` to `end`, both included.
pub fn rows_within(times: &[Time], (start, end): (Time, Time)) -> Range<usize> {
    let from = times.partition_point(|&time| time < start);
    from..times.partition_point(|&time| time <= end).max(from)
}
