//! A site as a page of the same blocks that the report is made of.

use std::collections::VecDeque;

use sensemble::{
    engine::network::{Episode, Flag},
    io::read::duration_text,
    pipeline::rows::{PredictionRow, Value},
    report::{Cell, Page, Point, Section, Table, Tile, Tone, Trace, count, number, percent, plural},
    run::{
        TargetSummary,
        page::{axis, groups_section, readable, upsets_section},
    },
};

use super::{
    Monitor, View,
    view::{Snapshot, lock},
};
use crate::{
    SiteName, Step,
    site::{Cleaned, Counter, Predicted},
};

/// Channels' traces come first among the page's, and then the targets'.
pub fn page(view: &View, monitor: &Monitor) -> String {
    let seen = lock(&view.seen).clone();
    let title =
        if view.name == SiteName::default() { "Sensors now".into() } else { format!("Site {}", view.name) };
    let page =
        Page::new(title, &monitor.source).in_zone(seen.clock.as_ref().and_then(|clock| clock.zone.clone()));
    let Some(step) = seen.latest.as_deref() else {
        return page.with(waiting(&seen)).with(intake(&seen)).into_json();
    };
    let names = || step.channels.iter().map(|channel| &channel.name);
    let targets = step.targets.iter().map(|&channel| &step.channels[channel].name);
    let traces = names().zip(&seen.channels).chain(targets.zip(&seen.forecasts));
    let traces = traces.map(|(name, points)| trace(name, points, seen.step.unwrap_or(1))).collect();
    let upsets = step.open_upset.iter().chain(&seen.upsets.listed);
    let sections = [
        Some(overview(&seen, step)),
        Some(faults(&seen, step)),
        Some(upsets_section(upsets, &Vec::from_iter(names().map(String::as_str)))),
        Some(channels(step)),
        predictions(&seen, step),
        Some(groups_section(&seen.groups, &[], names())),
        Some(intake(&seen)),
    ];
    sections.into_iter().flatten().fold(page, Page::with).with_traces(axis(step.notation), traces).into_json()
}

fn trace(name: &str, points: &VecDeque<Point>, step: i64) -> Trace {
    let mut trace = Trace::new(name, step, 1);
    trace.extend(points.len(), |at| points[at]);
    let share = |flag| points.iter().filter(|point| point.flag == flag).count() as f64 / points.len() as f64;
    trace.shares = [Flag::Missing, Flag::Suspect, Flag::Failed].map(share);
    trace.caption = format!("The last {}", plural(points.len() as u64, "step"));
    trace
}

fn waiting(seen: &Snapshot) -> Section {
    let section = Section::new("Listening").text(match (seen.late.len(), seen.step) {
        (0, _) => "No reading has come yet.".into(),
        (_, None) => {
            "The step is not known yet. It takes five readings of most channels, unless --step gives it."
                .into()
        }
        (_, Some(step)) => format!("Waiting for a step of {} to close.", duration_text(step)),
    });
    let heard = seen.late.iter().map(|(name, _)| vec![name.as_str().into()]);
    if seen.late.is_empty() { section } else { section.table(Table::new(["Channel"]).with(heard)) }
}

fn overview(seen: &Snapshot, step: &Step) -> Section {
    let many = |test: fn(&Cleaned) -> bool| step.cleaned().filter(test).count() as u64;
    let stamp = seen.clock.as_ref().map_or_else(|| readable(&step.stamp), |clock| clock.text(step.time));
    let (day, clock) = stamp.split_once(' ').unwrap_or(("", &stamp));
    let tiles = [
        Tile::new("Latest step", clock, format!("{day}, every {}", duration_text(seen.step.unwrap_or(1)))),
        Tile::new(
            "Reporting",
            count(many(|cleaned| cleaned.flag != Flag::Missing as u8)),
            format!("of {}", plural(step.channels.len() as u64, "channel")),
        ),
        Tile::new(
            "Open faults",
            count(step.open.len() as u64),
            format!("{} ended lately", count(seen.ended.len() as u64)),
        ),
        Tile::new(
            "Process",
            if step.open_upset.is_some() { "Upset" } else { "As usual" },
            format!("{} ended lately", plural(seen.upsets.count, "upset")),
        ),
        Tile::new("Filled", count(many(|cleaned| cleaned.filled)), "in the latest step"),
        Tile::new("Groups", count(seen.groups.len() as u64), "of one quantity each"),
    ];
    Section::new("Overview").tiles(tiles)
}

fn faults(seen: &Snapshot, step: &Step) -> Section {
    let section = Section::new("Faults");
    let row = |episode: &Episode| {
        let fault = step.fault(episode);
        let witnesses = fault.witnesses.iter().take(2).copied().collect::<Vec<_>>().join(", ");
        vec![
            Cell::trace(episode.channel),
            Cell::badge(fault.kind, if fault.end.is_some() { Tone::Plain } else { Tone::Bad }),
            Cell::Time { time: episode.start },
            episode.end.map_or(Cell::badge("still going", Tone::Warning), |time| Cell::Time { time }),
            episode.size.into(),
            witnesses.into(),
        ]
    };
    let header = ["Channel", "Kind", "From", "To", "Size", "Witnesses"];
    match (step.open.is_empty(), seen.ended.is_empty()) {
        (true, true) => section.note(Tone::Good, "No fault is open."),
        _ => section.table(Table::new(header).with(step.open.iter().chain(&seen.ended).map(row))),
    }
}

fn cell(shown: Value) -> Cell {
    match shown {
        Value::Number(number) => number.into(),
        Value::Class(class) => class.into(),
    }
}

fn channels(step: &Step) -> Section {
    let row = |(at, cleaned): (usize, Cleaned)| {
        let checked = &step.outcome.checked.channels[at];
        let verdict = match checked.flags[0] {
            Flag::Good => Cell::badge("good", Tone::Good),
            Flag::NotJudged => Cell::badge("not judged", Tone::Plain),
            Flag::Suspect => Cell::badge("suspect", Tone::Warning),
            Flag::Failed => Cell::badge("failed", Tone::Bad),
            Flag::Missing => Cell::badge("missing", Tone::Plain),
        };
        vec![
            Cell::trace(at),
            verdict,
            cell(cleaned.reading),
            checked.estimates[0].into(),
            cell(cleaned.value),
        ]
    };
    let table = Table::new(["Channel", "Verdict", "Reading", "Estimate", "Published"]);
    Section::new("Channels")
        .explorer(0..step.channels.len())
        .table(table.with(step.cleaned().enumerate().map(row)))
}

fn predictions(seen: &Snapshot, step: &Step) -> Option<Section> {
    step.targets.first()?;
    let add = |section: Section, (at, predicted): (usize, Predicted)| {
        let section = section.heading(predicted.target);
        let record = seen.scores.get(at).map(TargetSummary::verdict).unwrap_or_default();
        match predicted.answer {
            PredictionRow::Number { prediction, .. } if prediction.is_nan() => {
                section.text("No label has arrived yet.")
            }
            PredictionRow::Number { prediction, low, high, .. } => section
                .text(format!(
                    "Now {}, with a 90% interval from {} to {}. {record}.",
                    number(prediction),
                    number(low),
                    number(high)
                ))
                .forecast(step.channels.len() + at),
            PredictionRow::Class { prediction: None, .. } => section.text("No label has arrived yet."),
            PredictionRow::Class { prediction: Some(class), confidence, novel, .. } => {
                let doubt = if novel { ", though the inputs are unlike any that were labelled" } else { "" };
                let name = |value| step.channels[step.targets[at]].class(value).unwrap_or("–").into();
                let row = |point: &Point| {
                    vec![Cell::Time { time: point.time }, name(point.estimate), name(point.reading)]
                };
                let recent = seen.forecasts[at].iter().rev().take(12).map(row);
                section
                    .text(format!("Now {class}, at {}{doubt}. {record}.", percent(confidence)))
                    .table(Table::new(["Step", "Prediction", "Actual"]).with(recent))
            }
        }
    };
    Some(step.predictions().enumerate().fold(Section::new("Predictions"), add))
}

fn intake(seen: &Snapshot) -> Section {
    let counts = seen.counts();
    let counters = Counter::ALL
        .into_iter()
        .filter(|&(counter, ..)| counts.get(counter) > 0 || counter == Counter::Received);
    let counters = Table::new(["What came", "Count"])
        .with(counters.map(|(counter, _, meaning)| vec![meaning.into(), counts.get(counter).into()]));
    let late = Vec::from_iter(
        seen.late
            .iter()
            .filter(|(_, late)| *late > 0)
            .map(|(name, late)| vec![name.as_str().into(), (*late).into()]),
    );
    let late = (!late.is_empty()).then(|| Table::new(["Channel", "Late readings"]).with(late));
    Section::new("Intake").tables([counters].into_iter().chain(late))
}
