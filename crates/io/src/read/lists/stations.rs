//! A table of stations with their coordinates, which may lie among the exports.

use std::collections::{HashMap, HashSet};

use sensemble_core::Place;

use super::{cell, number};
use crate::read::cells::{Listing, input::Input};
use crate::read::error::{ReadError, Result};

const LATITUDE: &str = "latitude lat";
const LONGITUDE: &str = "longitude lon lng long";

/// Each row's cells, of which one names the station, and its place.
#[derive(Clone)]
pub struct Stations {
    pub file: String,
    rows: Vec<(Vec<String>, Place)>,
}

impl Stations {
    /// `input` as such a table, if it is one.
    pub fn read(input: &Input) -> Option<Self> {
        let listing = Listing::read(input, LATITUDE).ok()??;
        let row = |(_, cells): &(u64, Vec<String>)| Some((cells.clone(), place(&listing, cells).ok()??));
        let rows = Vec::from_iter(listing.rows.iter().filter_map(row));
        (!rows.is_empty()).then(|| Self { file: input.name.clone(), rows })
    }

    /// The places of those `sources` that it has, by the column that names most of them.
    pub fn places(&self, sources: &[&String]) -> HashMap<String, Place> {
        // A station's number loses its zeros in a spreadsheet.
        let key = |name: &str| name.trim().trim_start_matches('0').to_lowercase();
        let by_key: HashMap<String, &String> = sources.iter().map(|&source| (key(source), source)).collect();
        let named = |column: usize| {
            let mut seen = HashSet::new();
            let rows = self
                .rows
                .iter()
                .filter_map(|(cells, place)| Some((*by_key.get(&key(&cells[column]))?, *place)));
            HashMap::from_iter(
                rows.filter(|row| seen.insert(row.0)).map(|(source, place)| (source.clone(), place)),
            )
        };
        (0..self.rows[0].0.len()).rev().map(named).max_by_key(HashMap::len).unwrap_or_default()
    }
}

/// The place that a row gives, if any.
pub(super) fn place(listing: &Listing, cells: &[String]) -> Result<Option<Place>> {
    let cell = |names| cell(listing, cells, names);
    let (latitude, longitude) = match [LATITUDE, LONGITUDE].map(cell) {
        [None, None] => return Ok(None),
        both => both.map(|text| text.and_then(degrees)).into(),
    };
    let is_on_earth = |&(north, east): &(f64, f64)| north.abs() <= 90.0 && east.abs() <= 360.0;
    let (latitude, longitude) = latitude.zip(longitude).filter(is_on_earth).ok_or_else(|| {
        ReadError::new(
            "the latitude and longitude are no place",
            "give both, as in 48.85 and -3.1 or 48°51'N and 3°6'W",
        )
    })?;
    let elevation = cell("elevation elev altitude alt").and_then(|text| number(text).ok());
    Ok(Some(Place { latitude, longitude, elevation }))
}

/// Decimal degrees, or degrees with minutes and seconds, with a sign or a compass letter.
fn degrees(text: &str) -> Option<f64> {
    if let Ok(decimal) = text.parse() {
        return Some(decimal);
    }
    let bare = text.trim_matches(|letter: char| "NSEWnsew-−+ ".contains(letter));
    let parts = bare.split(|letter: char| "°º'′’\"″”: ".contains(letter)).filter(|part| !part.is_empty());
    let parts: Vec<f64> = parts.map(|part| part.replace(',', ".").parse().ok()).collect::<Option<_>>()?;
    let is_sound =
        (1..=3).contains(&parts.len()) && parts[1..].iter().all(|part| (0.0..=60.0).contains(part));
    let sign = if text.contains(['S', 'W', 's', 'w', '-', '−']) { -1.0 } else { 1.0 };
    is_sound.then(|| sign * parts.iter().rev().fold(0.0, |smaller, part| part + smaller / 60.0))
}

#[cfg(test)]
mod tests {
    #[test]
    fn coordinates_are_read_in_their_usual_forms() {
        for text in ["-3.51", "-351e-2", "3,51 W", "W 3.51°", "3°30'36W", "3° 30.6′ W", "−3:30:36"] {
            assert!((super::degrees(text).unwrap() + 3.51).abs() < 1e-9, "{text}");
        }
        assert_eq!(super::degrees("1e-05"), Some(0.00001));
        assert_eq!(["", "north", "3 70", "1 2 3 4"].map(super::degrees), [None; 4]);
    }
}
