//! Puts sorted readings on a grid, all at once or a stretch at a time with the same result.

use std::borrow::Cow;

use rayon::prelude::*;
use sensemble_core::{Calendar, Kind, Quantity, Time};
use sensemble_pipeline::Decisions;
use sensemble_pipeline::time::{Grid, HEAD, is_regular, own_step, usual_step};

use super::data::ChannelData;
use super::track::{Step, Track};
use crate::read::error::Result;
use crate::read::limits::{EMPTINESS, FREE_CELLS, STEPS, VALUES};
use crate::read::series::{Rows, Series};

pub(super) struct Resampler {
    pub grid: Grid,
    pub calendar: Calendar,
    completeness: Option<f64>,
    /// One for each series.
    pub sources: Vec<Source>,
    /// The last step that was given out.
    last: Option<Time>,
}

pub(super) struct Source {
    pub slack: i64,
    /// The rows whose stamp was not that of their step.
    pub moved: usize,
    held: bool,
    pub tracks: Vec<Track>,
}

impl Source {
    fn new(series: &mut Series, channels: &[ChannelData], grid: Grid, decisions: &Decisions) -> Self {
        let places = Vec::from_iter((0..series.columns.len()).filter(|&at| series.columns[at].is_channel));
        let earlier = |channel: &ChannelData| decisions.unfinished.get(&channel.name);
        let own = own_step(&series.times).or_else(|| Some(channels.iter().find_map(earlier)?.own_step));
        let slack = grid.slack(series.stamps(), own);
        let speeds =
            places.iter().zip(channels).filter(|pair| pair.1.typed.quantity == Some(Quantity::WindSpeed));
        let head = &series.times[..series.times.len().min(HEAD)];
        let track = |(&place, channel): (&usize, &ChannelData)| {
            let column = &mut series.columns[place];
            let mut track = Track::new(place, channel, series.held);
            track.censored = std::mem::take(&mut column.censored);
            if grid.combines(own) && !series.held {
                let usual = usual_step(head, &column.values).filter(|_| track.censored.is_empty());
                track.own_step = usual.or(own).filter(|&usual| grid.combines(Some(usual)));
                track.is_regular = own.is_some_and(|own| is_regular(head, own));
                track.last = earlier(channel).cloned().unwrap_or_default();
            }
            if channel.kind == Kind::Direction {
                track.speed = speeds.clone().map(|pair| *pair.0).min_by_key(|speed| speed.abs_diff(place));
            }
            track
        };
        Self { slack, moved: 0, held: series.held, tracks: places.iter().zip(channels).map(track).collect() }
    }
}

impl Resampler {
    /// `channels` are those of all the series, in order.
    pub fn new(
        (grid, calendar): (Grid, Calendar),
        series: &mut [Series],
        mut channels: &[ChannelData],
        decisions: &Decisions,
        completeness: Option<f64>,
    ) -> Self {
        let source = |series: &mut Series| {
            let own = channels.split_off(..series.channels().count()).unwrap_or_default();
            Source::new(series, own, grid, decisions)
        };
        Self { grid, calendar, completeness, sources: series.iter_mut().map(source).collect(), last: None }
    }

    /// One for each channel.
    pub fn tracks(&mut self) -> impl Iterator<Item = &mut Track> {
        self.sources.iter_mut().flat_map(|source| &mut source.tracks)
    }

    /// Takes the next rows of each series, which must complete their steps, and gives those steps
    /// with a column for each channel.
    pub fn advance(&mut self, rows: Vec<Rows>) -> Result<(Vec<Time>, Vec<Vec<f64>>)> {
        let (stamps, values): (Vec<_>, Vec<_>) =
            rows.into_iter().map(|rows| (rows.times, rows.columns)).unzip();
        let steps = stamps.par_iter().zip(&self.sources);
        let steps: Vec<_> =
            steps.map(|(stamps, source)| self.grid.steps_of(stamps, source.slack, &self.calendar)).collect();
        let times = self.times(&steps)?;
        let Self { grid, calendar, completeness, sources, .. } = self;
        let end =
            |row: usize| grid.after(times[row], calendar).min(*times.get(row + 1).unwrap_or(&Time::MAX));
        let sources = sources.par_iter_mut().zip(values).zip(&stamps).zip(&steps);
        let columns = sources.flat_map(|(((source, mut columns), stamps), steps)| {
            if let Cow::Owned(steps) = steps {
                source.moved += steps.iter().zip(stamps).filter(|pair| pair.0 != pair.1).count();
            }
            let is_aligned = **steps == *times;
            let is_plain = |track: &Track| is_aligned && track.is_plain();
            let speeds = |track: &Track| columns.get(track.speed.filter(|_| !track.is_plain())?).cloned();
            let speeds = Vec::from_iter(source.tracks.iter().map(speeds));
            let take = |track: &Track| columns.get_mut(track.column).map(std::mem::take).unwrap_or_default();
            let values: Vec<Vec<f64>> = source.tracks.iter().map(take).collect();
            let places = if source.held || source.tracks.iter().all(is_plain) {
                vec![]
            } else {
                places(steps, &times)
            };
            let column = |((track, values), speeds): ((&mut Track, Vec<f64>), Option<Vec<f64>>)| {
                if source.held {
                    return track.hold(stamps, &values, (0..times.len()).map(|row| (times[row], end(row))));
                } else if is_plain(track) {
                    return values;
                }
                let (mut column, mut rows) = (vec![f64::NAN; times.len()], 0..0);
                for together in places.chunk_by(|a, b| a == b) {
                    rows = rows.end..rows.end + together.len();
                    let place = together[0];
                    column[place] = if rows.len() == 1 && track.is_plain() {
                        values[rows.start]
                    } else {
                        let step = Step {
                            label: times[place],
                            length: end(place) - times[place],
                            times: &stamps[rows.clone()],
                            values: &values[rows.clone()],
                            speeds: speeds.as_ref().map(|speeds| &speeds[rows.clone()]),
                        };
                        track.combine(&step, *completeness)
                    };
                }
                column
            };
            source.tracks.par_iter_mut().zip(values).zip(speeds).map(column).collect::<Vec<_>>()
        });
        let columns = columns.collect();
        Ok((times, columns))
    }

    /// The steps with readings, and those in the gaps between them that are not jumped.
    fn times(&mut self, steps: &[Cow<[Time]>]) -> Result<Vec<Time>> {
        let sources = || steps.iter().zip(&self.sources).filter(|(_, source)| !source.tracks.is_empty());
        let occupied = Vec::from_iter(sources().map(|(steps, _)| &**steps));
        let occupied = occupied.into_par_iter().fold(Vec::new, union).reduce(Vec::new, |a, b| union(a, &b));
        let Grid { step, keeps_stamps, longest_gap, .. } = self.grid;
        let befores = || [self.last].into_iter().chain(occupied.iter().copied().map(Some));
        let gaps = || {
            let is_filled = move |before: &Time, time: Time| !keeps_stamps && time - before <= longest_gap;
            befores()
                .zip(&occupied)
                .map(move |(before, &time)| (before.filter(|before| is_filled(before, time)), time))
        };
        let length = |(before, time): (Option<Time>, Time)| match before {
            Some(before) if time - before > step => ((time - before + step / 2) / step) as usize,
            _ => 1,
        };
        let count: usize = gaps().map(length).sum();
        STEPS.check(count)?;
        let cells = count * sources().map(|(_, source)| source.tracks.len()).sum::<usize>();
        VALUES.check(cells)?;
        if cells > FREE_CELLS {
            let rows = |steps: &[Time], source: &Source| if source.held { count } else { steps.len() };
            let read: usize =
                sources().map(|(steps, source)| rows(steps, source) * source.tracks.len()).sum();
            EMPTINESS.check(cells / read.max(1))?;
        }
        let mut times = Vec::with_capacity(count);
        let after = |step: &Time| Some(self.grid.after(*step, &self.calendar));
        for (before, time) in gaps() {
            times.extend(std::iter::successors(before, after).skip(1).take_while(|&step| step < time));
            times.push(time);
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
    let mut place = times.partition_point(|time| Some(time) < steps.first());
    let find = |step: &Time| {
        place += times[place..].iter().take_while(|time| *time < step).count();
        place
    };
    steps.iter().map(find).collect()
}
