//! Shares a page's bytes among its traces by water-filling: every reading first, and then every estimate.

use base64::{Engine, prelude::BASE64_STANDARD};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Packed, Trace, numbers::rounded};

/// The data of a page stay within this, and so the page is small enough to mail.
pub(crate) const PAGE_BYTES: usize = 9_500_000;
/// Beside thinned traces, close-ups take at most one part in this many.
const CLOSE_UP_PARTS: usize = 4;
/// What a trace takes besides its texts and its steps.
const FRAME_BYTES: usize = 80;
/// A generous size for a step of a thinned trace.
const POINT_BYTES: usize = 16;

/// Name, caption, unit, shares, step, bucket, traits, readings and estimates, without their names, which would be a
/// tenth of a page of many channels. The traits are whether it is sampled, replaces suspect readings, and has every estimate.
#[derive(Serialize)]
pub(crate) struct Encoded(String, String, Option<String>, [f64; 3], i64, i64, [u8; 3], String, String);

/// Encodes `traces` beside `taken` bytes of text. Each close-up names its trace, and the first ones come first.
pub(crate) fn encode(traces: Vec<Trace>, close_ups: Vec<(usize, Packed)>, taken: usize) -> Vec<Encoded> {
    let texts =
        |trace: &Trace| trace.name.len() + trace.caption.len() + trace.unit.as_ref().map_or(0, String::len);
    let taken = taken + traces.iter().map(|trace| texts(trace) + FRAME_BYTES).sum::<usize>();
    let room = PAGE_BYTES.saturating_sub(taken) / 4 * 3;

    let need = |trace: &Trace| trace.essential_bytes().unwrap_or(POINT_BYTES * trace.points.len());
    let needs = Vec::from_iter(traces.iter().map(need));
    // If no trace has to be thinned, close-ups add only estimates, and only from the room that is to spare.
    let spare =
        room.checked_sub(needs.iter().sum()).filter(|_| traces.iter().all(|trace| trace.whole.is_some()));
    let (mut details, mut reserved) = (vec![Vec::new(); traces.len()], 0);
    for (trace, close_up) in close_ups {
        let bytes = if spare.is_some() { close_up.estimates.len() } else { close_up.len() };
        if reserved + bytes <= spare.unwrap_or(room / CLOSE_UP_PARTS) {
            reserved += bytes;
            details[trace].push(close_up);
        }
    }
    let (most, left) = water_level(needs, room - reserved);
    let wishes = traces.iter().filter_map(Trace::optional_bytes);
    let (most_optional, _) = water_level(wishes.collect(), left);

    let encode = |(mut trace, details): (Trace, Vec<Packed>)| {
        let is_whole = trace.essential_bytes().is_some_and(|bytes| bytes <= most);
        let has_estimates = !is_whole || trace.optional_bytes().is_some_and(|bytes| bytes <= most_optional);
        let Packed { mut readings, mut fills, estimates } = match trace.whole.take() {
            Some(whole) if is_whole => whole,
            _ => trace.thinned_to(most.min(POINT_BYTES * trace.points.len())),
        };
        let bucket = if is_whole { 1 } else { trace.bucket };
        for detail in details {
            if bucket > 1 {
                readings.extend(detail.readings);
                fills.extend(detail.fills);
            }
            if bucket > 1 || !has_estimates {
                fills.extend(detail.estimates);
            }
        }
        if has_estimates {
            fills.extend(estimates);
        }
        let Trace { name, caption, unit, shares, step, is_sampled, replaces_suspect, .. } = trace;
        let traits = [is_sampled, replaces_suspect, has_estimates].map(u8::from);
        let [readings, estimates] = [readings, fills].map(|bytes| BASE64_STANDARD.encode(bytes));
        Encoded(name, caption, unit, shares.map(rounded), step, bucket, traits, readings, estimates)
    };
    traces.into_par_iter().zip(details).map(encode).collect()
}

/// The most that any of these `needs` can have if together they are to stay within `room`, and the room left.
fn water_level(mut needs: Vec<usize>, mut room: usize) -> (usize, usize) {
    needs.sort_unstable();
    for (met, &need) in needs.iter().enumerate() {
        let share = room / (needs.len() - met);
        if need > share {
            return (share, 0);
        }
        room -= need;
    }
    (usize::MAX, room)
}

#[cfg(test)]
mod tests {
    use sensemble_core::{Flag, Random};

    use super::*;
    use crate::Point;

    #[test]
    fn what_small_needs_leave_goes_to_the_large() {
        assert_eq!(water_level(vec![90, 10, 50], 100), (45, 0));
        assert_eq!(water_level(vec![80, 10], 100), (usize::MAX, 10));
    }

    #[test]
    fn four_years_of_hours_are_not_thinned_at_144_channels() {
        let (mut random, mut level) = (Random::new(1), 0.0);
        let walk = |_| {
            level += (40.0 * (random.uniform() - 0.5)).round();
            level / 10.0
        };
        let readings = Vec::from_iter((0..35_064).map(walk));
        let mut trace = Trace::new("", 1, 144);
        let point = |row: usize| {
            let (reading, flag) =
                if row % 500 < 15 { (f64::NAN, Flag::Missing) } else { (readings[row], Flag::Good) };
            Point { time: row as i64, reading, estimate: readings[row], below: 2.0, above: 3.0, flag }
        };
        trace.extend(readings.len(), point);
        assert!(encode(vec![trace; 144], Vec::new(), 500_000).iter().all(|encoded| encoded.5 == 1));
    }
}
