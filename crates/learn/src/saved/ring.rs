//! A ring buffer of rows of numbers, within a number of bytes.

use serde::{Deserialize, Serialize, Serializer};

use super::{Unsound, require};
use sensemble_core::packed;

/// How much a [`Ring`] may hold. It always has room for one row.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub rows: usize,
    pub bytes: usize,
}

impl Room {
    fn rows_of(self, columns: usize) -> usize {
        (self.bytes / size_of::<f64>() / columns.max(1)).clamp(1, self.rows)
    }
}

/// The latest rows, as wide as the widest so far. NaN stands for what a shorter one lacks.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Table")]
pub struct Ring {
    columns: usize,
    cells: Vec<f64>,
    len: usize,
    /// The place of the oldest row.
    first: usize,
}

/// A ring as it is saved.
#[derive(Serialize, Deserialize)]
struct Table {
    columns: usize,
    /// Row after row, the oldest first.
    #[serde(with = "packed")]
    cells: Vec<f64>,
}

impl Ring {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Whether the next row will replace the oldest.
    pub fn is_full(&self, room: Room) -> bool {
        self.len >= room.rows || (self.len + 1) * self.columns * size_of::<f64>() > room.bytes && self.len > 0
    }

    /// Rows are numbered from the oldest.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells[self.start(row)..][..self.columns]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        let start = self.start(row);
        &mut self.cells[start..][..self.columns]
    }

    fn start(&self, row: usize) -> usize {
        let place = self.first + row;
        place.checked_sub(self.len).unwrap_or(place) * self.columns
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[f64]> {
        (0..self.len).map(|row| self.row(row))
    }

    /// Adds the row that `head` and `tail` make together.
    pub fn push(&mut self, head: &[f64], tail: &[f64], room: Room) {
        if head.len() + tail.len() > self.columns {
            self.reshape(head.len() + tail.len(), room);
        }
        if self.is_full(room) {
            self.first = if self.first + 1 < self.len { self.first + 1 } else { 0 };
        } else {
            self.len += 1;
            self.cells.resize(self.len * self.columns, 0.0);
        }
        let (for_head, rest) = self.row_mut(self.len - 1).split_at_mut(head.len());
        let (for_tail, lacking) = rest.split_at_mut(tail.len());
        for_head.copy_from_slice(head);
        for_tail.copy_from_slice(tail);
        lacking.fill(f64::NAN);
    }

    /// Gives it so many `columns`, and drops the oldest rows that then have no `room`.
    fn reshape(&mut self, columns: usize, room: Room) {
        let len = self.len.min(room.rows_of(columns));
        let mut cells = Vec::with_capacity(len * columns);
        for row in self.rows().skip(self.len - len) {
            cells.extend_from_slice(row);
            cells.resize(cells.len() + columns - row.len(), f64::NAN);
        }
        *self = Self { columns, cells, len, first: 0 };
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.cells[..])
    }
}

impl Serialize for Ring {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (later, earlier) = self.cells.split_at(self.first * self.columns);
        Table { columns: self.columns, cells: [earlier, later].concat() }.serialize(serializer)
    }
}

impl TryFrom<Table> for Ring {
    type Error = Unsound;

    fn try_from(Table { columns, cells }: Table) -> Result<Self, Unsound> {
        let len = cells.len().checked_div(columns).unwrap_or(0);
        let is_whole = len * columns == cells.len() && (len > 0 || columns == 0);
        require(is_whole, "its remembered rows do not fill their table")?;
        Ok(Self { columns, cells, len, first: 0 })
    }
}
