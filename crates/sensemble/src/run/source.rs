//! The table that a run reads, whole or as a stream.

use sensemble_engine::{Block, Clock, Time};
use sensemble_io::read::{ReadOptions, Stream, Table, clock_offsets, read};
use sensemble_learn::Task;
use sensemble_pipeline::{Pipeline, select};

use super::RunOptions;
use crate::Error;

pub(super) enum Source {
    Whole(Box<Table>),
    /// With whether the block that it read last has yet to be poured.
    Streamed(Box<Stream>, bool),
}

impl Source {
    /// One file is streamed if it `may_stream`.
    pub fn open(options: &RunOptions, reading: &ReadOptions, may_stream: bool) -> Result<Self, Error> {
        if may_stream && matches!(&options.files[..], [file] if file.is_file()) {
            let stream = Stream::open(&options.files, reading)?;
            // Without time, overlap with the state shows only once the rows are compared.
            if stream.table().clock != Clock::Rows || options.state.is_none() {
                return Ok(Self::Streamed(stream.into(), false));
            }
        }
        Ok(Self::Whole(read(&options.files, reading)?.into()))
    }

    /// The table, if its rows are all there.
    pub fn whole(&self) -> Option<&Table> {
        if let Self::Whole(table) = self { Some(table) } else { None }
    }

    /// Channels, account and decisions. Its rows are there only if it is whole.
    pub fn table(&self) -> &Table {
        match self {
            Self::Whole(table) => table,
            Self::Streamed(stream, _) => stream.table(),
        }
    }

    /// About how many steps there are.
    pub fn steps(&self) -> usize {
        match self {
            Self::Whole(table) => table.times.len(),
            Self::Streamed(stream, _) => stream.expected_steps(),
        }
    }

    /// Gives `take` the steps up to `last`. The next pouring begins with the block in which they end.
    pub fn pour_until(&mut self, last: Time, mut take: impl FnMut(&Block)) -> Result<(), Error> {
        let mut has_more = |block: Block| {
            let rows = block.times.partition_point(|&time| time <= last);
            take(&block.rows(0..rows));
            rows < block.times.len()
        };
        match self {
            Self::Whole(table) => _ = has_more(table.block()),
            Self::Streamed(stream, is_waiting) => {
                while !*is_waiting && stream.advance()? {
                    *is_waiting = has_more(stream.block());
                }
            }
        }
        Ok(())
    }

    /// Gives `take` every block, with the table that has its remarks. Returns a sentence for each source whose
    /// clock seems off.
    pub fn pour(
        &mut self,
        mut take: impl FnMut(&Block, &Table) -> Result<(), Error>,
    ) -> Result<Vec<String>, Error> {
        let mut offsets = Vec::new();
        match self {
            Self::Whole(table) => rayon::in_place_scope(|scope| {
                scope.spawn(|_| offsets = clock_offsets(table).iter().map(ToString::to_string).collect());
                take(&table.block(), table)
            })?,
            Self::Streamed(stream, is_waiting) => {
                while std::mem::take(is_waiting) || stream.advance()? {
                    take(&stream.block(), stream.table())?;
                }
            }
        }
        Ok(offsets)
    }
}

/// The user's options, with what a `saved` pipeline has settled.
pub(super) fn read_options(options: &RunOptions, saved: Option<&Pipeline>) -> ReadOptions {
    let learning = saved.map_or(&options.learning, Pipeline::learning);
    let mut reading = options.reading.clone();
    reading.keep.extend(learning.targets.iter().cloned());
    reading.keep.extend(select::patterns(&learning.inputs).map(String::from));
    if learning.task == Some(Task::Classification) {
        reading.classes.extend(learning.targets.iter().cloned());
    }
    reading.earlier = saved.map(|saved| saved.decisions().clone());
    reading.known = saved.map_or(Vec::new(), |saved| saved.channels().into());
    reading
}
