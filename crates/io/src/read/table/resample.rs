//! Puts sorted readings on a grid, all at once or a stretch at a time with the same result.

use std::borrow::Cow;

use rayon::prelude::*;
use sensemble_engine::Time;
use sensemble_pipeline::Aggregate;
use sensemble_pipeline::time::{Grid, usual_step};

use crate::read::error::Result;
use crate::read::limits::{STEPS, VALUES};
use crate::read::series::{Rows, Series};

pub(super) struct Resampler {
    pub grid: Grid,
    completeness: Option<f64>,
    /// One for each series.
    pub lanes: Vec<Lane>,
    /// The last step that was given out.
    last: Option<Time>,
}

pub(super) struct Lane {
    pub slack: i64,
    held: bool,
    channels: Vec<Track>,
}

struct Track {
    column: usize,
    /// Empty, of the channel's kind.
    aggregate: Aggregate,
    /// The value in force at the end of the last stretch, if values hold.
    carried: f64,
}

impl Resampler {
    pub fn new(grid: Grid, series: &[Series], completeness: Option<f64>) -> Self {
        let lane = |series: &Series| {
            let columns = series.columns.iter().enumerate().filter(|(_, column)| column.is_channel);
            let channels = columns.map(|(at, column)| Track {
                column: at,
                aggregate: Aggregate::of(&column.kind),
                carried: f64::NAN,
            });
            Lane { slack: grid.slack(series.stamps()), held: series.held, channels: channels.collect() }
        };
        Self { grid, completeness, lanes: series.iter().map(lane).collect(), last: None }
    }

    /// Takes the next rows of each series, which must complete their steps, and gives those steps
    /// with a column for each channel.
    pub fn advance(&mut self, rows: Vec<Rows>) -> Result<(Vec<Time>, Vec<Vec<f64>>)> {
        let (grid, completeness) = (self.grid, self.completeness);
        let (stamps, values): (Vec<_>, Vec<_>) =
            rows.into_iter().map(|rows| (rows.times, rows.columns)).unzip();
        let steps: Vec<_> = stamps
            .par_iter()
            .zip(&self.lanes)
            .map(|(stamps, lane)| grid.steps_of(stamps, lane.slack))
            .collect();
        let times = self.times(&steps)?;
        let lanes = self.lanes.par_iter_mut().zip(values).zip(&stamps).zip(&steps);
        let columns = lanes.flat_map(|(((lane, mut columns), stamps), steps)| {
            let take = |track: &Track| columns.get_mut(track.column).map(std::mem::take).unwrap_or_default();
            let values: Vec<Vec<f64>> = lane.channels.iter().map(take).collect();
            let places =
                ((**steps != *times || completeness.is_some()) && !lane.held).then(|| places(steps, &times));
            let column = |(track, values): (&mut Track, Vec<f64>)| match &places {
                _ if lane.held => track.hold(stamps, &values, &times, grid.step),
                None => values,
                Some(places) => {
                    let needed = completeness
                        .and_then(|share| {
                            Some(share * grid.step as f64 / usual_step(stamps, &values)? as f64)
                        })
                        .unwrap_or(0.0);
                    track.gather(stamps, &values, places, times.len(), needed)
                }
            };
            lane.channels.par_iter_mut().zip(values).map(column).collect::<Vec<_>>()
        });
        let columns = columns.collect();
        Ok((times, columns))
    }

    /// The steps with readings, and those in the gaps between them that are not jumped.
    fn times(&mut self, steps: &[Cow<[Time]>]) -> Result<Vec<Time>> {
        let lanes = steps.iter().zip(&self.lanes).filter(|(_, lane)| !lane.channels.is_empty());
        let lanes: Vec<&[Time]> = lanes.map(|(steps, _)| &**steps).collect();
        let occupied = lanes.into_par_iter().fold(Vec::new, union).reduce(Vec::new, |a, b| union(a, &b));
        let Grid { step, keeps_stamps, longest_gap, .. } = self.grid;
        let befores = || {
            self.last
                .or(occupied.first().map(|first| first - step))
                .into_iter()
                .chain(occupied.iter().copied())
        };
        let stretch = |(before, &time): (Time, &Time)| {
            if keeps_stamps || time - before > longest_gap {
                (time, 1)
            } else {
                (before + step, if time - before == step { 1 } else { (time - before) / step })
            }
        };
        let count = befores().zip(&occupied).map(|pair| stretch(pair).1 as usize).sum();
        STEPS.check(count)?;
        VALUES.check(count * self.lanes.iter().map(|lane| lane.channels.len()).sum::<usize>())?;
        let mut times = Vec::with_capacity(count);
        for (first, count) in befores().zip(&occupied).map(stretch) {
            times.extend((0..count).map(|index| first + index * step));
        }
        self.last = times.last().copied().or(self.last);
        Ok(times)
    }
}

/// Both are sorted, and the first has no repeats.
fn union(mut steps: Vec<Time>, more: &[Time]) -> Vec<Time> {
    if steps != more {
        steps.extend(more);
        steps.sort();
        steps.dedup();
    }
    steps
}

/// Where each of `steps` lies in `times`. Both are sorted.
fn places(steps: &[Time], times: &[Time]) -> Vec<usize> {
    let mut place = 0;
    let find = |step: &Time| {
        place += times[place..].iter().take_while(|time| *time < step).count();
        place
    };
    steps.iter().map(find).collect()
}

impl Track {
    fn gather(
        &self,
        times: &[Time],
        values: &[f64],
        places: &[usize],
        length: usize,
        needed: f64,
    ) -> Vec<f64> {
        let mut column = vec![f64::NAN; length];
        let mut row = 0;
        for together in places.chunk_by(|a, b| a == b) {
            let rows = row..row + together.len();
            row = rows.end;
            if together.len() == 1 && needed <= 1.0 {
                column[together[0]] = values[rows.start];
                continue;
            }
            // Exports that overlap give a reading twice, and it counts once.
            let is_copy = |row: usize| {
                row > rows.start && times[row] == times[row - 1] && values[row] == values[row - 1]
            };
            let mut mean = self.aggregate;
            rows.clone().filter(|&row| !is_copy(row)).for_each(|row| mean.add(values[row], 1.0));
            if mean.weight() >= needed {
                column[together[0]] = mean.value();
            }
        }
        column
    }

    /// Weighs each value by how long it was in force within the step.
    fn hold(&mut self, times: &[Time], values: &[f64], steps: &[Time], step: i64) -> Vec<f64> {
        let mut changes = times.iter().zip(values).peekable();
        let average = |(index, &start): (usize, &Time)| {
            let end = steps.get(index + 1).map_or(start + step, |&next| next.min(start + step));
            let (mut mean, mut since) = (self.aggregate, start);
            while let Some((&time, &value)) = changes.next_if(|change| *change.0 < end) {
                mean.add(self.carried, (time - since) as f64);
                (self.carried, since) = (value, time);
            }
            mean.add(self.carried, (end - since) as f64);
            mean.value()
        };
        steps.iter().enumerate().map(average).collect()
    }
}
