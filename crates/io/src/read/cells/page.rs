//! Some rows of cells, in buffers that are used again for the next.

use std::borrow::Cow;
use std::ops::Range;

use super::text::Record;
use super::{Row, Typed};
use crate::read::error::Result;
use crate::read::parse::{number, time};

/// One cell. Text has no space around it, and an empty cell is empty text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Text(&'a str),
    Number(f64),
    /// Microseconds since 1970 on the local clock, and its seconds east of UTC if it has a zone.
    Time(i64, Option<i32>),
}

impl<'a> Cell<'a> {
    pub const EMPTY: Self = Self::Text("");

    /// A whole number, as text in `digits` if a float would change it.
    #[inline]
    pub fn integer(integer: i128, digits: &'a mut String) -> Self {
        if integer.unsigned_abs() < 1 << 53 {
            return Self::Number(integer as i64 as f64);
        }
        *digits = integer.to_string();
        Self::Text(digits)
    }

    /// The number in a cell that holds a count, an id or a part of a time.
    #[inline]
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number).filter(|number| number.is_finite()),
            Self::Text(text) => number::plain(text, b'.')
                .or_else(|| number::plain(text, b','))
                .or_else(|| number::grouped(text)),
            Self::Time(..) => None,
        }
    }

    pub fn is_time_of_day(self) -> bool {
        matches!(self, Self::Text(text) if time::is_time_of_day(text))
    }

    pub fn is_empty(self) -> bool {
        matches!(self, Self::Text(""))
    }

    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Number(number) => number.to_string().into(),
            Self::Time(micros, _) => sensemble_pipeline::time::Notation::Local.text(micros).into(),
        }
    }
}

/// A range of the page's source text or, if it starts at [`OTHER`], the index of another cell.
#[derive(Clone, Copy)]
pub(super) struct Slot(pub u32, pub u32);

pub(super) const OTHER: u32 = u32::MAX;

/// A cell that is not found as it stands in the source text.
#[derive(Clone, Copy)]
pub(super) enum Other {
    /// A range of the text that had to be written anew.
    Written(u32, u32),
    Number(f64),
    Time(i64, Option<i32>),
}

/// Makes rows of a page's source text.
type Parse = Box<dyn FnOnce(&str, &mut Page) -> Result<()> + Send + Sync>;

/// Rows of any length.
#[derive(Default)]
pub struct Page {
    /// Text as it was read. Most cells of delimited text only point into it.
    pub(super) source: String,
    /// The work that [`Self::complete`] has to do.
    deferred: Option<Parse>,
    /// The cells of the rows that have no slots, the first of which is on `first_line`.
    pub(super) columns: Vec<Typed>,
    pub(super) first_line: u64,
    pub(super) written: String,
    pub(super) others: Vec<Other>,
    slots: Vec<Slot>,
    /// Where each row's slots begin and end, and its line in the file.
    rows: Vec<(u32, u32, u64)>,
    /// Where the slots of the open row begin.
    open: usize,
    /// Lines that break their container's syntax.
    pub broken: Vec<u64>,
}

impl Page {
    pub fn clear(&mut self) {
        self.source.clear();
        self.written.clear();
        self.others.clear();
        (self.open, self.deferred) = (0, None);
        self.columns.clear();
        self.slots.clear();
        self.rows.clear();
        self.broken.clear();
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The length of its text.
    pub fn bytes(&self) -> usize {
        self.source.len() + self.written.len()
    }

    /// Completes a page that has been filled. This part of the work can be left to another core.
    pub fn complete(&mut self) -> Result<()> {
        let Some(parse) = self.deferred.take() else { return Ok(()) };
        let source = std::mem::take(&mut self.source);
        let parsed = parse(&source, self);
        self.source = source;
        parsed
    }

    /// Leaves the source text for [`Self::complete`] to `parse`.
    pub(super) fn defer(
        &mut self,
        parse: impl FnOnce(&str, &mut Self) -> Result<()> + Send + Sync + 'static,
    ) {
        self.deferred = Some(Box::new(parse));
    }

    /// The same for records. `parse` pushes the rows of one on a given line, and says whether it was sound.
    pub(super) fn defer_records(
        &mut self,
        records: Vec<Record>,
        mut parse: impl FnMut(&str, u64, &mut Self) -> Result<bool> + Send + Sync + 'static,
    ) {
        self.defer(move |text, page| {
            for (range, line) in records {
                if !parse(&text[range], line, page)? {
                    page.abandon_row();
                    page.broken.push(line);
                }
            }
            Ok(())
        });
    }

    /// Adds a table's `rows`, which count from 0, as whole columns.
    pub(super) fn set_columns(&mut self, columns: Vec<Typed>, rows: Range<usize>) {
        (self.columns, self.first_line) = (columns, rows.start as u64 + 1);
        self.rows.extend(rows.map(|row| (0, 0, row as u64 + 1)));
    }

    /// A column that holds a number for every row of the page, with NaN for none.
    pub fn numbers(&self, column: usize) -> Option<&[f64]> {
        match self.columns.get(column) {
            Some(Typed::Numbers(numbers)) if numbers.len() == self.len() => Some(numbers),
            _ => None,
        }
    }

    /// The rows from `first` on.
    #[inline]
    pub fn rows(&self, first: usize) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.rows.get(first..).unwrap_or_default().iter().map(|&row| self.row_of(row))
    }

    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        self.row_of(self.rows[index])
    }

    #[inline(always)]
    fn row_of(&self, (start, end, line): (u32, u32, u64)) -> Row<'_> {
        Row { page: self, slots: &self.slots[start as usize..end as usize], line }
    }

    pub(super) fn push(&mut self, cell: Cell<'_>) {
        let slot = self.keep(cell);
        self.slots.push(slot);
    }

    #[inline]
    fn keep(&mut self, cell: Cell<'_>) -> Slot {
        self.others.push(match cell {
            Cell::Number(number) => Other::Number(number),
            Cell::Time(micros, offset) => Other::Time(micros, offset),
            Cell::Text(text) => {
                let start = self.written.len() as u32;
                self.written.push_str(text.trim());
                Other::Written(start, self.written.len() as u32)
            }
        });
        Slot(OTHER, self.others.len() as u32 - 1)
    }

    #[inline]
    pub(super) fn push_source(&mut self, range: Range<usize>) {
        self.slots.push(Slot(range.start as u32, range.end as u32));
    }

    /// The cells pushed since the last row ended.
    #[inline]
    pub(super) fn open_cells(&self) -> usize {
        self.slots.len() - self.open
    }

    #[inline]
    pub(super) fn end_row(&mut self, line: u64) {
        self.rows.push((self.open as u32, self.slots.len() as u32, line));
        self.open = self.slots.len();
    }

    pub(super) fn abandon_row(&mut self) {
        self.slots.truncate(self.open);
    }

    /// Starts a row of `width` empty cells, for [`Self::place`] to fill in any order.
    pub(super) fn pad(&mut self, width: usize) {
        self.slots.resize(self.slots.len() + width, Slot(0, 0));
    }

    /// Puts a cell in `column` of the open row.
    #[inline]
    pub(super) fn place(&mut self, column: usize, cell: Cell<'_>) {
        self.slots[self.open + column] = self.keep(cell);
    }
}
