//! Reads a time-sorted file in constant memory.
//!
//! A first pass keeps only what the table's outline needs: its channels, their summaries and the
//! step. A second pass runs the same stages again and hands over each step once it is complete.

use std::path::PathBuf;

use sensemble_engine::{Block, Channel, Time};
use sensemble_pipeline::time::{HEAD, MOST_STEPS_PER_ROW, Notation, middle_step};

use super::{data::Table, join::Readings, notes::Remarked, resample::Resampler, staggered::is_staggered};
use crate::read::cells::input::Input;
use crate::read::error::{ReadError, Result};
use crate::read::layout::Hints;
use crate::read::options::ReadOptions;
use crate::read::series::{Extractor, File, Reader, Rows, Series, read_file, stamps};

/// The same rows as [`read`](crate::read::read) gives, a block at a time.
///
/// One file in order of time is streamed. Several files, or rows out of order, have to be sorted
/// in memory, and come as one block.
pub struct Stream {
    table: Table,
    expected_steps: usize,
    second_pass: Option<SecondPass>,
    /// The rows that go out next, or went out last.
    times: Vec<Time>,
    columns: Vec<Vec<f64>>,
    is_fresh: bool,
}

struct SecondPass {
    reader: Reader,
    resampler: Resampler,
    remarked: Remarked,
    /// The number of a table's first row, if it has no time.
    first_row: Time,
    /// Rows that were added to the file after the first pass are left for a later run.
    end: Time,
}

impl Stream {
    /// Looks through the files once. Whatever is wrong with them is refused here.
    pub fn open(paths: &[PathBuf], options: &ReadOptions) -> Result<Self, ReadError> {
        let (inputs, options) = (Input::tables(paths, &options.frames)?, options.with_earlier());
        let is_shifted = !options.shifts.is_empty()
            || options.earlier.as_ref().is_some_and(|earlier| !earlier.shifts.is_empty());
        let mut hints = Hints::default();
        let surveyed = match inputs.as_slice() {
            [input] if !is_shifted && options.completeness.is_none() => {
                match read_file(input, &options, &mut hints, keep_outline) {
                    Err(error) if error.is_several_tables() => None,
                    surveyed => surveyed?,
                }
            }
            _ => None,
        };
        let Some(file) = surveyed.filter(is_streamable) else {
            let mut table = Readings::of_inputs(&inputs, &options)?.into_table(&options)?;
            let columns =
                table.channels.iter_mut().map(|channel| std::mem::take(&mut channel.values)).collect();
            let times = std::mem::take(&mut table.times);
            let expected_steps = times.len();
            return Ok(Self { table, expected_steps, second_pass: None, times, columns, is_fresh: true });
        };
        let spans = || file.series.iter().map(|series| series.order.span);
        let (start, end) =
            (spans().map(|span| span.0).min().unwrap_or(0), spans().map(|span| span.1).max().unwrap_or(0));
        let rows = file.account.rows as usize;
        let (table, resampler) = Readings::join(vec![file], Vec::new(), &options)?.outline(&options)?;
        let first_row = options
            .earlier
            .as_ref()
            .filter(|_| table.notation == Notation::Rows)
            .map_or(0, |earlier| earlier.next_row);
        let expected_steps =
            (((end - start) / table.clock.step()) as usize + 1).min(rows.saturating_mul(1000));
        let reader = Reader::open(&inputs[0], &options, &hints)?;
        let second_pass =
            Some(SecondPass { reader, resampler, remarked: Remarked::default(), first_row, end });
        Ok(Self { table, expected_steps, second_pass, times: vec![], columns: vec![], is_fresh: false })
    }

    /// Everything but the rows: `times` and `values` are empty. When streaming, the account counts
    /// the steps given so far.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// About how many steps there are in all, for a progress bar.
    pub fn expected_steps(&self) -> usize {
        self.expected_steps
    }

    /// The next steps, with a column for each of the table's channels; `None` at the end.
    pub fn next_block(&mut self) -> Result<Option<Block<'_>>, ReadError> {
        Ok(self.advance()?.then(|| self.block()))
    }

    /// Reads the next steps, and says whether there were any. The table's remarks are then those on them.
    pub fn advance(&mut self) -> Result<bool, ReadError> {
        while !self.is_fresh {
            let Some(pass) = &mut self.second_pass else { return Ok(false) };
            let more = pass.reader.advance()?;
            let rows = pass.complete_rows(more);
            (self.times, self.columns) = pass.resampler.advance(rows)?;
            self.table.account.steps += self.times.len();
            self.table.take_remarks(&mut pass.resampler, &mut pass.remarked);
            self.is_fresh = !self.times.is_empty();
            if let Some(mut pass) = self.second_pass.take_if(|_| !more) {
                self.table.complete(&mut pass.resampler, &pass.remarked);
            }
        }
        self.is_fresh = false;
        Ok(true)
    }

    /// The steps that were read last.
    pub fn block(&self) -> Block<'_> {
        Block { times: &self.times, columns: self.columns.iter().map(Vec::as_slice).collect() }
    }
}

/// Whether the first rows settle its channels and its step. They do not if the rate changes greatly later on.
fn is_streamable(file: &File) -> bool {
    let rows: i64 = file.series.iter().map(|series| series.order.rows() as i64).sum();
    let step = middle_step(&stamps(&file.series)).unwrap_or(i64::MAX);
    let is_sparse =
        |series: &Series| (series.order.span.1 - series.order.span.0) / step > MOST_STEPS_PER_ROW * rows;
    !file.rewritten
        && file.series.iter().all(|series| series.held || !(is_sparse(series) || is_staggered(series)))
}

/// Forgets all but the first times and readings. Gives up if the rows are out of order.
fn keep_outline(extractor: &mut Extractor) -> bool {
    for builder in &mut extractor.builders {
        builder.series.times.truncate(HEAD);
        for column in &mut builder.series.columns {
            let later = column.values.split_off(HEAD.min(column.values.len()));
            column.values.extend(Channel::telling(&later));
        }
    }
    extractor.sorted
}

impl SecondPass {
    /// Takes the rows of the steps that no later row can fall into.
    fn complete_rows(&mut self, more: bool) -> Vec<Rows> {
        let Extractor { builders, latest, .. } = &mut self.reader.extractor;
        let open_step = (more && !builders.is_empty()).then(|| {
            // A stamp on a step's very beginning may end the step before.
            self.resampler.grid.step_of(latest.saturating_sub(1), 0, &self.resampler.calendar)
        });
        let rows = self.resampler.sources.iter().enumerate().map(|(index, source)| {
            let Some(builder) = builders.get_mut(index) else { return Rows::default() };
            let slack = if self.resampler.grid.keeps_stamps { 0 } else { source.slack };
            let mut rows = builder
                .series
                .take_before(open_step.map_or(Time::MAX, |step| step - slack).min(self.end + 1));
            rows.times.iter_mut().for_each(|time| *time += self.first_row);
            rows
        });
        rows.collect()
    }
}
