//! Reads the user's notes, and checks them and the table of channels against the input.

use std::collections::HashMap;

use sensemble_io::read::{Table, read_notes};
use sensemble_pipeline::{
    Pipeline,
    notes::Note,
    quoted,
    select::{one_of, unknown},
    sheet::stands_for,
};

use super::{RunError, RunOptions};
use crate::Error;

/// The notes of `--notes`. As with `--target`, words that only one channel has will do for its name.
pub(super) fn notes(options: &RunOptions, pipeline: &Pipeline, table: &Table) -> Result<Vec<Note>, Error> {
    let Some(path) = &options.notes else { return Ok(Vec::new()) };
    let mut notes = read_notes(path, options.reading.date_order)?;
    if let Some(Note { channel, .. }) = notes.iter().find(|note| !note.suits(table.notation)) {
        return Err(
            RunError::NoteTimes { channel: channel.clone(), example: table.account.start.clone() }.into()
        );
    }
    let (names, mut in_full) = (names(pipeline), HashMap::new());
    for Note { channel, .. } in notes.iter_mut().filter(|note| pipeline.position(&note.channel).is_none()) {
        let found = in_full.entry(channel.clone()).or_insert_with(|| one_of("--notes", channel, &names));
        if let Some(name) = found.clone()? {
            *channel = name.into();
        }
    }
    Ok(notes)
}

fn names(pipeline: &Pipeline) -> Vec<&str> {
    pipeline.channels().iter().map(|channel| channel.name.as_str()).collect()
}

/// A warning for the names that fit no channel. If a whole file fits none, it is refused.
pub(super) fn check(options: &RunOptions, notes: &[Note], pipeline: &Pipeline) -> Result<Vec<String>, Error> {
    let decisions = pipeline.decisions();
    let declared =
        decisions.declared.0.iter().filter(|row| options.reading.channels.is_some() && !row.is_from_input);
    let declared =
        declared.flat_map(|row| [Some(&row.channel), row.runs_with.as_ref(), row.setpoint.as_ref()]);
    let lists = [
        ("--notes", Vec::from_iter(notes.iter().map(|note| &note.channel))),
        ("--channels", declared.flatten().collect()),
    ];
    let names = names(pipeline);
    let fits = |pattern: &str| {
        pipeline.position(pattern).is_some()
            || pipeline.ignores(pattern)
            || names.iter().any(|name| stands_for(pattern, name))
    };
    let mut warnings = Vec::new();
    for (option, mut patterns) in lists {
        patterns.sort_unstable();
        patterns.dedup();
        let strays = Vec::from_iter(patterns.iter().filter(|pattern| !fits(pattern)));
        match strays.first() {
            Some(first) if strays.len() == patterns.len() => {
                return Err(unknown(option, first, &names).into());
            }
            Some(_) => {
                warnings.push(format!("{option} names channels that are not here: {}", quoted(&strays)))
            }
            None => {}
        }
    }
    Ok(warnings)
}
