//! What a cell looks like, before anything is known of its column.

use super::page::Cell;
use crate::read::parse::{number, time, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// Empty, or a word for "no reading".
    Missing,
    /// With or without a unit, a footnote mark or a sign such as `<`.
    Number,
    /// A date, with or without a time of day.
    Stamp,
    Text,
}

impl Look {
    pub fn of(cell: Cell<'_>) -> Self {
        match cell {
            Cell::Number(_) => Self::Number,
            Cell::Time(..) => Self::Stamp,
            Cell::Text("") => Self::Missing,
            Cell::Text(text) if number::plain(text, b'.').is_some() => Self::Number,
            Cell::Text(text) if time::is_iso(text) => Self::Stamp,
            Cell::Text(text) if words::is_marker(text) => Self::Missing,
            Cell::Text(text) if number::written(number::Annotated::of(text).number, false).is_some() => {
                Self::Number
            }
            Cell::Text(text) if time::is_stamp(text) => Self::Stamp,
            Cell::Text(_) => Self::Text,
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Number | Self::Stamp)
    }
}
