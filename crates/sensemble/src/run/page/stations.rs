//! The map of the channels that have places.

use std::collections::BTreeMap;

use sensemble_core::Place;
use sensemble_report::{Section, Station, plural};

use crate::run::Summary;

pub(super) fn section(summary: &Summary) -> Option<Section> {
    let mut stations = BTreeMap::new();
    for (at, channel) in summary.channels.iter().enumerate() {
        let Some(Place { latitude, longitude, elevation }) = channel.place else { continue };
        let new = || Station { name: String::new(), latitude, longitude, elevation, traces: Vec::new() };
        stations.entry([latitude, longitude].map(f64::to_bits)).or_insert_with(new).traces.push(at);
    }
    for station in stations.values_mut() {
        station.name =
            name(&Vec::from_iter(station.traces.iter().map(|&at| summary.channels[at].name.as_str())));
    }
    let unplaced = match summary.channels.iter().filter(|channel| channel.place.is_none()).count() {
        0 => String::new(),
        channels => format!(" Left out for want of a place: {}.", plural(channels as u64, "channel")),
    };
    let section = Section::new("Map").text(format!("Choose a station to list its channels.{unplaced}"));
    (!stations.is_empty()).then(|| section.stations(stations.into_values()))
}

/// What the names of a station's channels have before a dot in common, or else the first of them.
fn name(channels: &[&str]) -> String {
    let first = channels[0];
    let mut sources = first.match_indices('.').map(|(at, _)| &first[..=at]);
    let shared = sources.rfind(|source| channels.iter().all(|name| name.starts_with(source)));
    shared.filter(|_| channels.len() > 1).map_or(first, |source| source.trim_end_matches('.')).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_station_is_named_by_what_its_channels_share() {
        assert_eq!(super::name(&["St. Ives.PM2.5", "St. Ives.O3"]), "St. Ives");
        assert_eq!(super::name(&["PM2.5", "O3"]), "PM2.5");
        assert_eq!(super::name(&["roof.PM2.5"]), "roof.PM2.5");
    }
}
