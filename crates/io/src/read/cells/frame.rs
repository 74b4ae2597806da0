//! The columns of a table in memory.

use std::sync::Arc;

use super::{Cell, Format, Opened, Page, Pages, rows_per_page};
use crate::Frame;
use crate::read::Notation;
use crate::read::error::Result;
use crate::read::limits::COLUMNS;
use crate::results::Column;

pub(super) fn open(frame: &Arc<Frame>) -> Result<Opened> {
    COLUMNS.check(frame.columns.len())?;
    let format = Format { description: "a data frame".into(), named: true, decimal_comma: None };
    Ok((Box::new(Rows { frame: frame.clone(), next: 0 }), format))
}

struct Rows {
    frame: Arc<Frame>,
    next: usize,
}

impl Pages for Rows {
    fn fill(&mut self, page: &mut Page) -> Result<bool> {
        let Frame { columns, notation, .. } = &*self.frame;
        if self.next == 0 {
            columns.iter().for_each(|(name, _)| page.push(Cell::Text(name)));
            page.end_row(0);
        }
        let rows = columns.iter().map(|(_, column)| column.len()).min().unwrap_or(0);
        let end = rows.min(self.next + rows_per_page(columns.len()));
        for row in std::mem::replace(&mut self.next, end)..end {
            columns.iter().for_each(|(_, column)| page.push(cell(column, row, *notation)));
            page.end_row(row as u64 + 1);
        }
        Ok(end < rows)
    }
}

fn cell(column: &Column, row: usize, notation: Notation) -> Cell<'_> {
    match column {
        Column::Number(numbers) if numbers[row].is_finite() => Cell::Number(numbers[row]),
        Column::Number(_) => Cell::EMPTY,
        Column::Code(codes) => Cell::Number(codes[row].into()),
        Column::Text(texts) => Cell::Text(&texts[row]),
        Column::Time(times) => times[row].map_or(Cell::EMPTY, |time| match notation {
            Notation::Rows => Cell::Number(time as f64),
            Notation::Elapsed => Cell::Number(time as f64 / 1e6),
            Notation::Local => Cell::Time(time, None),
            Notation::Zoned { offset } => {
                Cell::Time(time.saturating_add(i64::from(offset) * 1_000_000), Some(offset))
            }
        }),
    }
}
