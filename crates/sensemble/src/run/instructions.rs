//! Checks the user's notes and table of channels against the input, where a slip would go unnoticed.

use sensemble_pipeline::{Pipeline, notes::Note, quoted, select::unknown, sheet::stands_for};

use super::{RunError, RunOptions};
use crate::Error;

/// A warning for the names that fit no channel. If a whole file fits none, it is refused.
pub(super) fn check(options: &RunOptions, notes: &[Note], pipeline: &Pipeline) -> Result<Vec<String>, Error> {
    let decisions = pipeline.decisions();
    if let Some(odd) =
        notes.iter().find(|note| decisions.notation.is_some_and(|notation| !note.suits(notation)))
    {
        let example = decisions.notation.map(|notation| notation.text(pipeline.last_time().unwrap_or(0)));
        return Err(RunError::NoteTimes {
            channel: odd.channel.clone(),
            example: example.unwrap_or_default(),
        }
        .into());
    }
    let declared =
        decisions.declared.0.iter().filter(|row| options.reading.channels.is_some() && !row.is_from_input);
    let declared =
        declared.flat_map(|row| [Some(&row.channel), row.runs_with.as_ref(), row.setpoint.as_ref()]);
    let lists = [
        ("--notes", Vec::from_iter(notes.iter().map(|note| &note.channel))),
        ("--channels", declared.flatten().collect()),
    ];
    let names = Vec::from_iter(pipeline.channels().iter().map(|channel| channel.name.as_str()));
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
