//! The flat line test: one value, for longer than the channel's pace and habit allow.
//!
//! Length alone proves nothing, as soil under snow and coarse meters are rightly still for weeks. What counts is how
//! many changes the run has missed, at the pace that the channel kept just before and after it.

use sensemble_core::Quantity;

use super::excursion::is_outside;
use crate::network::faults::{Baseline, Evidence, Nature, POLICY, Run, Stretch, Test, process};

/// A step of this many usual ones is a jump, such as a frozen sensor makes when it catches up.
const JUMP_STEPS: f64 = 4.0;
/// The most changes that one reading counts for.
const FASTEST_PACE: f32 = 3.0;

/// One run, as the test sees it.
#[derive(Clone, Copy, Debug)]
pub struct FlatLine {
    /// The changes that it has missed.
    pub missed: f32,
    /// The length of a long run of such a value.
    pub habit: f32,
    /// Whether a sound sensor may rest there: in the dark, at zero, or at the end of its scale.
    pub is_resting: bool,
    is_nightly: bool,
    /// A vane stands still in a calm, and a machine may idle at a level of its own.
    could_be_real: bool,
    length: f32,
}

impl FlatLine {
    /// Measures a stretch of one run. It `is_recurring` if another long run had the same value.
    pub fn of(stretch: Stretch, is_recurring: bool, baseline: &Baseline, nature: &Nature) -> Self {
        let Run { value, count, .. } = *stretch.first();
        let [before, after] = [stretch.before, stretch.after].map(|side| pace(side, baseline));
        let jumps = stretch.edges().iter().flatten().any(|&edge| edge > JUMP_STEPS * baseline.step);
        let pace = if jumps { before.max(after) } else { before.min(after) };

        let end = baseline.end_at(value);
        let rest = baseline.rest_at(value);
        let revisits = stretch.before.iter().chain(stretch.after).filter(|run| run.value == value).count();
        // Nothing lies beyond a value at which a sensor clips.
        let outwards = (value - baseline.centre).signum();
        let is_extreme =
            stretch.before.iter().chain(stretch.after).all(|run| (run.value - value) * outwards <= 0.0);
        let is_limit = match value {
            // Air and water come to zero gradually, and a dead sensor at once.
            0.0 => !(nature.is_inert() && jumps && rest.is_none()),
            _ => [nature.limits.min, nature.limits.max].contains(&Some(value)),
        };
        // A sensor that glides to an end of its range may have clipped there.
        let may_clip = !jumps && (end.is_some() || baseline.beyond(value) > 0.0);
        Self {
            // A sensor that keeps coming back to a value may well stay there.
            missed: count as f32 * pace.max(0.0) / revisits.max(1) as f32,
            habit: habit(value, baseline),
            is_resting: rest.is_some_and(|rest| rest.is_nightly || is_extreme || is_limit)
                || (may_clip && is_recurring)
                || (end.is_some() && (is_limit || (is_extreme && (is_recurring || revisits >= 2)))),
            is_nightly: rest.is_some_and(|rest| rest.is_nightly),
            could_be_real: nature.is_direction
                || may_clip
                || (is_outside(value, baseline) && process::could_reach(value, true, baseline, nature)),
            length: count as f32,
        }
    }

    /// The changes that it has missed within so many of its `readings`.
    pub fn missed_within(&self, readings: u32) -> f32 {
        self.missed * (readings as f32 / self.length).min(1.0)
    }

    /// `peers_moved` says whether the channel's like went on changing meanwhile.
    pub fn evidence(&self, nature: &Nature, peers_moved: impl FnOnce() -> bool) -> Evidence {
        let strength =
            (self.missed / POLICY.missed_changes).min(self.length / (POLICY.habit_multiple * self.habit));
        if !self.is_resting || strength < POLICY.faintest {
            return Test::FlatLine.finds(strength, !self.could_be_real);
        }
        let (is_sunlight, witnessed) = (nature.quantity == Some(Quantity::Radiation), peers_moved());
        if self.is_nightly {
            Test::FlatLine.finds(strength, is_sunlight || (witnessed && !nature.is_switched()))
        } else {
            // Dry spells and idle machines last as long as they like.
            Test::FlatLine.doubts(if witnessed { strength / POLICY.failing } else { 0.0 })
        }
    }
}

/// Whether a run is too short to be worth measuring.
#[inline]
pub fn is_habitual(run: &Run, baseline: &Baseline) -> bool {
    (run.count as f32) < POLICY.faintest * POLICY.habit_multiple * habit(run.value, baseline)
}

fn habit(value: f64, baseline: &Baseline) -> f32 {
    baseline.rest_at(value).map_or(baseline.habit, |rest| rest.habit.max(baseline.habit))
}

/// The evidence against a run of `count` readings of a channel that has hardly ever changed.
pub fn never_moved(count: u32, nature: &Nature) -> Evidence {
    use Quantity::{Conductivity, DewPoint, Humidity, Oxygen, Radiation, Temperature, WindSpeed};
    let is_restless = matches!(
        nature.quantity,
        Some(Temperature | DewPoint | Humidity | WindSpeed | Radiation | Conductivity | Oxygen)
    );
    Test::FlatLine.doubts(if is_restless { count as f32 / POLICY.never_moved } else { 0.0 })
}

/// The changes per reading along `runs`; NaN if they are too few. Flicker between two neighbouring values is none.
fn pace(runs: &[Run], baseline: &Baseline) -> f32 {
    let (low, high) =
        runs.iter().fold((f64::MAX, f64::MIN), |(low, high), run| (low.min(run.value), high.max(run.value)));
    let covered = ((high - low) / baseline.resolution - 1.0) as f32;
    let readings: f32 = runs.iter().map(|run| run.count as f32).sum();
    if runs.len() < 3 { f32::NAN } else { covered.clamp(0.0, FASTEST_PACE * runs.len() as f32) / readings }
}
