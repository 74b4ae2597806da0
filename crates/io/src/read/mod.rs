//! Reads sensor exports, as they are, into one [`Table`].
//!
//! Exports differ along a few independent axes, so there is one pipeline and no reader per vendor:
//!
//! | Stage | Modules | Gives |
//! |---|---|---|
//! | bytes | `input` | files, folders, pipes and gzip as bytes |
//! | cells | `cells` | any container as pages of cells |
//! | plan | `plan`, with `header`, `body`, `time`, `shape` and `keys` | from the first page: where the table is, its time, and each column's part |
//! | readings | `file`, with `digest`, `extract`, `growing` and `finish` | series of numbers at their own stamps |
//! | table | `join`, with `sources`, `grid` and `resample` | named channels on one step |
//!
//! Whatever is skipped, converted or assumed on the way goes into the table's [`Account`].

mod account;
mod body;
mod cells;
mod digest;
mod error;
mod extract;
mod file;
mod finish;
mod grid;
mod growing;
mod header;
mod input;
mod join;
mod joined;
mod keys;
mod limits;
mod look;
mod names;
mod number;
mod offsets;
mod options;
pub mod parts;
mod plan;
mod resample;
mod series;
mod shape;
mod sources;
mod spelling;
mod stream;
mod table;
mod time;
mod units;
mod values;
pub mod waves;
mod words;

use std::path::PathBuf;

pub use account::{Account, FileAccount, Marker, Note, SetAside};
pub use error::ReadError;
use error::Refusal;
use input::Input;
pub use join::Readings;
pub use offsets::{ClockOffset, clock_offset, clock_offsets};
pub use options::ReadOptions;
use plan::Hints;
use rayon::prelude::*;
pub use sensemble_core::Kind;
pub use sensemble_pipeline::decisions::{DateOrder, Decisions, Shift};
pub use sensemble_pipeline::time::{Notation, duration_text, usual_step};
pub use stream::Stream;
pub use table::{Channel, Summary, Table};

/// Reads files and folders, or `-` for standard input, and joins them on time.
pub fn read(paths: &[PathBuf], options: &ReadOptions) -> Result<Table, ReadError> {
    // Within the pool, handing work to another core wakes no thread from outside.
    rayon::scope(|_| Readings::load(paths, options)?.into_table(options))
}

impl Readings {
    /// The first half of [`read`], for a caller that wants the same readings on several steps.
    pub fn load(paths: &[PathBuf], options: &ReadOptions) -> Result<Self, ReadError> {
        Self::of_inputs(&Input::tables(paths, &options.frames)?, &options.with_earlier())
    }

    fn of_inputs(inputs: &[Input], options: &ReadOptions) -> Result<Self, ReadError> {
        let read =
            |input, date_order| file::read_whole(input, options, Hints { date_order, ..Hints::default() });
        let mut outcomes: Vec<_> = inputs.par_iter().map(|input| read(input, None)).collect();
        // A file of one day may not show its date order, while the next one does.
        let orders = outcomes
            .iter()
            .flatten()
            .flatten()
            .filter_map(|file| Some((file.header.clone(), file.account.date_order?)));
        let orders = account::distinct(orders);
        outcomes.par_iter_mut().zip(inputs).for_each(|(outcome, input)| {
            if let Err(ReadError { kind: Refusal::Ambiguous { header }, .. }) = outcome
                && let [(_, order)] = orders.iter().filter(|pair| pair.0 == *header).collect::<Vec<_>>()[..]
            {
                *outcome = read(input, Some(*order));
            }
        });
        let (mut files, mut notes) = (Vec::new(), Vec::new());
        let has_table = outcomes.iter().any(Result::is_ok);
        for (outcome, input) in outcomes.into_iter().zip(inputs) {
            match outcome {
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
        Self::join(files, notes, options)
    }
}
