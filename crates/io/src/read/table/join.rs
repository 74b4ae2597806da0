//! Joins the files' readings, and puts them on one grid.

use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::IndexSet;
use sensemble_core::{Calendar, Clock, Kind, Place, Time};
use sensemble_pipeline::decisions::{Decisions, Shift, Unfinished};
use sensemble_pipeline::time::{Grid, Notation, Zone, duration_text};

use super::channels;
use super::data::Table;
use super::joined::Joined;
use super::notes::{self, Remarked};
use super::resample::Resampler;
use super::staggered::{is_staggered, split};
use crate::read::account::{Account, Note, counted, distinct, some_of};
use crate::read::cells::input::Input;
use crate::read::error::{ReadError, Result};
use crate::read::layout::Axis;
use crate::read::lists::read_sheet;
use crate::read::options::ReadOptions;
use crate::read::parse::names::dotted;
use crate::read::series::{Column, File, Series, name_sources, read_files, stamps};

/// The readings of all files, by source and at their own stamps.
#[derive(Clone)]
pub struct Readings {
    pub(super) series: Vec<Series>,
    notation: Notation,
    /// The sources whose stamps had a zone.
    zoned: Vec<String>,
    /// By source.
    places: HashMap<String, Place>,
    account: Account,
    decisions: Decisions,
}

impl Readings {
    /// The first half of reading, for a caller that wants the same readings on several steps.
    pub fn load(paths: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        Self::of_inputs(&Input::tables(paths, &options.frames)?, &options.with_earlier())
    }

    pub(super) fn of_inputs(inputs: &[Input], options: &ReadOptions) -> Result<Self> {
        let (files, stations, notes) = read_files(inputs, options)?;
        let mut readings = Self::join(files, notes, options)?;
        let sources = distinct(readings.series.iter().map(|series| &series.source));
        for stations in stations {
            let (places, file) = (stations.places(&sources), &stations.file);
            readings.account.notes.push(match places.len() {
                0 => {
                    Note::warning(format!("Left out {file}: it lists places, but of none of these stations"))
                }
                count => {
                    Note::plain(format!("{file} gives the places of {}", counted(count as u64, "station")))
                }
            });
            readings.places.extend(places);
        }
        Ok(readings)
    }

    pub(super) fn join(mut files: Vec<File>, mut notes: Vec<Note>, options: &ReadOptions) -> Result<Self> {
        let earlier = options.earlier.as_ref();
        if files.iter().any(|file| file.axis != Axis::Rows) {
            let untimed = files.extract_if(.., |file| file.found && file.axis == Axis::Rows);
            notes.extend(
                untimed.map(|file| Note::warning(format!("Left out {}: it has no time", file.account.path))),
            );
        }
        let notation = notation(&files, options, &mut notes)?;
        let mut decisions = earlier.cloned().unwrap_or_default();
        if notation == Notation::Rows {
            decisions.next_row = number_rows(&mut files, decisions.next_row);
        }
        name_sources(&mut files, earlier.filter(|_| !options.is_another_source));
        decisions.notation = Some(notation);
        options.remember_in(&mut decisions);
        if let Some(path) = &options.channels {
            decisions.declared = read_sheet(path)?;
        }
        decisions.declared.underlay(&options.described);
        // Of the offsets that the stamps bear, the least is the one without daylight saving.
        let standard_offset = files.iter().filter_map(|file| Some(file.offsets?.0)).min();
        decisions.found_zone =
            decisions.found_zone.or(standard_offset.map(|offset| Zone::fixed(offset).name));
        decisions.offsets = offsets(&files, decisions.offsets.take());
        let (mut joined, mut accounts, mut zoned) = (Joined::default(), Vec::new(), Vec::new());
        for (index, mut file) in files.into_iter().enumerate() {
            let layout = decisions.layouts.entry(file.header).or_default();
            file.decisions.sources = distinct(layout.sources.iter().chain(&file.decisions.sources).cloned());
            *layout = file.decisions;
            accounts.push(file.account);
            for mut series in file.series {
                zoned.extend(file.offsets.map(|_| series.source.clone()));
                for column in series.columns.iter_mut().filter(|column| column.is_channel) {
                    share_classes(column, &mut decisions);
                    decisions
                        .sentinels
                        .insert(dotted([&series.station, &column.quantity]), column.sentinels.clone());
                }
                joined.add(series, index);
            }
        }
        let mut series = joined.series;
        series.iter_mut().for_each(Series::sort);
        if notation != Notation::Rows {
            let apart = |series| if is_staggered(&series) { split(series) } else { vec![series] };
            series = series.into_iter().flat_map(apart).collect();
        }
        channels::settle_prefixes(&series, options, &mut decisions);
        let sources = distinct(
            series.iter().filter(|series| series.channels().next().is_some()).map(|series| &series.source),
        );
        let paths = distinct(accounts.iter().map(|account| &account.path)).len();
        if paths > sources.len() {
            let (files, sources) = (counted(paths as u64, "file"), counted(sources.len() as u64, "source"));
            notes.push(Note::plain(format!("{files} continue one another as {sources}")));
        }
        let account = Account { notes, files: accounts, ..Account::default() };
        Ok(Self { series, notation, zoned: distinct(zoned), places: HashMap::new(), account, decisions })
    }

    /// Puts the readings on a step. Of the options, only `step`, `completeness` and `shifts` matter here.
    pub fn into_table(mut self, options: &ReadOptions) -> Result<Table> {
        let (mut table, mut resampler) = self.outline(options)?;
        let rows = self.series.iter_mut().map(|series| series.take_before(i64::MAX)).collect();
        let (times, columns) = resampler.advance(rows)?;
        table.account.steps = times.len();
        let mut remarked = Remarked::default();
        table.take_remarks(&mut resampler, &mut remarked);
        table.complete(&mut resampler, &remarked);
        table.times = times;
        table.channels.iter_mut().zip(columns).for_each(|(channel, values)| channel.values = values);
        Ok(table)
    }

    /// The table without its rows, and the means to make them.
    pub(super) fn outline(&mut self, options: &ReadOptions) -> Result<(Table, Resampler)> {
        let (mut account, mut decisions) =
            (std::mem::take(&mut self.account), std::mem::take(&mut self.decisions));
        let spans = || self.series.iter().map(|series| series.order.span);
        account.start = self.notation.text(spans().map(|span| span.0).min().unwrap_or(0));
        account.end = self.notation.text(spans().map(|span| span.1).max().unwrap_or(0));
        if self.notation == Notation::Rows && (options.step.is_some() || !options.shifts.is_empty()) {
            let fix = "leave out --step and --shift, or name the time with --time-column";
            return Err(ReadError::new("a table without time has no step or clock to change", fix));
        }
        self.shift(&options.shifts, &mut decisions, &mut account)?;
        let calendar = decisions.grid_calendar()?;
        let grid =
            Grid::choose(&stamps(&self.series), self.notation, &calendar, options.step, decisions.grid)?;
        decisions.grid = Some(grid);
        let (clock, notation) = (decisions.clock(), self.notation);
        account.step = if clock == Clock::Rows { "1 row".into() } else { duration_text(grid.step) };
        if grid.step < Clock::DAY && options.step.is_none() {
            account.notes.extend(notes::dates_alone(&self.series, &calendar));
        }
        let mut channels =
            channels::channels(&self.series, &self.zoned, &decisions, &options.known, &mut account.notes)?;
        for channel in &mut channels {
            channel.typed.place = channel.typed.place.or(self.places.get(&channel.source).copied());
        }
        let mut resampler =
            Resampler::new((grid, calendar), &mut self.series, &channels, &decisions, options.completeness);
        for (channel, _) in channels.iter().zip(resampler.tracks()).filter(|pair| pair.1.own_step.is_some()) {
            decisions.unfinished.entry(channel.name.clone()).or_default();
        }
        Ok((Table { clock, notation, times: Vec::new(), channels, account, decisions }, resampler))
    }

    fn shift(&mut self, given: &[Shift], decisions: &mut Decisions, account: &mut Account) -> Result<()> {
        let concerns =
            |shift: &Shift, series: &Series| wildmatch::WildMatch::new(&shift.source).matches(&series.source);
        if let Some(stray) =
            given.iter().find(|shift| !self.series.iter().any(|series| concerns(shift, series)))
        {
            let sources = some_of(distinct(self.series.iter().map(|series| &series.source)), 20);
            return Err(ReadError::new(
                format!("there is no source `{}` to shift", stray.source),
                format!("give --shift one of {sources}"),
            ));
        }
        decisions.shifts.retain(|earlier| given.iter().all(|shift| shift.source != earlier.source));
        decisions.shifts.extend_from_slice(given);
        for series in &mut self.series {
            if let Some(shift) = decisions.shifts.iter().rfind(|shift| concerns(shift, series)) {
                series.shift(shift.by);
            }
        }
        let made =
            decisions.shifts.iter().filter(|shift| self.series.iter().any(|series| concerns(shift, series)));
        account.notes.extend(made.map(|shift| Note::plain(format!("Clock shifted: {shift}"))));
        Ok(())
    }
}

impl Table {
    /// Takes the remarks on the steps that were last given out.
    pub(super) fn take_remarks(&mut self, resampler: &mut Resampler, remarked: &mut Remarked) {
        for (position, (channel, track)) in self.channels.iter_mut().zip(resampler.tracks()).enumerate() {
            channel.remarks = std::mem::take(&mut track.remarks);
            remarked.add(position, &channel.remarks);
        }
    }

    /// Notes what is known only after the last step.
    pub(super) fn complete(&mut self, resampler: &mut Resampler, remarked: &Remarked) {
        self.account.notes.extend(notes::resampling(resampler, remarked, self));
        for (channel, track) in self.channels.iter().zip(resampler.tracks()) {
            if let Some(own_step) = track.own_step {
                let last = Unfinished { own_step, ..std::mem::take(&mut track.last) };
                self.decisions.unfinished.insert(channel.name.clone(), last);
            }
        }
    }
}

/// The changes of the clocks that the `files` and the `earlier` ones show, unless they mix several zones.
fn offsets(files: &[File], earlier: Option<Calendar>) -> Option<Calendar> {
    const SHORTEST_SEASON: i64 = 21 * Clock::DAY;
    let before = earlier
        .iter()
        .flat_map(|earlier| [(Time::MIN, earlier.offset)].into_iter().chain(earlier.changes.clone()));
    let mut changes = Vec::from_iter(before.chain(files.iter().flat_map(|file| file.clock_changes.clone())));
    changes.sort_unstable();
    changes.dedup_by_key(|change| change.1);
    let is_one_zone = changes.windows(2).skip(1).all(|pair| pair[1].0 - pair[0].0 >= SHORTEST_SEASON);
    let (&(_, offset), changes) = changes.split_first().filter(|_| is_one_zone)?;
    let is_season = |change: &(Time, i32)| change.1.abs_diff(offset) <= 3600;
    changes.iter().all(is_season).then(|| Calendar { offset, changes: changes.into() })
}

fn notation(files: &[File], options: &ReadOptions, notes: &mut Vec<Note>) -> Result<Notation> {
    let describe = |axis| match axis {
        Axis::Rows => "no time",
        Axis::Elapsed => "elapsed time",
        Axis::Calendar => "dates",
    };
    let first = &files[0];
    if let Some(odd) = files.iter().find(|file| file.axis != first.axis) {
        let cause = format!(
            "it has {} while {} has {}",
            describe(odd.axis),
            first.account.path,
            describe(first.axis)
        );
        return Err(ReadError::new(cause, "read them apart, or name its time with --time-column")
            .in_file(&odd.account.path));
    }
    let offsets = files.iter().filter_map(|file| file.offsets).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let unzoned: Vec<&str> =
        files.iter().filter(|file| file.offsets.is_none()).map(|file| file.account.path.as_str()).collect();
    let found = match (first.axis, offsets) {
        (Axis::Rows, _) => Notation::Rows,
        (Axis::Elapsed, _) => Notation::Elapsed,
        (Axis::Calendar, None) => Notation::Local,
        (Axis::Calendar, Some((least, most))) if least == most && unzoned.is_empty() => {
            Notation::Zoned { offset: least }
        }
        (Axis::Calendar, Some(_)) => Notation::Zoned { offset: 0 },
    };
    let notation = match (options.earlier.as_ref().and_then(|earlier| earlier.notation), found) {
        (None, _) | (Some(Notation::Local), Notation::Zoned { .. }) => found,
        (Some(earlier @ Notation::Zoned { .. }), Notation::Local | Notation::Zoned { .. }) => earlier,
        (Some(earlier), _) if earlier == found => found,
        _ => {
            let cause = format!("it has {}, unlike the files that were read before", describe(first.axis));
            return Err(ReadError::new(cause, "name its time with --time-column, or start a new state")
                .in_file(&first.account.path));
        }
    };
    if matches!(notation, Notation::Zoned { .. }) && !unzoned.is_empty() {
        notes.push(Note::warning(format!(
            "No time zone in {}: taken as UTC, unless --time-zone names another",
            some_of(unzoned, 3)
        )));
    }
    Ok(notation)
}

/// Numbers the rows of files with one header on from each other. Returns the next free number.
fn number_rows(files: &mut [File], first: i64) -> i64 {
    let mut next: HashMap<String, i64> = HashMap::new();
    for file in files {
        let next = next.entry(file.header.clone()).or_insert(first);
        for series in &mut file.series {
            series.shift(*next);
            *next = series.order.span.1 + 1;
        }
    }
    next.into_values().max().unwrap_or(first)
}

/// Gives a class the same number in every file and every run.
fn share_classes(column: &mut Column, decisions: &mut Decisions) {
    let Kind::Classes(own) = &column.kind else { return };
    let known = decisions.classes.entry(column.quantity.clone()).or_default();
    let mut shared: IndexSet<String> = known.drain(..).collect();
    let numbers: Vec<f64> = own.iter().map(|class| shared.insert_full(class.clone()).0 as f64).collect();
    column
        .values
        .iter_mut()
        .filter(|value| !value.is_nan())
        .for_each(|value| *value = numbers[*value as usize]);
    known.extend(shared);
}
