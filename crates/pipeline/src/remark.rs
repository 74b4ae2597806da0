//! What is known of a step's value from the readings behind it, which the engine never sees.

use sensemble_core::{Flag, Time};
use sensemble_engine::network::CheckedChannel;

/// Something that the readings of one step showed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remark {
    /// They cover too little of the step to stand for it.
    Incomplete,
    /// Gross errors among them were left out.
    Screened,
    /// They were all under this detection limit.
    Below(f64),
    /// They were all over this limit.
    Above(f64),
}

/// Corrects the verdicts on a channel's steps at `times` by its `remarks`, which are in order of time.
pub fn apply(remarks: &[(Time, Remark)], times: &[Time], checked: &mut CheckedChannel) {
    let first = remarks.partition_point(|remark| Some(&remark.0) < times.first());
    for &(time, remark) in remarks[first..].iter().take_while(|remark| Some(&remark.0) <= times.last()) {
        let Ok(row) = times.binary_search(&time) else { continue };
        match remark {
            Remark::Incomplete | Remark::Screened if checked.flags[row].is_usable() => {
                checked.flags[row] = Flag::Suspect;
            }
            Remark::Incomplete | Remark::Screened => {}
            Remark::Below(limit) if limit > 0.0 => confine(checked, row, (0.0, limit), limit / 2.0),
            Remark::Below(limit) => confine(checked, row, (f64::NEG_INFINITY, limit), limit),
            Remark::Above(limit) => confine(checked, row, (limit, f64::INFINITY), limit),
        }
    }
}

/// Keeps an estimate and its interval within a range. One outside it gives way to the customary `substitute`.
fn confine(checked: &mut CheckedChannel, row: usize, (low, high): (f64, f64), substitute: f64) {
    let (estimate, below, above) =
        (&mut checked.estimates[row], &mut checked.below[row], &mut checked.above[row]);
    if !(low..=high).contains(estimate) {
        (*estimate, *below, *above) = (substitute, f32::INFINITY, f32::INFINITY);
    }
    let within = |reach: f32, room: f64| Some(reach.min(room as f32)).filter(|reach| reach.is_finite());
    *below = within(*below, *estimate - low).unwrap_or(f32::NAN);
    *above = within(*above, high - *estimate).unwrap_or(f32::NAN);
}
