//! The list of upsets.

use sensemble_engine::network::Upset;
use sensemble_pipeline::some_of;
use sensemble_report::{Cell, Section, Table, Tone};

const CHANNELS_SHOWN: usize = 4;

/// Lists `upsets`, which come latest first. The page's traces are those of the channels that have these `names`.
pub fn section<'a>(upsets: impl IntoIterator<Item = &'a Upset>, names: &[&str]) -> Section {
    let stamp = |time| Cell::Time { time };
    let row = |upset: &Upset| {
        // As much before and after as it lasted.
        let around = |end: i64| (2 * upset.start - end, 2 * end - upset.start);
        let first = upset.channels.first().map(|&trace| Cell::Trace { trace, span: upset.end.map(around) });
        let others = upset.channels.iter().skip(1).map(|&channel| names[channel]);
        vec![
            stamp(upset.start),
            upset.end.map_or(Cell::badge("still going", Tone::Warning), stamp),
            stamp(upset.detected),
            first.unwrap_or_else(|| "".into()),
            if upset.channels.len() > 1 { some_of(others, CHANNELS_SHOWN).into() } else { "no other".into() },
        ]
    };
    let rows = Vec::from_iter(upsets.into_iter().map(row));
    let section = Section::new("Upsets");
    if rows.is_empty() {
        return section.text("The process was not seen to leave its usual ways.");
    }
    section
        .text(
            "Times when the process itself left its usual ways, the latest first. Click a channel to see it.",
        )
        .table(Table::new(["From", "To", "Detected", "First seen by", "Also by"]).with(rows))
}
