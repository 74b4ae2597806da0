//! The attenuated signal test: a sensor that leaps to a level, only trembles there, and leaps away again.

use sensemble_core::stats;

use crate::network::faults::{Baseline, Finding, Nature, POLICY, Run, Stretch, Test};

/// The leap is at least this many widths, and the trembling at most this share of it.
const LEAST_LEAP: f64 = 0.3;
const TREMBLE: f64 = 0.2;
/// Its steps are less than this share of the channel's usual ones.
const ATTENUATED: f64 = 0.4;

pub fn scan(runs: &[Run], baseline: &Baseline, nature: &Nature) -> Vec<Finding> {
    let (mut findings, mut start, least) = (Vec::new(), 0, LEAST_LEAP * baseline.width());
    while let Some(skipped) =
        runs[start..].windows(2).position(|two| (two[1].value - two[0].value).abs() > least)
    {
        start += skipped + 1;
        let leap @ [from, level] = [runs[start - 1].value, runs[start].value];
        let band = TREMBLE * (level - from).abs().min(baseline.width());
        let end =
            start + runs[start..].iter().take_while(|run| (run.value - level).abs() < band).count().max(1);
        let stretch = Stretch::of(runs, start..end);
        // A return from a leap is a leap too, but it leads to where the channel usually is.
        let is_unusual = (level - baseline.centre).abs() > (from - baseline.centre).abs();
        let leaps_back = stretch.sides()[1].is_some_and(|to| (level - to) / (level - from) > POLICY.sharp);
        // A process that is moved to another level is as lively there as before.
        let steps = stretch.inside.windows(2).map(|two| (two[1].value - two[0].value).abs());
        if is_unusual && leaps_back && stats::mean(steps) < ATTENUATED * baseline.step {
            let may_saturate = baseline.end_at(level).is_some();
            let patience = if may_saturate { POLICY.habit_multiple } else { 1.0 };
            let strength = stretch.inside.len() as f32 / (patience * POLICY.shortest_tremble);
            let evidence = Test::AttenuatedSignal.finds(strength, nature.is_inert() && !may_saturate);
            findings.push(Finding { leap: Some(leap), ..Finding::growing(stretch.rows(), evidence) });
        }
        start = end - 1;
    }
    findings
}
