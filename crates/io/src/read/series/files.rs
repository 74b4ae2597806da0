//! Reads several files side by side, and lets one settle what another leaves in doubt.

use std::collections::HashSet;

use rayon::prelude::*;

use super::data::File;
use super::reader::read_whole;
use crate::read::account::{Note, distinct};
use crate::read::cells::input::Input;
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::layout::{Axis, Hints};
use crate::read::lists::Stations;
use crate::read::options::ReadOptions;

/// The files that hold readings, those that list stations, and a note on each of the others.
pub fn read_files(inputs: &[Input], options: &ReadOptions) -> Result<(Vec<File>, Vec<Stations>, Vec<Note>)> {
    let read = |input, date_order| read_whole(input, options, Hints { date_order, ..Hints::default() });
    let mut outcomes: Vec<_> = inputs.par_iter().map(|input| read(input, None)).collect();
    // A file of one day may not show its date order, while the next one does.
    let orders = outcomes
        .iter()
        .flatten()
        .flatten()
        .filter_map(|file| Some((file.header.clone(), file.account.date_order?)));
    let orders = distinct(orders);
    outcomes.par_iter_mut().zip(inputs).for_each(|(outcome, input)| {
        if let Err(ReadError { kind: Refusal::Ambiguous { header }, .. }) = outcome
            && let [(_, order)] = orders.iter().filter(|pair| pair.0 == *header).collect::<Vec<_>>()[..]
        {
            *outcome = read(input, Some(*order));
        }
    });
    let (mut files, mut notes) = (Vec::new(), Vec::new());
    let has_table = outcomes.iter().any(Result::is_ok);
    let major =
        outcomes.iter().zip(inputs).filter(|pair| !pair.1.is_minor).flat_map(|pair| pair.0.iter().flatten());
    let major: HashSet<String> = major.map(|file| file.header.clone()).collect();
    let continues = |files: &Vec<File>| files.iter().any(|file| major.contains(&file.header));
    let is_timed = |outcome: &Result<Vec<File>>| outcome.iter().flatten().any(|file| file.axis != Axis::Rows);
    let (has_time, mut stations) = (outcomes.iter().any(is_timed), Vec::new());
    for (outcome, input) in outcomes.into_iter().zip(inputs) {
        if let Some(listed) = (has_time && !is_timed(&outcome)).then(|| Stations::read(input)).flatten() {
            stations.push(listed);
            continue;
        }
        match outcome {
            _ if input.is_minor && !major.is_empty() && !outcome.as_ref().is_ok_and(continues) => {
                notes.push(Note::warning(format!(
                    "Left out {}: it is small and unlike the archive's data",
                    input.name
                )));
            }
            Ok(file) => files.extend(file),
            Err(error) if input.found && has_table && error.kind == Refusal::NoTable => {
                notes.push(Note::warning(format!("Left out {}: {}", input.name, error.cause)));
            }
            Err(error) => return Err(error),
        }
    }
    if let Some(column) = options
        .station_columns
        .iter()
        .find(|column| !files.iter().any(|file| file.decisions.keys.contains(column)))
    {
        let cause = format!("no file with a time has a column `{column}`");
        return Err(ReadError::new(cause, "give --station-column a name as the header has it"));
    }
    Ok((files, stations, notes))
}
