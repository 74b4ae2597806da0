//! Gives each column its part: a key that says whose row this is, a value, or neither.
//!
//! Wide and long tables differ only in their keys. A wide one has none, or a station; a long one
//! also has a key for the quantity.

use std::collections::HashSet;

use super::evidence::Evidence;
use super::time::Axis;
use crate::read::cells::Look;
use crate::read::parse::{names::Name, words};

const DESCRIBES: &str = "describes the readings";

#[derive(Clone, Default)]
pub struct Shape {
    pub stations: Vec<usize>,
    pub quantities: Vec<usize>,
    pub unit: Option<usize>,
    pub values: Vec<usize>,
    /// Whether the one value column is just called `value` or the like, and adds nothing to a name.
    pub bare: bool,
    /// How many of the last value columns are attributes beside the state, in a list of changes.
    pub attributes: usize,
    pub aside: Vec<(usize, String)>,
    /// Labels that never change in the sample. They may yet turn out to be keys.
    pub watched: Vec<usize>,
}

impl Evidence<'_> {
    /// `keys` are columns that are known to tell stations apart.
    pub fn shape(&self, columns: std::ops::Range<usize>, keys: &[String]) -> Shape {
        let time = self.time.columns();
        let mut free: Vec<usize> = columns.filter(|column| !time.contains(column)).collect();
        let mut shape = Shape::default();
        let value = free.iter().copied().filter(|&column| self.names[column].is_value());
        let value =
            value.max_by_key(|&column| (self.looks[column].numbers, !self.names[column].is("result")));
        if self.time.axis != Axis::Rows {
            let keys = self.keys(&free, keys, value);
            free.retain(|column| !keys.contains(column));
            let units: Vec<usize> = free.iter().copied().filter(|&column| self.holds_units(column)).collect();
            shape.unit = units.first().copied().filter(|_| units.len() == 1 || value.is_some());
            free.retain(|&column| Some(column) != shape.unit);
            (shape.quantities, shape.stations) =
                keys.iter().partition(|&&column| self.names[column].is_quantity());
            shape.quantities.sort_by_key(|&column| !self.names[column].is("measurement"));
        }
        let long_value = value.filter(|_| !shape.quantities.is_empty());
        let has_position = self.names.iter().any(Name::is_coordinate);
        for column in free {
            let reason = self.reason_to_set_aside(column, long_value, has_position);
            let is_label = reason.is_some() || self.looks[column].is_text();
            let could_be_key = is_label && self.could_be_key(column);
            if could_be_key
                && self.time.axis != Axis::Rows
                && !self.rows.is_empty()
                && !self.rows[0].get(column).is_empty()
                && self.is_constant(column)
            {
                shape.watched.push(column);
            }
            match reason {
                Some(reason) => shape.aside.push((column, reason)),
                None => shape.values.push(column),
            }
        }
        let mut numeric =
            shape.values.iter().filter(|&&column| Some(column) == value || self.looks[column].numbers > 0);
        let keyed = !shape.stations.is_empty() || !shape.quantities.is_empty();
        shape.bare = keyed && value.is_some() && numeric.next().copied() == value && numeric.next().is_none();
        if shape.bare {
            let others = shape.values.extract_if(.., |column| Some(*column) != value);
            shape.aside.extend(others.map(|column| (column, "text".into())));
            if shape.quantities.is_empty() {
                shape.quantities = std::mem::take(&mut shape.stations);
            }
        }
        if shape.bare && self.time.marks_changes(self.names) {
            // A thermostat's state is its mode, and the room's temperature is in a column beside it.
            let is_attribute = |(column, reason): &mut (usize, String)| {
                reason == DESCRIBES && !self.looks[*column].is_text()
            };
            shape.values.extend(shape.aside.extract_if(.., is_attribute).map(|pair| pair.0));
            shape.attributes = shape.values.len() - 1;
        }
        shape
    }

    fn reason_to_set_aside(
        &self,
        column: usize,
        long_value: Option<usize>,
        has_position: bool,
    ) -> Option<String> {
        let (name, looks) = (&self.names[column], self.looks[column]);
        let timed = self.time.axis != Axis::Rows;
        if self.is_named(column)
            || Some(column) == long_value
            || (self.kept.covers(&self.header.names[column]) && !looks.is_text())
        {
            return None;
        }
        if let Some(reason) = self.earlier.aside.get(&self.header.names[column]) {
            return Some(reason.clone());
        }
        let reason = match () {
            () if self.other_times.contains(&column) || (timed && name.is_calendar()) => "another time",
            () if (name.is_counter() || (column == 0 && !self.header.named[0]))
                && self.counts_rows(column) =>
            {
                "a row counter"
            }
            () if (name.is_index()
                || (column == 0 && !self.header.named[0] && self.header.line.is_some()))
                && self.is_whole(column) =>
            {
                "a row counter"
            }
            () if name.is_id() && (looks.is_text() || (timed && self.is_whole(column))) => "an id",
            () if timed
                && (name.is_coordinate() || (has_position && name.is("altitude elevation alt elev"))) =>
            {
                "a coordinate"
            }
            () if timed && name.is_uptime() => "uptime",
            () if timed && self.is_quality_code(column) => "a quality code",
            () if long_value.is_some() => DESCRIBES,
            () if looks.is_text() && self.is_free_text(column) => "text",
            () => return None,
        };
        Some(reason.into())
    }

    /// A few words may be a historian's errors, with numbers to come. Many are no sensor.
    fn is_free_text(&self, column: usize) -> bool {
        let is_word = |text: &str| words::compass(text).or(words::switch(text)).is_none();
        let cells = self
            .rows
            .iter()
            .map(|row| row.get(column))
            .filter(|cell| matches!(Look::of(*cell), Look::Text | Look::Stamp));
        let words: HashSet<_> = cells.map(|cell| cell.text()).filter(|text| is_word(text)).collect();
        words.len() > 3
            || (self.looks[column].numbers > 0
                && self.names[column].is("status comment comments note notes remarks"))
    }
}
