//! Some rows of cells, in buffers that are used again for the next.

use std::borrow::Cow;
use std::ops::Range;

/// One cell. Text has no space around it, and an empty cell is empty text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Text(&'a str),
    Number(f64),
    /// Microseconds since 1970, and whether they are in UTC rather than in no zone.
    Time(i64, bool),
}

impl<'a> Cell<'a> {
    pub const EMPTY: Self = Self::Text("");

    pub fn is_empty(self) -> bool {
        matches!(self, Self::Text(""))
    }

    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Number(number) => number.to_string().into(),
            Self::Time(micros, _) => crate::read::Notation::Local.text(micros).into(),
        }
    }
}

#[derive(Clone, Copy)]
enum Slot {
    /// A range of the source text.
    Source(u32, u32),
    /// A range of the text that had to be rewritten.
    Written(u32, u32),
    Number(f64),
    Time(i64, bool),
}

/// Rows of any length.
#[derive(Default)]
pub struct Page {
    /// Delimited text as it was read; most cells only point into it.
    pub(super) source: String,
    written: String,
    slots: Vec<Slot>,
    /// Where each row's slots end, and its line in the file.
    rows: Vec<(usize, u64)>,
    /// Lines that break their container's syntax.
    pub broken: Vec<u64>,
}

impl Page {
    pub fn clear(&mut self) {
        self.source.clear();
        self.written.clear();
        self.slots.clear();
        self.rows.clear();
        self.broken.clear();
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The rows from `first` on.
    pub fn rows(&self, first: usize) -> impl ExactSizeIterator<Item = Row<'_>> {
        (first..self.len()).map(|row| {
            let (end, line) = self.rows[row];
            let start = row.checked_sub(1).map_or(0, |before| self.rows[before].0);
            Row { page: self, slots: &self.slots[start..end], line }
        })
    }

    pub(super) fn push(&mut self, cell: Cell<'_>) {
        let slot = match cell {
            Cell::Number(number) => Slot::Number(number),
            Cell::Time(micros, utc) => Slot::Time(micros, utc),
            Cell::Text(text) => {
                let start = self.written.len() as u32;
                self.written.push_str(text.trim());
                Slot::Written(start, self.written.len() as u32)
            }
        };
        self.slots.push(slot);
    }

    /// Adds a whole number, as text if a float would change it.
    pub(super) fn push_integer(&mut self, integer: i128) {
        if integer.unsigned_abs() < 1 << 53 {
            self.push(Cell::Number(integer as f64));
        } else {
            self.push(Cell::Text(&integer.to_string()));
        }
    }

    #[inline]
    pub(super) fn push_source(&mut self, range: Range<usize>) {
        self.slots.push(Slot::Source(range.start as u32, range.end as u32));
    }

    /// The cells pushed since the last row ended.
    pub(super) fn open_cells(&self) -> usize {
        self.slots.len() - self.rows.last().map_or(0, |row| row.0)
    }

    pub(super) fn end_row(&mut self, line: u64) {
        self.rows.push((self.slots.len(), line));
    }

    pub(super) fn abandon_row(&mut self) {
        self.slots.truncate(self.slots.len() - self.open_cells());
    }

    /// Starts a row of `width` empty cells, for [`Self::place`] to fill in any order.
    pub(super) fn pad(&mut self, width: usize) {
        self.slots.resize(self.slots.len() + width, Slot::Source(0, 0));
    }

    /// Moves the cell pushed last to `column` of the open row.
    pub(super) fn place(&mut self, column: usize) {
        self.slots.swap_remove(self.slots.len() - self.open_cells() + column);
    }
}

/// One row of a page.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    page: &'a Page,
    slots: &'a [Slot],
    /// Its line in the file, from 1.
    pub line: u64,
}

impl<'a> Row<'a> {
    pub fn len(self) -> usize {
        self.slots.len()
    }

    /// A cell past the end is empty.
    #[inline]
    pub fn get(self, column: usize) -> Cell<'a> {
        match self.slots.get(column) {
            Some(&Slot::Source(start, end)) => Cell::Text(&self.page.source[start as usize..end as usize]),
            Some(&Slot::Written(start, end)) => Cell::Text(&self.page.written[start as usize..end as usize]),
            Some(&Slot::Number(number)) => Cell::Number(number),
            Some(&Slot::Time(micros, utc)) => Cell::Time(micros, utc),
            None => Cell::EMPTY,
        }
    }

    pub fn cells(self) -> impl DoubleEndedIterator<Item = Cell<'a>> + ExactSizeIterator {
        (0..self.len()).map(move |column| self.get(column))
    }

    /// Its length without empty cells at the end.
    pub fn used(self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether it begins with `#`, and not as a spreadsheet's error does.
    pub fn is_comment(self) -> bool {
        matches!(self.get(0), Cell::Text(text) if text.starts_with('#') && !crate::read::number::is_marker(text))
    }

    /// Its cells as one line, for messages and for searching.
    pub fn text(self) -> String {
        self.cells().filter(|cell| !cell.is_empty()).map(Cell::text).collect::<Vec<_>>().join(" ")
    }
}
