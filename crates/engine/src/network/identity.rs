//! What is known of a channel before its first reading.

use serde::{Deserialize, Serialize};

use super::{Quantity, groups::Unit};

/// A channel's standing, and what its name and unit give away.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    /// Whether its readings may bear on other channels.
    pub testifies: bool,
    /// Whether it is called a direction.
    pub compass: bool,
    /// Whether its values are classes.
    pub classes: bool,
    /// Its unit, if that is a known one.
    pub unit: Option<Unit>,
    quantity: Option<Quantity>,
    /// The column's name without its unit, for a channel called `source.column`.
    column: Option<String>,
}

impl Identity {
    pub fn new(name: &str, unit: Option<&str>, testifies: bool) -> Self {
        // The dot in "PM2.5" separates nothing.
        let column = name.split_once('.').map(|parts| parts.1).filter(|c| c.starts_with(char::is_alphabetic));
        let (quantity, name) = (Quantity::named(column.unwrap_or(name)), name.to_lowercase());
        let word = |word: &str| matches!(word, "wd" | "dir" | "wdir" | "winddir" | "dd");
        let compass = name.split(|c: char| !c.is_alphabetic()).any(word)
            || ["direction", "heading", "azimuth"].iter().any(|part| name.contains(part))
            || matches!(unit, Some("°" | "deg" | "degrees" | super::COMPASS));
        let classes = unit == Some(super::CLASSES);
        Self {
            testifies: testifies && !classes,
            classes,
            compass,
            quantity,
            unit: unit.and_then(Unit::named),
            column: column.map(|column| without_unit(column, unit).to_lowercase()),
        }
    }

    /// Whether their units allow them to measure one quantity.
    pub fn is_comparable_to(&self, other: &Self) -> bool {
        self.unit.zip(other.unit).is_none_or(|(a, b)| a.measures_the_same_as(b))
    }

    /// Whether their names say that they measure different things.
    pub fn is_distinct_from(&self, other: &Self) -> bool {
        self.quantity.zip(other.quantity).is_some_and(|(a, b)| a != b)
    }

    /// Whether both are the same column of two sources.
    pub fn is_namesake_of(&self, other: &Self) -> bool {
        self.column.is_some() && self.column == other.column
    }
}

/// `ozone` for `ozone (ppb)`: another station may give the same column in another unit.
fn without_unit<'a>(column: &'a str, unit: Option<&str>) -> &'a str {
    let name = column.trim_end_matches([')', ']']).strip_suffix(unit.unwrap_or_default());
    name.and_then(|name| name.strip_suffix(['(', '['])).map_or(column, str::trim_end)
}
