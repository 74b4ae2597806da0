//! Finds readings that leap away and come straight back.

use sensemble_core::{kernels, stats::Sample};

use super::{detect::Comparison, scan::Finding, track::Track};
use crate::network::{
    Flag,
    faults::{ABSURD, LONGEST_SPIKE, Standing, Symptom, WILD, spike_limit},
};

/// How far to each side we look for a spike's surroundings.
const AROUND: usize = 16;

pub fn spikes(track: &Track, comparison: &Comparison) -> Vec<Finding> {
    let residuals =
        kernels::zip(&track.scores, &comparison.expected, move |score, expected| score - expected);
    let usual = comparison.norms.step.max(track.profile.resolution);
    let least = spike_limit(0.7 * usual);
    let (mut findings, mut last, mut free) = (Vec::new(), 0.0, 0);
    for (row, &residual) in residuals.iter().enumerate().filter(|(_, residual)| !residual.is_nan()) {
        if (residual - std::mem::replace(&mut last, residual)).abs() > least && row >= free {
            let spike = (1..=LONGEST_SPIKE)
                .find_map(|width| examine(track, comparison, &residuals, row, width, usual));
            free = spike.as_ref().map_or(free, |spike| spike.rows.end + 1);
            findings.extend(spike);
        }
    }
    // A channel that does this often may be built that way, unless its peers say otherwise.
    if findings.len() > 4 + residuals.len() / 50 {
        findings.retain(|spike| track.standing == Standing::Vouched && spike.flag == Flag::Failed);
    } else if findings.len() > 1 && residuals.len() < 100 && track.standing == Standing::Alone {
        // A short record cannot tell a few doubtful leaps from the channel's habit.
        findings.retain(|spike| spike.flag == Flag::Failed);
    } else if findings.len() > 2 + residuals.len() / 200 && track.standing == Standing::Alone {
        findings
            .iter_mut()
            .filter(|spike| spike.severity < 100.0)
            .for_each(|spike| spike.flag = Flag::Suspect);
    }
    findings
}

fn examine(
    track: &Track,
    comparison: &Comparison,
    residuals: &[f32],
    start: usize,
    width: usize,
    usual: f32,
) -> Option<Finding> {
    let (rows, present) = (start..start + width, |row: &usize| !residuals[*row].is_nan());
    let (earlier, later) =
        (start.saturating_sub(AROUND)..start, rows.end..residuals.len().min(rows.end + AROUND));
    let sides = [earlier.clone().rev().find(present), later.clone().find(present)];
    let inside = residuals.get(rows.clone()).filter(|inside| inside.iter().all(|r| !r.is_nan()))?;

    // The smallest leap from any reading inside to either side, in the residual and in the reading itself.
    let sign = (inside[0] - residuals[sides[0].or(sides[1])?]).signum();
    let leap = |values: &[f32], side: usize| {
        rows.clone().map(|row| sign * (values[row] - values[side])).fold(f32::MAX, f32::min)
    };
    let leaps =
        sides.iter().flatten().map(|&side| leap(residuals, side).min(1.25 * leap(&track.scores, side)));
    let jump = leaps.fold(f32::MAX, f32::min);
    if jump < spike_limit(0.7 * usual) {
        return None;
    }

    let steps = |rows: std::ops::Range<usize>| {
        residuals[rows].windows(2).map(|pair| f64::from(pair[1] - pair[0]).abs())
    };
    let local =
        (0.7 * Sample::new(steps(earlier).chain(steps(later))).quantile(0.75) as f32).max(0.7 * usual);
    let side = sides[0].or(sides[1])?;
    let seen_by_peers = leap(&comparison.expected, side).max(0.0);
    // Much can happen during a gap, and a reading with only one side may be the start of something.
    let reach =
        sides.map(|side| side.map_or(AROUND, |side| side.abs_diff(start).saturating_sub(width - 1).max(1)));
    let doubt = if track.standing == Standing::Alone { (reach[0].max(reach[1]) as f32).sqrt() } else { 1.0 };
    let severity = jump / (doubt * spike_limit(local) + 3.0 * seen_by_peers);
    let shared = seen_by_peers > 0.3 * jump.min(8.0);
    // What only one side shows may be the return from that side's own leap.
    let returns = sides.contains(&None) && inside.iter().any(|residual| sign * residual < 0.5 * jump);
    // Prices, loads and dust have peaks of every size, and a fault stands apart from all else.
    let is_peak = || {
        let is_another =
            |&&score: &&f32| score > WILD && !(0.8..1.25).contains(&(score / track.scores[start]));
        sign > 0.0 && severity < ABSURD && track.scores.iter().filter(is_another).count() >= 3
    };
    // Without peers, a brief zero may be a machine that stopped.
    let proven = if comparison.vouches(track, &rows) {
        severity > 2.0
    } else {
        severity > 8.0 && track.readings[start] != 0.0 && !is_peak()
    };
    let flag = if proven { Flag::Failed } else { Flag::Suspect };
    (severity > 1.0 && !shared && !returns).then_some(Finding {
        rows,
        symptom: Symptom::Spike,
        detected: start,
        severity,
        flag,
    })
}
