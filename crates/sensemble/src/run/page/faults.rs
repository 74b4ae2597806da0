//! The list of faults.

use sensemble_engine::network::Fault;
use sensemble_io::read::Notation;
use sensemble_pipeline::some_of;
use sensemble_report::{Cell, Section, Table, Tile, Tone, count, number, percent};

use super::readable;
use crate::run::{Listed, Summary, faults::LISTED_PER_KIND};

const WITNESSES_SHOWN: usize = 2;

pub(super) fn section(summary: &Summary, listed: &[Listed], notation: Notation) -> Section {
    let section = Section::new("Faults");
    let unjudged = summary.total(|tally| tally.not_judged) as f64 / summary.readings().max(1) as f64;
    let section = match unjudged {
        ..0.1 => section,
        _ => section.note(
            Tone::Warning,
            format!(
                "{} of the readings had no other channel to be checked against, so only spikes and stuck values \
                 can show in those.",
                percent(unjudged)
            ),
        ),
    };
    if listed.is_empty() {
        return section.text("No fault was found.");
    }
    let stamp = |time| readable(&notation.text(time));
    let row = |Listed { episode, steps, span, .. }: &Listed| {
        let size = match episode.kind {
            Fault::Gain => format!("× {}", number(episode.size)),
            _ => number(episode.size),
        };
        let witnesses = episode.witnesses.iter().map(|&witness| &summary.channels[witness].name);
        vec![
            Cell::Trace { trace: episode.channel, span: Some(*span) },
            Cell::badge(
                episode.kind.name(),
                if episode.kind == Fault::Disagreement { Tone::Warning } else { Tone::Bad },
            ),
            stamp(episode.start).into(),
            episode.end.map_or(Cell::badge("still going", Tone::Warning), |end| stamp(end).into()),
            (*steps as u64).into(),
            Cell::Quantity { text: size, value: episode.size },
            some_of(witnesses, WITNESSES_SHOWN).into(),
        ]
    };
    let kinds = KINDS.iter().filter_map(|&(kind, meaning)| {
        Some(Tile::new(kind.name(), count(*summary.faults.get(kind.name())?), meaning))
    });
    let extent = if summary.faults.values().sum::<u64>() > listed.len() as u64 {
        format!("The {LISTED_PER_KIND} longest of each kind; the episodes table has them all.")
    } else {
        "The longest first.".into()
    };
    let header = ["Channel", "Kind", "From", "To", "Steps", "Size", "Witnesses"];
    section
        .tiles(kinds)
        .text(format!(
            "{extent} Click a channel to see its fault. The size is the typical error, in the channel's unit."
        ))
        .table(Table::new(header).with(listed.iter().map(row)))
}

const KINDS: [(Fault, &str); 7] = [
    (Fault::Stuck, "repeats one value"),
    (Fault::Offset, "reads high or low"),
    (Fault::Gain, "scale or unit changed"),
    (Fault::Drift, "error grows with time"),
    (Fault::Noise, "scatters more"),
    (Fault::Spike, "a few wild readings"),
    (Fault::Disagreement, "two differ, no third"),
];
