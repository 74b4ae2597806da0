//! Inverse distance weighting (Shepard, 1968): a station with no history yet is estimated from the nearest others.

use sensemble_core::Kind;

use super::{Checked, Flag, identity::Identity};
use crate::Block;

/// A channel keeps this many neighbours.
const NEAREST: usize = 5;
/// Student's t for a 90% interval, by the number of neighbours that have a reading. Fewer than three give none.
const STUDENT: [f64; NEAREST + 1] = [f64::NAN, f64::NAN, f64::NAN, 2.920, 2.353, 2.132];
/// With this many readings of its own, a channel has a model.
const HISTORY: u32 = 48;
/// Stations closer than this count as this far apart, so that none has all the weight.
const LEAST_KILOMETRES: f64 = 0.1;

/// Makes `channel` and the same column of the nearest other stations each other's neighbours.
pub(super) fn place(identities: &mut [Identity], channel: usize) {
    let Some(here) = identities[channel].channel.place else { return };
    for other in (0..identities.len()).filter(|&other| other != channel) {
        let (own, theirs) = (&identities[channel], &identities[other]);
        let is_alike = || own.is_namesake_of(theirs) && own.channel.unit == theirs.channel.unit;
        let Some(there) = theirs.channel.place.filter(|_| is_alike()) else { continue };
        let distance = here.kilometres_to(&there).max(LEAST_KILOMETRES);
        for (from, to) in [(channel, other), (other, channel)] {
            if identities[to].testifies {
                let nearest = &mut identities[from].nearest;
                nearest.retain(|neighbour| neighbour.0 as usize != to);
                nearest.insert(
                    nearest.partition_point(|neighbour| neighbour.1 <= distance),
                    (to as u32, distance),
                );
                nearest.truncate(NEAREST);
            }
        }
    }
}

/// Fills the gaps that nothing else could, in channels that have `heard` too few readings, and counts the block's.
pub(super) fn interpolate(identities: &[Identity], heard: &mut [u32], block: &Block, checked: &mut Checked) {
    for (channel, (identity, heard)) in identities.iter().zip(heard).enumerate() {
        let is_placed = !identity.nearest.is_empty() && identity.channel.kind == Kind::Level;
        for row in 0..block.times.len() {
            if *heard >= HISTORY {
                break;
            }
            let own = &checked.channels[channel];
            let is_missing = own.flags[row] == Flag::Missing;
            *heard += u32::from(!is_missing);
            if is_placed && is_missing && own.estimates[row].is_nan() {
                let (estimate, reach) = estimate(identity, block, checked, row);
                let (own, limits) = (&mut checked.channels[channel], identity.channel.limits);
                own.estimates[row] = if reach.is_nan() { f64::NAN } else { limits.clamp(estimate) };
                (own.below[row], own.above[row]) = (reach as f32, reach as f32);
            }
        }
    }
}

/// The weighted mean of the neighbours' readings, and half the prediction interval of one more station like them.
fn estimate(identity: &Identity, block: &Block, checked: &Checked, row: usize) -> (f64, f64) {
    let sound = || {
        let neighbours =
            identity.nearest.iter().map(|&(other, distance)| (other as usize, distance.powi(-2)));
        let usable = neighbours.filter(|&(other, _)| checked.channels[other].flags[row].is_usable());
        usable.map(|(other, weight)| (block.columns[other][row], weight))
    };
    let (count, weights) = (sound().count(), sound().map(|(_, weight)| weight).sum::<f64>());
    let estimate = sound().map(|(reading, weight)| reading * weight).sum::<f64>() / weights;
    let mean = sound().map(|(reading, _)| reading).sum::<f64>() / count as f64;
    let variance = sound().map(|(reading, _)| (reading - mean).powi(2)).sum::<f64>() / (count as f64 - 1.0);
    let leverage = sound().map(|(_, weight)| (weight / weights).powi(2)).sum::<f64>();
    (estimate, STUDENT[count] * (variance * (1.0 + leverage)).sqrt())
}
