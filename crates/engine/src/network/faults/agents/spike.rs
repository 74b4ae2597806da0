//! The spike test: a few values that leap away from both neighbours, far against the bulk and the steps around.

use crate::network::faults::{Baseline, Evidence, Finding, Nature, POLICY, Run, Stretch, Test, process};

/// The lower flank of a spike is at least this share of the higher. Else it is a step.
const SYMMETRY: f64 = 0.4;
/// However quiet its surroundings, a channel is taken to be this share as rough as its large steps.
const LARGE_STEP_SHARE: f64 = 0.2;

/// The least height at which a spike could be evidence.
pub fn least_height(baseline: &Baseline) -> f64 {
    f64::from(POLICY.faintest) * (POLICY.prominence * baseline.width() * least_roughness(baseline)).sqrt()
}

fn least_roughness(baseline: &Baseline) -> f64 {
    baseline.step.max(LARGE_STEP_SHARE * baseline.large_step)
}

/// The evidence against a stretch with at least one side.
pub fn evidence(stretch: Stretch, baseline: &Baseline, nature: &Nature) -> Evidence {
    let ([before, after], value) = (stretch.sides(), stretch.first().value);
    let side = before.or(after).unwrap_or(value);
    let sign = (value - side).signum();
    let extent = |values: &mut dyn Iterator<Item = f64>| {
        values.fold((f64::MAX, f64::MIN), |(low, high), v| (low.min(sign * v), high.max(sign * v)))
    };
    let (inside, sides) = (extent(&mut stretch.values()), extent(&mut before.into_iter().chain(after)));
    let height = inside.0 - sides.1;
    let is_brief = stretch.readings() as f32 <= POLICY.longest_spike as f32 * baseline.hold;
    let is_ordinary = (baseline.is_bursty && (sign > 0.0 || value == 0.0 && !nature.is_total))
        || (baseline.rests_at(value) && !nature.is_total)
        || process::may_cross_north([side, value], baseline, nature);
    if height < SYMMETRY * (inside.1 - sides.0) || !is_brief || is_ordinary {
        return Test::Spike.doubts(0.0);
    }
    // Much can happen during a gap.
    let roughness =
        stretch.roughness().max(least_roughness(baseline)) * f64::from(stretch.gap() / 2 + 1).sqrt();
    let strength = height / (POLICY.prominence * baseline.width() * roughness).sqrt();
    Test::Spike.finds(strength as f32, !process::could_reach(value, true, baseline, nature))
}

pub fn scan(runs: &[Run], baseline: &Baseline, nature: &Nature) -> Vec<Finding> {
    let (mut findings, mut start, least) = (Vec::new(), 0, least_height(baseline));
    while let Some(skipped) =
        runs[start..].windows(2).position(|two| (two[1].value - two[0].value).abs() > least)
    {
        start += skipped + 1;
        let spike = (start + 1..runs.len().min(start + 1 + POLICY.longest_spike)).find_map(|end| {
            let stretch = Stretch::of(runs, start..end);
            let evidence = evidence(stretch, baseline, nature);
            let leap = Some([runs[start - 1].value, runs[start].value]);
            (evidence.strength >= POLICY.faintest)
                .then(|| (end, Finding { leap, ..Finding::new(stretch.rows(), evidence) }))
        });
        if let Some((end, finding)) = spike {
            findings.push(finding);
            start = end;
        }
    }
    findings
}
