//! The reader's parts, for readings that come one at a time and must be read as a file's would.

pub use super::cells::json::{Leaf, flatten, nulled};
pub use super::cells::line_protocol::Point;
pub use super::parse::number::widened;
pub use super::parse::time::{epoch_stamp, plain_stamp, stamp::Stamp};
use super::parse::{names::Name, number, words};

/// The number that `text` stands for: NaN for a word such as `unavailable`, and 0 or 1 for a switch.
///
/// `1,234` is none, as a lone value cannot show its writer's decimal mark.
pub fn lone_number(text: &str) -> Option<f64> {
    let text = text.trim();
    let written = || {
        let written = number::written(text, false)?;
        (written.mark != number::Mark::Either(b',')).then_some(written.value)
    };
    number::plain(text, b'.')
        .or_else(|| words::is_marker(text).then_some(f64::NAN))
        .or_else(|| words::switch(text))
        .or_else(written)
}

/// What a field holds, going by its name alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A measurement.
    Reading,
    /// The time of its record.
    Time,
    /// The station or device that its record is from.
    Station,
    /// The same if it holds text, and otherwise a measurement.
    Place,
    /// A counter, an id, a position, or a device's own health.
    Aside,
}

impl Role {
    /// The role of the field called `name`.
    pub fn of(name: &str) -> Self {
        let name = Name::new(name);
        // A battery bank's current is a measurement, and a sensor's own charge is not.
        let is_battery = name.has("battery batt bat vbat")
            && (name.has("level low ok")
                || name.has_only(&["battery batt bat vbat voltage state percent pct v m mv"]));
        let is_radio = name.has("rssi snr lqi linkquality wifi") || name.is("linkquality signalstrength");
        let is_record = name.is_counter() || name.is_id() || name.is_coordinate() || name.is_quality_code();
        match () {
            // In a file, the values tell these from a counter and a date.
            () if name.is("no n data") => Self::Reading,
            () if name.is_time() || name.is("lastseen") => Self::Time,
            () if name.is_surely_station() => Self::Station,
            () if name.is("device sensor node location room") => Self::Place,
            () if is_battery || is_radio || is_record || name.is_uptime() || name.has("heap firmware") => {
                Self::Aside
            }
            () => Self::Reading,
        }
    }
}
