//! The table that a run reads, whole or as a stream.

use sensemble_engine::{Block, Clock};
use sensemble_io::read::{ReadOptions, Stream, Table, clock_offsets, read};
use sensemble_learn::Task;
use sensemble_pipeline::{Pipeline, select};

use super::RunOptions;
use crate::Error;

pub(super) enum Source {
    Whole(Box<Table>),
    Streamed(Box<Stream>),
}

impl Source {
    /// Streams one file when no hindsight is wanted. A `saved` pipeline says what was settled before.
    pub fn open(options: &RunOptions, saved: Option<&Pipeline>) -> Result<Self, Error> {
        let reading = read_options(options, saved);
        if options.causal && matches!(&options.files[..], [file] if file.is_file()) {
            let stream = Stream::open(&options.files, &reading)?;
            // Without time, overlap with the state shows only once the rows are compared.
            if stream.table().clock != Clock::Rows || options.state.is_none() {
                return Ok(Self::Streamed(stream.into()));
            }
        }
        Ok(Self::Whole(read(&options.files, &reading)?.into()))
    }

    /// Channels, account and decisions. Its rows are there only if it is whole.
    pub fn table(&self) -> &Table {
        match self {
            Self::Whole(table) => table,
            Self::Streamed(stream) => stream.table(),
        }
    }

    /// About how many steps there are.
    pub fn steps(&self) -> usize {
        match self {
            Self::Whole(table) => table.times.len(),
            Self::Streamed(stream) => stream.expected_steps(),
        }
    }

    /// Gives every block to `take`, and returns a sentence for each source whose clock seems off.
    pub fn pour(&mut self, mut take: impl FnMut(&Block) -> Result<(), Error>) -> Result<Vec<String>, Error> {
        let mut offsets = Vec::new();
        match self {
            Self::Whole(table) => rayon::in_place_scope(|scope| {
                scope.spawn(|_| offsets = clock_offsets(table).iter().map(ToString::to_string).collect());
                take(&table.block())
            })?,
            Self::Streamed(stream) => {
                while let Some(block) = stream.next_block()? {
                    take(&block)?;
                }
            }
        }
        Ok(offsets)
    }
}

fn read_options(options: &RunOptions, saved: Option<&Pipeline>) -> ReadOptions {
    let learning = saved.map_or(&options.learning, Pipeline::learning);
    let mut reading = options.reading.clone();
    reading.keep.extend(learning.targets.iter().cloned());
    reading.keep.extend(select::patterns(&learning.inputs).map(String::from));
    if learning.task == Some(Task::Classification) {
        reading.classes.extend(learning.targets.iter().cloned());
    }
    reading.earlier = saved.map(|saved| saved.decisions().clone());
    reading
}
