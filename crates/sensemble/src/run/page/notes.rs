//! The notes that the run was given, which the reader adds to.

use std::collections::HashMap;

use sensemble_pipeline::sheet::stands_for;
use sensemble_report::{Section, desk::Note};

use super::WallClock;
use crate::run::{NoteSummary, Summary};

pub(super) fn section(summary: &Summary, clock: &WallClock) -> Section {
    let mut matches = HashMap::new();
    let note = |note: &NoteSummary| {
        let names = summary.channels.iter().map(|channel| &channel.name);
        let others = names.filter(|&name| *name != note.channel && stands_for(&note.channel, name));
        let time = |stamp: &Option<String>| clock.parse(stamp.as_ref()?);
        Note {
            channel: note.channel.clone(),
            matches: matches
                .entry(note.channel.clone())
                .or_insert_with(|| Vec::from_iter(others.cloned()))
                .clone(),
            start: time(&note.start),
            end: time(&note.end),
            action: note.action,
            value: note.value,
            comment: note.comment.clone(),
        }
    };
    Section::new("Notes")
        .text(
            "Your verdicts and marked stretches, the latest first. This browser keeps them until you save them \
             as notes.csv, which also carries on the notes that this run was given.",
        )
        .notes(summary.reviews.iter().map(note))
}
