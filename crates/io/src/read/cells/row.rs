//! The cells of one row, as the later stages look at them.

use super::page::{OTHER, Other, Slot};
use super::{Cell, Look, Page, Typed};
use crate::read::parse::{number, words};

/// One row of a page.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(super) page: &'a Page,
    pub(super) slots: &'a [Slot],
    /// Its line in the file, from 1.
    pub line: u64,
}

impl<'a> Row<'a> {
    #[inline]
    pub fn len(self) -> usize {
        if self.slots.is_empty() { self.page.columns.len() } else { self.slots.len() }
    }

    /// A cell past the end is empty.
    #[inline]
    pub fn get(self, column: usize) -> Cell<'a> {
        let Page { source, written, others, columns, first_line, .. } = self.page;
        match self.slots.get(column) {
            None => columns
                .get(column)
                .map_or(Cell::EMPTY, |column| column.cell((self.line - first_line) as usize)),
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

    /// [`Cell::number`], which is quick for the short numbers that the parts of a time are.
    #[inline]
    pub fn number(self, column: usize) -> Option<f64> {
        let quick = self.short(column).and_then(|(bytes, length)| number::short(bytes, length, b'.'));
        quick.or_else(|| self.get(column).number())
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

    /// A cell's text, if it can be had quickly.
    #[inline(always)]
    fn bytes(self, column: usize) -> Option<&'a [u8]> {
        let (text, (start, end)) = match (self.slots.get(column), self.page.columns.get(column)) {
            (Some(&Slot(start, end)), _) => (&self.page.source, (start, end)),
            (_, Some(Typed::Texts(all, ranges))) => {
                (all, ranges[(self.line - self.page.first_line) as usize])
            }
            _ => return None,
        };
        text.as_bytes().get(start as usize..end as usize)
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
            [b'#', ..] => text.len() <= 3 || !words::is_marker(text),
            [b'`', b'`', b'`', ..] | [b'/', b'/', ..] => self.used() == 1,
            _ => false,
        }
    }

    /// Whether it could be a row of readings in some table: it has a stamp, or more numbers than words.
    pub fn looks_like_readings(self) -> bool {
        let mut lead = 0;
        let has_stamp = self.cells().map(Look::of).any(|look| {
            lead += i32::from(look == Look::Number) - i32::from(look == Look::Text);
            look == Look::Stamp
        });
        (has_stamp || lead > 0) && !self.is_comment()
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
