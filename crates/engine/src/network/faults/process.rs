//! The case for the defence: what the process itself can do. Such readings are never replaced.

use super::{Baseline, Finding, Nature, POLICY, Test};

/// A state with this share of the other's level, or less, is a machine that is off or idle.
const IDLE: f64 = 0.35;
/// No machine runs at this many times its idle level.
const GREATEST_LOAD: f64 = 1e4;
/// Leaps within this factor of each other are of one size, and within this one of one family.
const SAME_SIZE: f64 = 1.5;
const SAME_FAMILY: f64 = 3.0;
/// A channel has made a leap too if it moved this share as far, each in its own widths.
pub const SHARED: f64 = 0.3;

/// Whether `value` is beyond any real event, and beyond a machine that stops or works harder.
pub fn is_absurd(value: f64, baseline: &Baseline) -> bool {
    baseline.beyond(value) > POLICY.absurd && !is_within_load(value, baseline)
}

/// Whether a machine could stop or work harder so as to give `value`.
pub fn is_within_load(value: f64, baseline: &Baseline) -> bool {
    let (least, most) = (baseline.low.min(0.0), baseline.high.max(0.0));
    (SAME_FAMILY * least - baseline.width()..=SAME_FAMILY * most + baseline.width()).contains(&value)
}

/// Whether a machine that idles could start so as to give `value`.
fn could_start(value: f64, baseline: &Baseline) -> bool {
    is_within_load(value, baseline) || (0.0..GREATEST_LOAD * baseline.high).contains(&value)
}

/// Whether the process could have leapt to `value` and back, briefly or for long, as far as the channel can tell.
pub fn could_reach(value: f64, is_brief: bool, baseline: &Baseline, nature: &Nature) -> bool {
    match () {
        () if nature.is_inert() => false,
        () if nature.is_switched() => could_start(value, baseline),
        () => is_within_load(value, baseline) && !(is_brief && baseline.wanders()),
    }
}

/// Whether a leap to `value` is a fault whatever comes next.
pub fn is_beyond_reason(value: f64, baseline: &Baseline, nature: &Nature) -> bool {
    let may_be_idling = nature.is_switched() || (nature.quantity.is_none() && !baseline.wanders());
    match () {
        () if nature.is_inert() => baseline.beyond(value) > POLICY.inert_reach,
        () => is_absurd(value, baseline) && !(may_be_idling && could_start(value, baseline)),
    }
}

/// Whether a leap could be a direction's turn through north, on a channel that is not known to be one.
pub fn may_cross_north([from, to]: [f64; 2], baseline: &Baseline, nature: &Nature) -> bool {
    let on_compass = |value: f64| value > 0.0 && value <= 360.0;
    nature.quantity.is_none()
        && on_compass(from)
        && on_compass(to)
        && (to - from).abs() > 300.0
        && baseline.width() > 45.0
}

/// Whether a leap is from idling to work, or back.
fn is_switching([from, to]: [f64; 2]) -> bool {
    from.abs().min(to.abs()) <= IDLE * from.abs().max(to.abs())
        && to.abs() < GREATEST_LOAD * from.abs().max(1.0)
}

/// What the `others` among a channel's leaps say of one: whether the evidence against it stands, and whether
/// it can still be conclusive. Repeated leaps of one size are a switched load, and leaps of many sizes are
/// the peaks of a price or of dust. An error code repeats too, but to the last digit. No more
/// leaps are asked for than can be `remembered`.
pub fn recurrence(
    leap: [f64; 2],
    is_brief: bool,
    others: impl Iterator<Item = [f64; 2]>,
    remembered: usize,
    nature: &Nature,
) -> (bool, bool) {
    let ([from, to], mut alike, mut family) = (leap, 0, 0);
    for [start, level] in others.filter(|other| other[1] != to || to == 0.0) {
        let ratio = (level - start) / (to - from);
        alike += usize::from((SAME_SIZE.recip()..SAME_SIZE).contains(&ratio));
        family += usize::from((SAME_FAMILY.recip()..SAME_FAMILY).contains(&ratio));
    }
    if nature.is_inert() {
        // Only a heater does this to air or water.
        let is_heated =
            nature.quantity == Some(sensemble_core::Quantity::Temperature) && to > from && !is_brief;
        return (!is_heated || alike < POLICY.switchings, true);
    }
    let is_habit = if is_switching(leap) {
        alike >= POLICY.switchings
    } else {
        alike >= POLICY.recurrences.min(remembered)
    };
    (!is_habit, !(to > from && family >= 1))
}

/// Weighs each of a channel's leaps by the others.
pub fn excuse_recurrences(findings: &mut Vec<Finding>, nature: &Nature) {
    /// Only so many neighbours in time are asked, so that the cost stays linear.
    const NEIGHBOURS: usize = 128;
    let is_leap = |finding: &Finding| finding.leap.is_some() && finding.evidence.strength >= POLICY.faintest;
    let mut leaps: Vec<_> =
        findings.iter().filter(|f| is_leap(f)).filter_map(|f| Some((f.rows.start, f.leap?))).collect();
    // Several tests may have seen one leap.
    leaps.sort_by_key(|leap| leap.0);
    leaps.dedup_by_key(|leap| leap.0);
    findings.retain_mut(|finding| {
        let Some(leap) = finding.leap.filter(|_| is_leap(finding)) else { return true };
        let at = leaps.partition_point(|leap| leap.0 < finding.rows.start);
        let near = leaps[at.saturating_sub(NEIGHBOURS / 2)..].iter().take(NEIGHBOURS);
        let others = near.filter(|leap| leap.0 != finding.rows.start).map(|leap| leap.1);
        let is_brief = finding.test() == Test::Spike || finding.rows.len() <= POLICY.longest_spike;
        let (stands, conclusive) = recurrence(leap, is_brief, others, NEIGHBOURS, nature);
        finding.evidence.conclusive &= conclusive;
        stands
    });
}
