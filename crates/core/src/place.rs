//! Where a sensor is.

use serde::{Deserialize, Serialize};

use crate::float::{cos, sqrt};

/// A point on the Earth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// Degrees north.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
    /// Metres above the sea.
    pub elevation: Option<f64>,
}

impl Place {
    /// The distance on an equirectangular map, which is close enough within one network.
    pub fn kilometres_to(&self, other: &Self) -> f64 {
        const KILOMETRES_IN_DEGREE: f64 = 111.195;
        let across = crate::on_circle(other.longitude - self.longitude, true);
        let east = across * cos(self.latitude.midpoint(other.latitude).to_radians());
        let north = other.latitude - self.latitude;
        KILOMETRES_IN_DEGREE * sqrt(east * east + north * north)
    }
}
