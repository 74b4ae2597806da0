//! The flat columns of a Parquet file, each decoded on its own core.

mod arrow;
mod chunks;
mod types;

use std::sync::Arc;

use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaDataReader;
use rayon::prelude::*;

use self::chunks::{Chunks, SharedFile};
use super::{Cell, Format, Opened, Page, Pages, guarded, rows_per_page};
use crate::read::account::{distinct, some_of};
use crate::read::cells::input::Input;
use crate::read::error::{ReadError, Result};
use crate::read::limits::COLUMNS;
use crate::results::units;

pub(super) fn open(input: &Input) -> Result<Opened> {
    let file = SharedFile::new(input.file()?);
    let metadata = Arc::new(ParquetMetaDataReader::new().parse_and_finish(&file).map_err(damaged)?);
    let columns = metadata.file_metadata().schema_descr().columns().iter().enumerate();
    let (columns, lists): (Vec<_>, Vec<_>) = columns.partition(|(_, column)| column.max_rep_level() == 0);
    COLUMNS.check(columns.len())?;
    let mut description = String::from("Parquet");
    if !lists.is_empty() {
        let names = distinct(lists.iter().map(|(_, column)| &column.path().parts()[0]));
        description.push_str(&format!(" (lists are not read: {})", some_of(names, 8)));
    }
    let counts = arrow::counts(metadata.file_metadata());
    let rows = metadata.row_groups().iter().map(|group| group.num_rows().max(0) as usize).sum();
    let left = if columns.is_empty() { 0 } else { rows };
    let mut pages = Parquet { names: Vec::new(), columns: Vec::new(), given: 0, left };
    for (index, column) in columns {
        let name = column.path().string();
        let count = counts.get(&name).copied();
        // pandas' name for an index that has none.
        let is_time = count.is_some() && name.starts_with("__index_level_");
        pages.names.push(if is_time { "time".into() } else { name });
        pages.columns.push(types::decoder(Chunks::new(&file, &metadata, index), count));
    }
    let units = units::read(metadata.file_metadata());
    Ok((Box::new(pages), Format { description, named: true, units, ..Format::default() }))
}

fn damaged(error: ParquetError) -> ReadError {
    ReadError::damaged("Parquet", error.to_string().trim_start_matches("Parquet error: "))
}

struct Parquet {
    /// Emptied once the header has been given.
    names: Vec<String>,
    columns: Vec<types::Decoder>,
    /// Rows so far; they stand in for lines.
    given: usize,
    left: usize,
}

impl Pages for Parquet {
    fn fill(&mut self, page: &mut Page) -> Result<bool> {
        if self.given == 0 {
            self.names.drain(..).for_each(|name| page.push(Cell::Text(&name)));
            page.end_row(0);
        }
        let rows = self.left.min(rows_per_page(self.columns.len()));
        let columns = guarded("Parquet", || {
            // Collected in full, so that the fault named does not depend on which thread came first.
            let columns: Vec<_> = self.columns.par_iter_mut().map(|decode| decode(rows)).collect();
            columns.into_iter().collect::<Result<_, _>>().map_err(damaged)
        })?;
        page.set_columns(columns, self.given..self.given + rows);
        (self.given, self.left) = (self.given + rows, self.left - rows);
        Ok(self.left > 0)
    }
}
