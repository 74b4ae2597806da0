//! Tells the user what putting readings on a step has done to them.

use std::collections::BTreeMap;

use sensemble_core::{Calendar, Clock, Time};
use sensemble_pipeline::remark::Remark;
use sensemble_pipeline::time::{HEAD, duration_text};

use super::data::Table;
use super::resample::Resampler;
use crate::read::account::{Note, counted, distinct, some_of};
use crate::read::series::Series;

const NAMES_SHOWN: usize = 4;

/// How often each kind of remark was made, and the first time and channel.
#[derive(Default)]
pub(super) struct Remarked([Option<(u64, Time, usize)>; 3]);

impl Remarked {
    pub fn add(&mut self, channel: usize, remarks: &[(Time, Remark)]) {
        for &(time, remark) in remarks {
            let kind = match remark {
                Remark::Incomplete => 0,
                Remark::Screened => 1,
                Remark::Below(_) | Remark::Above(_) => 2,
            };
            let (count, first, owner) = self.0[kind].get_or_insert((0, time, channel));
            *count += 1;
            (*first, *owner) = (*first, *owner).min((time, channel));
        }
    }
}

/// What was combined, moved, left out and marked.
pub(super) fn resampling(resampler: &Resampler, remarked: &Remarked, table: &Table) -> Vec<Note> {
    let (step, mut notes) = (duration_text(resampler.grid.step), Vec::new());
    let mut combined: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    let tracks = resampler.sources.iter().flat_map(|source| &source.tracks);
    for (track, channel) in tracks.zip(&table.channels).filter(|pair| pair.0.has_combined) {
        combined.entry(track.statistic).or_default().push(&channel.name);
    }
    if !combined.is_empty() {
        let each = combined
            .iter()
            .map(|(how, names)| format!("the {} of {}", how.name(), some_of(names, NAMES_SHOWN)));
        let each = Vec::from_iter(each).join("; ");
        notes.push(Note::plain(format!(
            "A step of {step} with several readings has {each}. --step chooses another"
        )));
    }
    let lone =
        resampler.sources.iter().filter(|source| source.tracks.iter().all(|track| !track.has_combined));
    if let moved @ 1.. = lone.map(|source| source.moved as u64).sum() {
        notes.push(Note::plain(format!("Moved {} to a step of {step}", counted(moved, "stamp"))));
    }
    let texts = [
        ("Too few readings for the step, so flagged suspect", true),
        ("Gross errors left out of the step's value, which is flagged suspect", true),
        ("Beyond a limit such as <0.5, so flagged missing and estimated on that side", false),
    ];
    for ((text, warning), remarked) in texts.into_iter().zip(remarked.0) {
        notes.extend(remarked.map(|(count, first, channel)| {
            let (first, name) = (table.notation.text(first), &table.channels[channel].name);
            Note { text: format!("{text}: {}, first {name} at {first}", counted(count, "value")), warning }
        }));
    }
    notes
}

/// A warning of sources that have dates alone, for a table whose step is shorter than a day.
pub(super) fn dates_alone(series: &[Series], calendar: &Calendar) -> Option<Note> {
    let is_midnight = |time: &Time| calendar.local(*time) % Clock::DAY == 0;
    let is_dated = |series: &&Series| {
        !series.held && series.times.len() > 2 && series.times.iter().take(HEAD).all(is_midnight)
    };
    let dated = distinct(series.iter().filter(is_dated).map(|series| &series.source));
    let first = dated.first()?;
    Some(Note::warning(format!(
        "No time of day in {}: its readings are put at midnight. --shift '{first}=+8h' says when they were \
         taken, and --step 1d sets them beside daily means",
        some_of(&dated, 3)
    )))
}
