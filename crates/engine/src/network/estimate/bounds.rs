//! The least and greatest value that an estimate may take: by the channel's kind, and by what its readings show.

use sensemble_core::{Channel, Kind, Quantity, Unit};

/// A sensor clips at a value that it comes back to this often. A slow, coarse one stands at its extremes but once.
const VISITS: usize = 3;
/// One reading in so many is at such a value.
const ONE_IN: usize = 50;
/// An amount that is never lower than this share of its highest, below zero, writes a trace that way.
const TRACE: f64 = 0.25;

/// The ends of the `sorted` sample at which the `readings` clip or rest, and otherwise no limit.
pub fn clipping(readings: &[f64], sorted: &[f64], spread: f64) -> [f64; 2] {
    let (repeats, last) = ((sorted.len() / ONE_IN).max(2), sorted.len() - 1);
    let clips = |end: usize, inner: usize| {
        let (end, mut has_left) = (sorted[end], true);
        let arrives = |reading: &&f64| {
            has_left |= (**reading - end).abs() > 0.5 * spread;
            **reading == end && std::mem::take(&mut has_left)
        };
        (end == sorted[inner] && readings.iter().filter(arrives).nth(VISITS - 1).is_some()).then_some(end)
    };
    [clips(0, repeats).unwrap_or(f64::MIN), clips(last, last - repeats).unwrap_or(f64::MAX)]
}

/// Whether a `channel` with this range of readings is taken to stay above zero, as a temperature never is.
pub fn is_never_negative([low, high]: [f64; 2], channel: &Channel) -> bool {
    let is_thermal = |unit: Unit| Unit::named("K").is_some_and(|kelvin| unit.measures_the_same_as(kelvin));
    let is_temperature = || {
        matches!(channel.quantity, Some(Quantity::Temperature | Quantity::DewPoint))
            || channel.unit.as_deref().and_then(Unit::named).is_some_and(is_thermal)
    };
    let least = if channel.kind == Kind::Amount { -TRACE * high } else { 0.0 };
    low >= least && !is_temperature()
}
