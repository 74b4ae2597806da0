//! Some rows of cells, in buffers that are used again for the next.

use std::borrow::Cow;
use std::ops::Range;

use super::delimited::Splitter;
use crate::read::error::Result;
use crate::read::number;
use crate::read::words;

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

    pub fn is_empty(self) -> bool {
        matches!(self, Self::Text(""))
    }

    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Number(number) => number.to_string().into(),
            Self::Time(micros, _) => crate::read::Notation::Local.text(micros).into(),
        }
    }
}

/// A range of the page's source text or, if it starts at [`OTHER`], the index of another cell.
#[derive(Clone, Copy)]
struct Slot(u32, u32);

const OTHER: u32 = u32::MAX;

/// A cell that is not found as it stands in the source text.
#[derive(Clone, Copy)]
enum Other {
    /// A range of the text that had to be written anew.
    Written(u32, u32),
    Number(f64),
    Time(i64, Option<i32>),
}

/// Rows of any length.
#[derive(Default)]
pub struct Page {
    /// Delimited text as it was read; most cells only point into it.
    pub(super) source: String,
    /// The separator and first line of source text that has yet to be split into rows.
    pub(super) unsplit: Option<(u8, u64)>,
    written: String,
    others: Vec<Other>,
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
        (self.open, self.unsplit) = (0, None);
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
        let Some((separator, mut line)) = self.unsplit.take() else { return Ok(()) };
        let source = std::mem::take(&mut self.source);
        let split = Splitter::new(separator).split(&source, true, &mut line, self);
        self.source = source;
        split.map(drop)
    }

    /// The rows from `first` on.
    #[inline]
    pub fn rows(&self, first: usize) -> impl ExactSizeIterator<Item = Row<'_>> {
        let rows = self.rows.get(first..).unwrap_or_default().iter();
        rows.map(|&(start, end, line)| Row {
            page: self,
            slots: &self.slots[start as usize..end as usize],
            line,
        })
    }

    pub(super) fn push(&mut self, cell: Cell<'_>) {
        self.slots.push(Slot(OTHER, self.others.len() as u32));
        self.others.push(match cell {
            Cell::Number(number) => Other::Number(number),
            Cell::Time(micros, offset) => Other::Time(micros, offset),
            Cell::Text(text) => {
                let start = self.written.len() as u32;
                self.written.push_str(text.trim());
                Other::Written(start, self.written.len() as u32)
            }
        });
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

    /// Moves the cell pushed last to `column` of the open row.
    pub(super) fn place(&mut self, column: usize) {
        self.slots.swap_remove(self.open + column);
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
    #[inline]
    pub fn len(self) -> usize {
        self.slots.len()
    }

    /// A cell past the end is empty.
    #[inline]
    pub fn get(self, column: usize) -> Cell<'a> {
        let Page { source, written, others, .. } = self.page;
        match self.slots.get(column) {
            None => Cell::EMPTY,
            Some(&Slot(OTHER, index)) => match others[index as usize] {
                Other::Written(start, end) => Cell::Text(&written[start as usize..end as usize]),
                Other::Number(number) => Cell::Number(number),
                Other::Time(micros, offset) => Cell::Time(micros, offset),
            },
            Some(&Slot(start, end)) => Cell::Text(&source[start as usize..end as usize]),
        }
    }

    /// The last eight bytes up to a short cell's end, and how many of them are the cell's.
    #[inline(always)]
    fn short(self, column: usize) -> Option<(u64, usize)> {
        let &Slot(start, end) = self.slots.get(column)?;
        let length = (end as usize).checked_sub(start as usize).filter(|length| (1..=8).contains(length))?;
        Some((u64::from_le_bytes(*self.page.source.as_bytes().get(..end as usize)?.last_chunk()?), length))
    }

    /// The value of a plain number with this decimal mark, or NaN for an empty cell.
    #[inline(always)]
    pub fn plain(self, column: usize, mark: u8) -> Option<f64> {
        let quick = if let Some((bytes, length)) = self.short(column) {
            number::short(bytes, length, mark)
        } else {
            None
        };
        if quick.is_some() { quick } else { self.any_plain(column, mark) }
    }

    #[inline(never)]
    fn any_plain(self, column: usize, mark: u8) -> Option<f64> {
        match self.get(column) {
            Cell::Text("") => Some(f64::NAN),
            Cell::Text(text) => number::plain(text, mark),
            Cell::Number(number) => Some(number).filter(|number| !number.is_infinite()),
            Cell::Time(..) => None,
        }
    }

    /// Whether two rows have the same cells in `columns`.
    #[inline(always)]
    pub fn agrees_with(self, other: Self, columns: &[usize]) -> bool {
        for &column in columns {
            let agree = match (self.bytes(column), other.bytes(column)) {
                (Some(own), Some(others)) => same(own, others),
                _ => self.get(column) == other.get(column),
            };
            if !agree {
                return false;
            }
        }
        true
    }

    /// A cell that stands in the source text.
    #[inline(always)]
    fn bytes(self, column: usize) -> Option<&'a [u8]> {
        let &Slot(start, end) = self.slots.get(column)?;
        self.page.source.as_bytes().get(start as usize..end as usize)
    }

    pub fn cells(self) -> impl DoubleEndedIterator<Item = Cell<'a>> + ExactSizeIterator {
        (0..self.len()).map(move |column| self.get(column))
    }

    /// Its length without empty cells at the end.
    pub fn used(self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether it is a remark or a code fence. A spreadsheet's error also begins with `#`.
    #[inline]
    pub fn is_comment(self) -> bool {
        let Cell::Text(text) = self.get(0) else { return false };
        match text.as_bytes() {
            [b'#', ..] => !words::is_marker(text),
            [b'`', b'`', b'`', ..] | [b'/', b'/', ..] => self.used() == 1,
            _ => false,
        }
    }

    /// Its cells as one line, for messages and for searching.
    pub fn text(self) -> String {
        self.cells().filter(|cell| !cell.is_empty()).map(Cell::text).collect::<Vec<_>>().join(" ")
    }
}

/// Equality without a call, which would cost more than comparing a label or a stamp does.
#[inline(always)]
fn same(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    match a.len() {
        length if length != b.len() => false,
        4..=8 => ends::<4>(a, b),
        9..=16 => ends::<8>(a, b),
        17..=32 => ends::<16>(a, b),
        _ => a == b,
    }
}
