//! The columns of a table in memory.

use std::ops::Range;
use std::sync::Arc;

use super::{Cell, Format, Opened, Page, Pages, Typed, rows_per_page};
use crate::Frame;
use crate::read::Notation;
use crate::read::error::Result;
use crate::read::limits::COLUMNS;
use crate::results::Column;

pub(super) fn open(frame: &Arc<Frame>) -> Result<Opened> {
    COLUMNS.check(frame.columns.len())?;
    let units = frame.units.clone();
    let format = Format { description: "a data frame".into(), named: true, units, ..Format::default() };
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
        let next = std::mem::replace(&mut self.next, end)..end;
        page.set_columns(
            columns.iter().map(|(_, column)| typed(column, next.clone(), *notation)).collect(),
            next,
        );
        Ok(end < rows)
    }
}

fn typed(column: &Column, rows: Range<usize>, notation: Notation) -> Typed {
    match (column, notation) {
        (Column::Number(numbers), _) => Typed::Numbers(
            numbers[rows].iter().map(|&number| if number.is_finite() { number } else { f64::NAN }).collect(),
        ),
        (Column::Code(codes), _) => Typed::Numbers(codes[rows].iter().map(|&code| code.into()).collect()),
        (Column::Text(texts), _) => Typed::texts(&texts[rows]),
        (Column::Time(times), Notation::Local) => Typed::Times(times[rows].to_vec(), None),
        (Column::Time(times), Notation::Zoned { offset }) => {
            let local =
                |time: &Option<i64>| time.map(|time| time.saturating_add(i64::from(offset) * 1_000_000));
            Typed::Times(times[rows].iter().map(local).collect(), Some(offset))
        }
        (Column::Time(counts), Notation::Rows | Notation::Elapsed) => {
            let unit = if notation == Notation::Rows { 1.0 } else { 1e6 };
            Typed::Numbers(
                counts[rows]
                    .iter()
                    .map(|count| count.map_or(f64::NAN, |count| count as f64 / unit))
                    .collect(),
            )
        }
    }
}
