//! Dates and times of day in text.

pub mod fields;
pub mod stamp;
pub mod words;

use fields::Fields;
use sensemble_pipeline::decisions::DateOrder;
use stamp::Stamp;

pub fn is_iso(text: &str) -> bool {
    stamp::iso(text).is_some()
}

/// A date and a time of day, written in a way that leaves no doubt of the order.
pub fn plain_stamp(text: &str) -> Option<Stamp> {
    let written = || Fields::of_stamp(text).filter(|fields| !fields.needs_order())?.stamp(DateOrder::Ymd);
    stamp::iso(text).or_else(|| text.contains(':').then(written)?)
}

/// Microseconds in each unit that time since 1970 is counted in.
pub const EPOCHS: [(f64, &str); 4] = [
    (1e6, "seconds since 1970"),
    (1e3, "milliseconds since 1970"),
    (1.0, "microseconds since 1970"),
    (1e-3, "nanoseconds since 1970"),
];
/// The years 1989 to 2103 in microseconds, which only one of those units can reach.
pub const RECENT: std::ops::Range<f64> = 6e14..42e14;

/// A count of seconds to nanoseconds since 1970, if some unit makes it recent.
pub fn epoch_stamp(count: f64) -> Option<Stamp> {
    let micros = EPOCHS.iter().map(|(scale, _)| count * scale).find(|micros| RECENT.contains(micros))?;
    Some(Stamp { local: micros.round() as i64, offset: Some(0) })
}

pub fn is_stamp(text: &str) -> bool {
    let in_some_order = |mut fields: Fields| {
        // An unknown word after a time of day may turn out to mean "afternoon".
        fields.unknown = fields.unknown.filter(|_| !text.contains(':'));
        DateOrder::ALL.into_iter().any(|order| fields.stamp(order).is_some())
    };
    text.bytes().filter(u8::is_ascii_digit).count() >= 4 && Fields::of_stamp(text).is_some_and(in_some_order)
}

pub fn is_time_of_day(text: &str) -> bool {
    Fields::of_clock(text).is_some_and(|mut fields| {
        fields.unknown = None;
        fields.since_midnight().is_some()
    })
}
