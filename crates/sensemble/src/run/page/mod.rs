//! A run's report, with a module for each of its longer sections.

mod classes;
mod faults;
mod groups;
mod predictions;
mod upsets;

use sensemble_io::read::{Account, FileAccount, Notation};
use sensemble_pipeline::some_of;
use sensemble_report::{Axis, Cell, Page, Section, Table, Tile, Tone, Trace, count, percent, plural};

pub use self::{groups::section as groups_section, upsets::section as upsets_section};
use super::{ChannelSummary, Record, SelfTest, Summary, Tally, findings::NAMES_SHOWN};

/// The files whose reading the report spells out. `summary.json` has them all.
const FILES_SHOWN: usize = 200;

/// Channels' traces come first among the page's, in the summary's order, and then the targets'.
pub(super) fn page(summary: &Summary, record: Record, notation: Notation, preface: Option<Section>) -> Page {
    let Record { mut traces, forecasts, faults, upsets, .. } = record;
    let names = Vec::from_iter(summary.channels.iter().map(|channel| channel.name.as_str()));
    for (trace, channel) in traces.iter_mut().zip(&summary.channels) {
        describe(trace, channel, summary.steps);
    }
    for fault in &faults.listed {
        traces[fault.episode.channel].add_close_up(&fault.close_up);
    }
    let sections = [
        Some(overview(summary)),
        preface,
        predictions::section(summary, &forecasts, &axis(notation)),
        Some(channels(summary)),
        Some(groups_section(
            &summary.groups,
            &summary.fused,
            summary.channels.iter().map(|channel| &channel.name),
        )),
        Some(faults::section(summary, &faults.listed, notation)),
        Some(upsets_section(&upsets.listed, &names, notation)),
        Some(fills(summary)),
        Some(reading(&summary.reading)),
    ];
    traces.extend(forecasts.into_iter().map(|forecast| forecast.trace));
    let page = Page::new(title(&summary.reading), subtitle(summary));
    sections.into_iter().flatten().fold(page, Page::with).with_traces(axis(notation), traces)
}

/// The axis of charts whose times are written this way.
pub fn axis(notation: Notation) -> Axis {
    match notation {
        Notation::Rows => Axis::number("Row"),
        Notation::Elapsed => Axis::Seconds("Seconds".into()),
        Notation::Local => Axis::Time { offset: None },
        Notation::Zoned { offset } => Axis::Time { offset: Some(offset) },
    }
}

/// A stamp as people write it.
pub fn readable(stamp: &str) -> String {
    stamp.replacen('T', " ", 1)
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

fn subtitle(summary: &Summary) -> String {
    let [start, end] =
        [&summary.start, &summary.end].map(|stamp| readable(stamp.as_deref().unwrap_or_default()));
    let view = if summary.causal { "as they could have been at the time" } else { "with hindsight" };
    let (steps, step) = (plural(summary.steps, "step"), &summary.reading.step);
    format!("{steps} of {step}, from {start} to {end}. Flags and fills are made {view}.")
}

fn describe(trace: &mut Trace, channel: &ChannelSummary, steps: u64) {
    let Tally { not_judged, suspect, failed, missing, filled, .. } = channel.tally;
    trace.shares = [missing, suspect, failed].map(|part| part as f64 / steps as f64);
    let parts = [
        (not_judged, "not judged"),
        (suspect, "suspect"),
        (failed, "failed"),
        (missing, "missing"),
        (filled, "filled"),
    ];
    let parts =
        parts.into_iter().filter(|(part, _)| *part > 0).map(|(part, what)| format!("{} {what}", count(part)));
    let key = channel.classes.iter().map(|names| {
        some_of(names.iter().enumerate().map(|(number, name)| format!("{number} is {name}")), NAMES_SHOWN)
    });
    let facts =
        channel.unit.iter().cloned().chain(key).chain([plural(steps - missing, "reading")]).chain(parts);
    trace.caption = facts.collect::<Vec<_>>().join(" · ");
}

fn overview(summary: &Summary) -> Section {
    let grouped = summary.groups.iter().map(|group| group.members.len() as u64).sum();
    let gaps = summary.total(|tally| tally.missing + tally.failed);
    let section = Section::new("Overview").tiles([
        Tile::new("Channels", count(summary.channels.len() as u64), plural(summary.readings(), "reading")),
        Tile::new(
            "Groups",
            count(summary.groups.len() as u64),
            format!("holding {}", plural(grouped, "channel")),
        ),
        Tile::new(
            "Faults",
            count(summary.faults.values().sum()),
            format!("{} of readings", percent(summary.flagged())),
        ),
        Tile::new("Upsets", count(summary.upsets), "changes of the process"),
        Tile::new(
            "Filled",
            count(summary.total(|tally| tally.filled)),
            format!("of {} missing or failed", count(gaps)),
        ),
    ]);
    let section =
        summary.clock_offsets.iter().fold(section, |section, text| section.note(Tone::Warning, text));
    // The first note is the subtitle's.
    match summary.notes.get(1..).unwrap_or_default() {
        [] => section,
        notes => section.note(Tone::Plain, notes.join(". ") + "."),
    }
}

fn channels(summary: &Summary) -> Section {
    Section::new("Channels")
        .text(
            "Each reading beside its estimate, which is made without that reading, and the estimate's 90% band. \
             The bars in the list show the shares that failed (red), are suspect (amber) or are missing (grey).",
        )
        .explorer(0..summary.channels.len())
}

fn fills(summary: &Summary) -> Section {
    let section = Section::new("Fills").text(
        "In the cleaned table, a missing or failed reading gives way to its estimate. \
         Where no estimate has skill, the cell stays empty.",
    );
    let Some(ratio) = summary.fill_ratio() else {
        let why = if summary.causal {
            "it needs hindsight, which --causal turns off"
        } else {
            "the record is too short"
        };
        return section.text(format!("There was no self-test: {why}."));
    };
    let mut channels: Vec<_> = summary.channels.iter().enumerate().collect();
    channels.retain(|(_, channel)| channel.self_test.is_some() || channel.tally.filled > 0);
    channels.sort_by_key(|(_, channel)| std::cmp::Reverse(channel.tally.filled));
    let row = |(at, channel): (usize, &ChannelSummary)| {
        let Tally { missing, failed, filled, .. } = channel.tally;
        let untested =
            SelfTest { hidden: 0, error: f64::NAN, interpolation_error: f64::NAN, coverage: f64::NAN };
        let test = channel.self_test.unwrap_or(untested);
        vec![
            Cell::trace(at),
            (missing + failed).into(),
            filled.into(),
            test.hidden.into(),
            test.error.into(),
            test.interpolation_error.into(),
            ((100.0 * test.error / test.interpolation_error).round() / 100.0).into(),
            Cell::percent(test.coverage),
        ]
    };
    let header =
        ["Channel", "To fill", "Filled", "Hidden", "Our error", "Interpolation's", "Ratio", "In 90% band"];
    let verdict = format!(
        "Self-test: good readings were hidden on purpose and filled in again. Our mean absolute error was \
         typically {ratio:.2} times that of a straight line across each gap."
    );
    section
        .note(if ratio < 1.0 { Tone::Good } else { Tone::Warning }, verdict)
        .table(Table::new(header).with(channels.into_iter().map(row)))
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
