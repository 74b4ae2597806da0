//! The excursion test: readings that leap far out of the channel's climatology, and return.
//!
//! Floods and smoke go far too, but they build up or die away. A fault has sharp edges.

use sensemble_core::stats;

use crate::network::Flag;
use crate::network::faults::{
    Baseline, Evidence, Finding, Nature, POLICY, Run, Stretch, Test, Trust, process, runs::spans,
};

/// Whether `value` is far enough out to be part of an excursion.
#[inline(always)]
pub fn is_outside(value: f64, baseline: &Baseline) -> bool {
    let margin = POLICY.outside * baseline.width();
    (value < baseline.low - margin) | (value > baseline.high + margin)
}

/// How far `value` is beyond the bulk, in multiples of what real events reach.
fn distance(value: f64, baseline: &Baseline) -> f64 {
    let reach = match () {
        () if baseline.is_bursty && value > baseline.centre => POLICY.burst_reach,
        () if baseline.has_long_tail_towards(value) => POLICY.long_tail_reach,
        () => POLICY.reach,
    };
    baseline.beyond(value) / reach
}

/// The evidence against readings around `level`, of which so many edges are `sharp`.
pub fn evidence(level: f64, sharp: usize, is_brief: bool, baseline: &Baseline, nature: &Nature) -> Evidence {
    let is_real = process::could_reach(level, is_brief, baseline, nature);
    let strength = match sharp {
        2 => distance(level, baseline),
        // It may be a change of level, or an event that began at once.
        1 if nature.is_inert() || process::is_absurd(level, baseline) => {
            distance(level, baseline) / POLICY.one_edge
        }
        _ => 0.0,
    };
    Test::Excursion.finds(strength as f32, !is_real)
}

fn examine(stretch: Stretch, baseline: &Baseline, nature: &Nature) -> Option<Finding> {
    let (level, [before, after]) = (stats::median(stretch.values())?, stretch.sides());
    let from = before.or(after)?;
    let is_brief = stretch.inside.len() <= POLICY.longest_spike;
    let way = (level - from).abs().max(after.map_or(0.0, |after| (level - after).abs()));
    // Where the record begins or ends there is no edge to see.
    let sharp = stretch
        .edges()
        .iter()
        .filter(|edge| edge.map_or(is_brief, |edge| edge >= POLICY.sharp * way))
        .count();
    // A failing sensor may creep out of the bulk, and then leap about.
    let leaps =
        || stretch.inside.windows(2).any(|two| (two[1].value - two[0].value).abs() >= (level - from).abs());
    let sharp = if sharp == 0 { usize::from(leaps()) } else { sharp };
    let mut evidence = evidence(level, sharp, is_brief, baseline, nature);
    // The very last readings may be the start of a new level.
    if after.is_none() && stretch.readings() as usize <= POLICY.longest_spike {
        evidence.conclusive = process::is_beyond_reason(level, baseline, nature);
    }
    let is_ordinary = baseline.rests_at(level) || process::may_cross_north([from, level], baseline, nature);
    (!is_ordinary).then(|| Finding { leap: Some([from, level]), ..Finding::new(stretch.rows(), evidence) })
}

/// A finding for each time that the channel is outside its bulk, however weak the evidence.
pub fn scan(runs: &[Run], baseline: &Baseline, nature: &Nature) -> Vec<Finding> {
    let outside = spans(runs, |run| is_outside(run.value, baseline));
    outside.filter_map(|span| examine(Stretch::of(runs, span), baseline, nature)).collect()
}

/// A sensor that has just failed, or is about to, gets no benefit of the doubt: an excursion close to a lasting
/// failure, or to another such excursion, is part of it.
pub fn join_failures(findings: &mut [Finding], trust: &Trust) {
    let lasts =
        |f: &&Finding| f.flag(trust) == Some(Flag::Failed) && f.rows.len() >= POLICY.shortest_flat as usize;
    let failures: Vec<_> = findings.iter().filter(lasts).map(|failure| failure.rows.clone()).collect();
    let mut excursions: Vec<_> =
        findings.iter_mut().filter(|finding| finding.test() == Test::Excursion).collect();
    for failure in failures {
        let split = excursions.partition_point(|excursion| excursion.rows.start < failure.start);
        let (earlier, later) = excursions.split_at_mut(split);
        for side in [&mut earlier.iter_mut().rev() as &mut dyn Iterator<Item = _>, &mut later.iter_mut()] {
            let mut reached = failure.clone();
            for excursion in side {
                let apart = excursion
                    .rows
                    .start
                    .max(reached.start)
                    .saturating_sub(excursion.rows.end.min(reached.end));
                if apart > POLICY.aftermath.min(failure.len()) {
                    break;
                }
                reached = reached.start.min(excursion.rows.start)..reached.end.max(excursion.rows.end);
                excursion.evidence =
                    Test::Excursion.finds(excursion.evidence.strength.max(POLICY.failing), true);
            }
        }
    }
}
