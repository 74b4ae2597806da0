//! Stations on a map of latitude and longitude.

use serde::Serialize;

/// A place that has sensors.
#[derive(Clone, Debug, Serialize)]
pub struct Station {
    /// Written beside it where there is room.
    pub name: String,
    /// Degrees north.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
    /// Metres, if they are known.
    pub elevation: Option<f64>,
    /// Its channels, among the page's traces. Their shares give its colour.
    pub traces: Vec<usize>,
}
