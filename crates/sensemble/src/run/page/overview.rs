//! What the report opens on: the headline figures, and the sensors in most trouble.

use sensemble_report::{Cell, Section, Table, Tile, Tone, Trace, count, percent, plural};

use crate::run::{ChannelSummary, Summary, faults::Faults};

/// The channels that the ranking lists. The explorer has them all.
const RANKED: usize = 200;
/// A suspect reading is still published, so it weighs less than one that failed.
const SUSPECT_WEIGHT: f64 = 0.5;
/// A gap misleads nobody, and is often only a season without the sensor.
const MISSING_WEIGHT: f64 = 0.25;

/// `traces` are those of the summary's channels, with their shares.
pub(super) fn section(summary: &Summary, traces: &[Trace], faults: &Faults) -> Section {
    let grouped = summary.groups.iter().map(|group| group.members.len() as u64).sum();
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
            count(summary.channels.iter().map(ChannelSummary::fills).sum()),
            format!(
                "of {} missing or failed",
                count(summary.channels.iter().map(ChannelSummary::gaps).sum())
            ),
        ),
    ]);
    let section =
        summary.clock_offsets.iter().fold(section, |section, text| section.note(Tone::Warning, text));
    let section = match ranking(traces, faults) {
        Some(table) => section.heading("The sensors in most trouble").table(table),
        None => section.note(Tone::Good, "No reading is missing or flagged."),
    };
    // The first note is the subtitle's.
    match summary.notes.get(1..).unwrap_or_default() {
        [] => section,
        notes => section.note(Tone::Plain, notes.join(". ") + "."),
    }
}

fn ranking(traces: &[Trace], faults: &Faults) -> Option<Table> {
    let trouble = |&channel: &usize| {
        let [missing, suspect, failed] = traces[channel].shares;
        failed + SUSPECT_WEIGHT * suspect + MISSING_WEIGHT * missing
    };
    let mut channels = Vec::from_iter((0..traces.len()).filter(|channel| trouble(channel) > 0.0));
    channels.sort_by(|a, b| trouble(b).total_cmp(&trouble(a)));
    let row = |&channel: &usize| {
        let [missing, suspect, failed] = traces[channel].shares.map(Cell::percent);
        let longest = faults.listed.iter().find(|fault| fault.episode.channel == channel);
        let found = faults.of_channel.get(&channel).copied().unwrap_or(0);
        vec![
            Cell::trace(channel),
            Cell::Health { health_of: channel },
            failed,
            suspect,
            missing,
            if longest.is_some() { Cell::Faults { faults_of: channel, value: found } } else { found.into() },
            longest
                .map_or("–".into(), |fault| {
                    format!("{}, {}", fault.episode.kind.name(), plural(fault.steps as u64, "step"))
                })
                .into(),
        ]
    };
    let header = ["Channel", "Record", "Failed", "Suspect", "Missing", "Faults", "Longest fault"];
    (!channels.is_empty()).then(|| Table::new(header).with(channels.iter().take(RANKED).map(row)))
}
