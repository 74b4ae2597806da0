//! Spikes in the residual: smaller ones than a channel alone can show, since its peers say what the world did.

use std::ops::Range;

use sensemble_core::{
    kernels,
    stats::{self, Sample},
};

use super::{FAR, Residuals, jump_limit};
use crate::network::faults::{Evidence, Finding, POLICY, Test, process::SHARED};

/// How far to each side a spike's surroundings reach.
const AROUND: usize = 16;
/// The standard error of a residual, per usual step of it.
const ERROR_PER_STEP: f32 = 0.7;
/// The channel's own leap may be this much smaller than its residual's.
const OWN_LEAP: f32 = 1.25;
/// The lower flank is at least this share of the higher. A real event dies away more slowly than it came.
const SYMMETRY: f32 = 0.7;
/// Each score that the peers moved the same way raises the limit by this much.
const PEERS_MOVE: f32 = 3.0;
/// A channel has this share of spikes by nature, as sunflecks and gusts are, and its highest ones are the measure.
const NATURAL: f64 = 0.03;

pub fn scan(window: &Residuals) -> Vec<Finding> {
    let residuals = kernels::zip(window.scores, window.expected, |score, expected| score - expected);
    let steps = stats::positions(residuals.len() - 1, 256)
        .map(|row| f64::from(residuals[row + 1] - residuals[row]).abs());
    let large = Sample::new(steps).quantile(1.0 - 2.0 * NATURAL) as f32;
    let least =
        jump_limit(ERROR_PER_STEP * window.norms.step.max(window.resolution)).max(POLICY.jump_rarity * large);
    let (mut findings, mut last, mut free) = (Vec::new(), f32::NAN, 0);
    for (row, &residual) in residuals.iter().enumerate().filter(|(_, residual)| !residual.is_nan()) {
        if (residual - std::mem::replace(&mut last, residual)).abs() > least && row >= free {
            let examine = |end| Some(Finding::new(row..end, examine(window, &residuals, row..end, least)?));
            let spike = (row + 1..row + POLICY.longest_spike).find_map(examine);
            free = spike.as_ref().map_or(free, |spike| spike.rows.end + 1);
            findings.extend(spike);
        }
    }
    findings
}

fn examine(window: &Residuals, residuals: &[f32], rows: Range<usize>, least: f32) -> Option<Evidence> {
    let inside = residuals.get(rows.clone()).filter(|inside| inside.iter().all(|r| !r.is_nan()))?;
    let (earlier, later) =
        (rows.start.saturating_sub(AROUND)..rows.start, rows.end..residuals.len().min(rows.end + AROUND));
    let present = |row: &usize| !residuals[*row].is_nan();
    let sides = [earlier.clone().rev().find(present)?, later.clone().find(present)?];

    // The smallest leap from any reading inside to either side, in the residual and in the reading itself.
    let sign = (inside[0] - residuals[sides[0]]).signum();
    let leap = |values: &[f32], side: usize| {
        rows.clone().map(|row| sign * (values[row] - values[side])).fold(f32::MAX, f32::min)
    };
    let [before, after] = sides.map(|side| leap(residuals, side).min(OWN_LEAP * leap(window.scores, side)));
    let (jump, by_peers) = (before.min(after), leap(window.expected, sides[0]).max(0.0));
    if jump < least.max(SYMMETRY * before.max(after)) || f64::from(by_peers / jump.min(FAR)) > SHARED {
        return None;
    }
    let steps = |rows: Range<usize>| residuals[rows].windows(2).map(|two| f64::from(two[1] - two[0]).abs());
    let local = Sample::new(steps(earlier).chain(steps(later))).quantile(0.75) as f32;
    let strength = jump / (jump_limit(ERROR_PER_STEP * local).max(least) + PEERS_MOVE * by_peers);
    (strength >= POLICY.faintest).then(|| Test::Spike.finds(strength, window.are_vouched(&rows)))
}
