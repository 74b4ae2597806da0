//! Waveforms in a table, which is read like any other export but keeps its own sampling.

use std::ops::Range;

use sensemble_core::{Kind, Time};

use super::Piece;
use crate::read::cells::input::Input;
use crate::read::error::Result;
use crate::read::layout::{Axis, Hints};
use crate::read::options::ReadOptions;
use crate::read::series::read_whole;

pub(super) fn read(input: &Input, options: &ReadOptions) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    for file in read_whole(input, options, Hints::default())? {
        for mut series in file.series {
            series.sort();
            let (rate, runs) = match file.axis {
                Axis::Rows => (1.0, std::iter::once(0..series.times.len()).collect()),
                _ => even_runs(&series.times),
            };
            let lone = series.station.is_empty();
            for column in series.channels().filter(|column| !matches!(column.kind, Kind::Classes(_))) {
                let (node, channel) =
                    if lone { (&column.quantity, "") } else { (&series.station, &*column.quantity) };
                pieces.extend(runs.iter().map(|rows| Piece {
                    node: node.clone(),
                    channel: channel.into(),
                    rate,
                    start: if file.axis == Axis::Rows {
                        0
                    } else {
                        i128::from(series.times[rows.start]) * 1000
                    },
                    dated: file.axis == Axis::Calendar,
                    column: lone,
                    samples: column.values[rows.clone()].to_vec(),
                }));
            }
        }
    }
    Ok(pieces)
}

/// The sampling rate, and the runs of rows that follow one another at that rate.
fn even_runs(times: &[Time]) -> (f64, Vec<Range<usize>>) {
    let mut gaps: Vec<Time> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
    gaps.sort_unstable();
    let Some(&least) = gaps.iter().find(|&&gap| gap > 0) else { return (1.0, Vec::new()) };
    // Stamps may be rounded, even so far that they repeat. Then the usual gaps are two neighbouring values.
    let usual = gaps[gaps.len() / 2];
    let are_coarse = gaps[gaps.len() / 10] == 0;
    let longest = (usual.max(least) * 3 / 2).max(gaps[gaps.len() * 9 / 10].min(2 * usual));
    let follows = |a: &Time, b: &Time| b - a <= longest && (b > a || are_coarse);
    let (mut runs, mut span) = (Vec::new(), 0);
    for run in times.chunk_by(follows) {
        let first = runs.last().map_or(0, |rows: &Range<usize>| rows.end);
        runs.push(first..first + run.len());
        span += run[run.len() - 1] - run[0];
    }
    ((times.len() - runs.len()) as f64 * 1e6 / span as f64, runs)
}
