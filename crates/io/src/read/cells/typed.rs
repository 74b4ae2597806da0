//! A page's share of a column, from a container that keeps its cells by column and by type.

use super::Cell;

/// The cells of consecutive rows.
pub enum Typed {
    /// NaN is an empty cell.
    Numbers(Vec<f64>),
    /// As in [`Cell::Time`], with one offset for all.
    Times(Vec<Option<i64>>, Option<i32>),
    /// The cells' text in one run, and where each begins and ends.
    Texts(String, Vec<(u32, u32)>),
}

impl Typed {
    pub fn texts(cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut all = String::new();
        let ranges = cells.into_iter().map(|cell| {
            let start = all.len() as u32;
            all.push_str(cell.as_ref().trim());
            (start, all.len() as u32)
        });
        let ranges = ranges.collect();
        Self::Texts(all, ranges)
    }

    #[inline]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Numbers(numbers) if numbers[row].is_nan() => Cell::EMPTY,
            Self::Numbers(numbers) => Cell::Number(numbers[row]),
            Self::Times(times, offset) => times[row].map_or(Cell::EMPTY, |time| Cell::Time(time, *offset)),
            Self::Texts(all, ranges) => Cell::Text(&all[ranges[row].0 as usize..ranges[row].1 as usize]),
        }
    }
}
