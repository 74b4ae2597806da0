//! The faults, on the review desk.

use std::collections::HashMap;

use sensemble_engine::network::{Fault, Test};
use sensemble_report::{Desk, Section, Tile, Tone, count, desk, number, percent};

use crate::run::{Listed, Summary, close_up::WITNESSES_DRAWN, faults::LISTED_PER_KIND};

/// The share of readings that no test could judge, from which the page says so.
const NOTABLY_UNJUDGED: f64 = 0.1;

pub(super) fn section(summary: &Summary, listed: &[Listed]) -> Section {
    let mut section = Section::new("Faults");
    let unjudged = summary.total(|tally| tally.not_judged) as f64 / summary.readings().max(1) as f64;
    if unjudged >= NOTABLY_UNJUDGED {
        let text =
            "of the readings were not judged: their channels are set rather than measured, or hardly change.";
        section = section.note(Tone::Warning, format!("{} {text}", percent(unjudged)));
    }
    if listed.is_empty() {
        return section.text("No fault was found.");
    }
    let kinds = KINDS.iter().filter_map(|&(kind, meaning)| {
        Some(Tile::new(kind.name(), count(*summary.faults.get(kind.name())?), meaning))
    });
    let extent = if summary.faults.values().sum::<u64>() > listed.len() as u64 {
        format!("The {LISTED_PER_KIND} longest of each kind are here, and the episodes table has them all.")
    } else {
        "The longest come first, and silences last.".into()
    };
    let tests = listed.iter().map(|fault| (fault.episode.test.name(), meaning(fault.episode.test)));
    let peers = peers(summary);
    let mut faults =
        Vec::from_iter(listed.iter().map(|fault| on_desk(fault, peers.get(&fault.episode.channel))));
    // A silence has no readings to give a verdict on.
    faults.sort_by_key(|fault| fault.kind == Fault::Silent.name());
    section
        .tiles(kinds)
        .text(format!(
            "{extent} Accept or overrule each, save the notes, and run again with --notes notes.csv."
        ))
        .desk(Desk { faults, tests: tests.collect() })
}

fn on_desk(Listed { episode, steps, last, span, .. }: &Listed, peers: Option<&Vec<usize>>) -> desk::Fault {
    let factor = if episode.kind == Fault::Gain { "× " } else { "" };
    let is_doubt = matches!(episode.kind, Fault::Disagreement | Fault::Station | Fault::Silent);
    desk::Fault {
        trace: episode.channel,
        kind: episode.kind.name(),
        tone: if is_doubt { Tone::Warning } else { Tone::Bad },
        test: episode.test.name(),
        times: (episode.start, *last),
        lasts: episode.end.is_none(),
        steps: *steps as u64,
        size: (format!("{factor}{}", number(episode.size)), episode.size as f32),
        span: *span,
        witnesses: episode.witnesses.iter().copied().take(WITNESSES_DRAWN).collect(),
        peers: peers.filter(|_| episode.witnesses.is_empty()).cloned().unwrap_or_default(),
    }
}

/// For each channel in a group, a few of the other members.
fn peers(summary: &Summary) -> HashMap<usize, Vec<usize>> {
    let positions: HashMap<_, _> = summary.channels.iter().map(|channel| &channel.name).zip(0..).collect();
    let mut peers = HashMap::new();
    for group in &summary.groups {
        let members = || group.members.iter().map(|member| positions[&member.channel]);
        let others = |channel| members().filter(|&other| other != channel).take(WITNESSES_DRAWN).collect();
        peers.extend(members().map(|channel| (channel, others(channel))));
    }
    peers
}

const KINDS: [(Fault, &str); 11] = [
    (Fault::Stuck, "repeats one value"),
    (Fault::Offset, "reads high or low"),
    (Fault::Gain, "scale or unit changed"),
    (Fault::Drift, "error grows with time"),
    (Fault::Noise, "scatters more"),
    (Fault::Spike, "a few wild readings"),
    (Fault::Disagreement, "two differ, no third"),
    (Fault::Impossible, "beyond what can be"),
    (Fault::Interpolated, "a straight line"),
    (Fault::Station, "its station failed"),
    (Fault::Silent, "stopped reporting"),
];

/// What a test has seen when it calls a fault.
fn meaning(test: Test) -> &'static str {
    match test {
        Test::GrossRange => "the readings are beyond what the quantity can be",
        Test::FlatLine => "one value lasts far longer than it usually does in this channel",
        Test::AttenuatedSignal => "the readings vary far less than they usually do in this channel",
        Test::StraightLine => "the readings change in equal steps, as when a logger bridges an outage",
        Test::Spike => "a few readings leap away and return",
        Test::Excursion => "the readings leap far out of all that the channel does",
        Test::Noise => "the readings zigzag far more than is usual in this channel",
        Test::Residual => "the readings depart from what the witnesses expect",
        Test::LevelShift => "the readings take a sharp step that the witnesses do not",
        Test::Station => "the station's other channels froze or failed at the same time",
        Test::Silence => "no readings came",
    }
}
