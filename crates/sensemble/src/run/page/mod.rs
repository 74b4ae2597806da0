//! A run's report, with a module for each of its longer sections.

mod classes;
mod faults;
mod fills;
mod groups;
mod notes;
mod overview;
mod predictions;
mod stations;
mod upsets;
mod wall_clock;

use sensemble_io::read::{Account, FileAccount};
use sensemble_pipeline::{Replace, some_of};
use sensemble_report::{Page, Section, Table, Trace, count, plural};

pub use self::{
    groups::section as groups_section,
    upsets::section as upsets_section,
    wall_clock::{WallClock, axis, readable},
};
use super::{ChannelSummary, Record, Summary, Tally, findings::NAMES_SHOWN};

/// The files whose reading the report spells out. `summary.json` has them all.
const FILES_SHOWN: usize = 200;

/// Channels' traces come first among the page's, in the summary's order, and then the targets'.
pub(super) fn page(summary: &Summary, record: Record, clock: &WallClock, preface: Option<Section>) -> Page {
    let Record { span, mut traces, forecasts, faults, upsets, .. } = record;
    let names = || summary.channels.iter().map(|channel| &channel.name);
    for (trace, channel) in traces.iter_mut().zip(&summary.channels) {
        describe(trace, channel, summary.steps);
        trace.replaces_suspect = summary.cleaning.replace == Replace::Suspect;
    }
    let sections = [
        Some(overview::section(summary, &traces, &faults)),
        preface,
        stations::section(summary),
        predictions::section(summary, &forecasts, clock),
        Some(faults::section(summary, &faults.listed)),
        Some(notes::section(summary, clock)),
        Some(upsets_section(&upsets.listed, &Vec::from_iter(names().map(String::as_str)))),
        Some(channels(summary)),
        Some(groups_section(&summary.groups, &summary.fused, names())),
        Some(fills::section(summary)),
        Some(reading(&summary.reading)),
    ];
    traces.extend(forecasts.into_iter().map(|forecast| forecast.trace));
    let (first, last) = span.unwrap_or_default();
    let page = Page::new(title(&summary.reading), subtitle(summary, &clock.period(first, last)))
        .in_zone(clock.zone.clone())
        .with_traces(clock.axis(), traces)
        .with_close_ups(faults.listed.into_iter().flat_map(|fault| fault.close_up));
    sections.into_iter().flatten().fold(page, Page::with)
}

fn file_name(file: &FileAccount) -> &str {
    file.path.rsplit(['/', '\\']).next().unwrap_or_default()
}

fn title(account: &Account) -> String {
    match &account.files[..] {
        [file] => file_name(file).into(),
        files => format!("Readings from {}", plural(files.len() as u64, "file")),
    }
}

fn subtitle(summary: &Summary, period: &str) -> String {
    let view = if summary.causal { "as they could have been at the time" } else { "with hindsight" };
    let (steps, step) = (plural(summary.steps, "step"), &summary.reading.step);
    format!("{steps} of {step}, from {period}. Flags and fills are made {view}.")
}

fn describe(trace: &mut Trace, channel: &ChannelSummary, steps: u64) {
    let Tally { not_judged, suspect, failed, missing, .. } = channel.tally;
    let (readings, between) = (steps - missing, channel.between_samples.unwrap_or_default().steps);
    let missing = missing - between;
    // A gap in a sampled channel is a share of the time, and a flag a share of the samples.
    let due = if between > 0 { readings } else { steps };
    trace.shares = [missing as f64 / steps as f64, suspect as f64 / due as f64, failed as f64 / due as f64];
    (trace.unit, trace.is_sampled) = (channel.unit.clone(), between > 0);
    let parts = [
        (not_judged, "not judged"),
        (suspect, "suspect"),
        (failed, "failed"),
        (missing, "missing"),
        (channel.fills(), "filled"),
        (between, "steps between samples"),
    ];
    let parts =
        parts.into_iter().filter(|(part, _)| *part > 0).map(|(part, what)| format!("{} {what}", count(part)));
    let key = channel.classes.iter().map(|names| {
        some_of(names.iter().enumerate().map(|(number, name)| format!("{number} is {name}")), NAMES_SHOWN)
    });
    let facts = channel.unit.iter().cloned().chain(key).chain([plural(readings, "reading")]).chain(parts);
    trace.caption = facts.collect::<Vec<_>>().join(" · ");
}

fn channels(summary: &Summary) -> Section {
    Section::new("Channels")
        .text(
            "Each reading beside its estimate, which is made without that reading, and the estimate's 90% band. \
             A fill is an estimate that stands in for a missing or failed reading. The bars in the list show \
             the shares that failed (red), are suspect (amber) or are missing (grey).",
        )
        .explorer(0..summary.channels.len())
}

pub(crate) fn reading(account: &Account) -> Section {
    let file = |file: &FileAccount| {
        let facts = file.facts().into_iter().map(|(label, fact)| vec![label.into(), fact.into()]);
        Section::new(file_name(file)).table(Table::new(["Fact", "As read"]).with(facts))
    };
    let section = Section::new("What was read").folds(account.files.iter().take(FILES_SHOWN).map(file));
    match account.files.len().saturating_sub(FILES_SHOWN) {
        0 => section,
        more => section.text(format!("summary.json describes {} besides.", plural(more as u64, "file"))),
    }
}
