//! A morph agent: the correlations of two channels' anomalies, as a moving average over windows, with Fisher's z-test.

use sensemble_core::kernels;
use serde::{Deserialize, Serialize};

use super::anomalies::{self, Anomalies};
use crate::network::identity::Identity;

/// The z-score that a link needs to count, and in a large network to be kept.
pub const PLAUSIBLE: f32 = 3.0;
/// A link needs this many joint readings in a window.
const FEWEST_READINGS: f32 = 8.0;
/// A link is close from the first correlation on, and tight from the second.
const CLOSE: f32 = 0.6;
const TIGHT: f32 = 0.8;
/// A close link has broken if a window shows less than this share of it.
const BROKEN: f32 = 0.3;
/// A window that breaks a tight link is most likely spoilt by a fault, and counts for this share of another.
const SPOILT: f32 = 0.25;
/// A tight relation is new if less than this share of it was there before.
const NEW: f32 = 0.4;

/// How one channel moves with another, beyond the daily cycle.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Link {
    pub other: u32,
    /// The correlation of their levels.
    pub level: f32,
    /// The correlation of their changes from step to step.
    pub change: f32,
    /// How much of their difference is left a step later.
    pub persistence: f32,
    /// How much smoother one is than the other.
    pub acf_distance: f32,
    /// Fisher's z of the correlation, in standard errors.
    pub(super) z_score: f32,
    /// The same with its sign, and its variance by chance, which falls from one as windows are averaged.
    signed_z: f32,
    pub(super) z_variance: f32,
    /// The joint readings behind it, each window's by its share.
    weight: f32,
    /// Whether one is an exact function of the other.
    pub copy: bool,
    /// Whether their units and values allow them to measure one quantity.
    pub comparable: bool,
    /// Whether their names say that they do not. Then one may cast doubt on the other, but never overrule it.
    pub distinct: bool,
    /// Whether the latest window did not bear it out, as when one of the two is faulty. Then only groups heed it.
    pub(super) dormant: bool,
    /// Whether that window spoke against it, and did not just lack readings.
    pub(super) broken: bool,
}

/// What a window shows of one of a link's channels.
#[derive(Clone, Copy)]
pub struct End<'a> {
    pub anomalies: &'a Anomalies,
    pub scores: &'a [f32],
    pub identity: &'a Identity,
}

impl Link {
    /// The link to the channel `other` in one window, which counts for the share `rate` of all that is known.
    pub(super) fn measure(other: u32, from: End, to: End, rate: f32) -> Option<Self> {
        let (a, b) = (from.anomalies, to.anomalies);
        let (level, count) = kernels::correlation(&a.levels, &b.levels);
        let (change, changes) = kernels::correlation(&a.changes, &b.changes);
        let persistence = a.persistence(b, level, change);
        let z_score = |r: f32, count: f32| r.clamp(0.0, 0.9999).atanh() * (count - 3.0).max(0.0).sqrt();
        // Slow channels prove little by their levels, and noisy ones little by their changes.
        let z_score = z_score(level.abs(), count / a.autocorrelation_time(b, persistence))
            .max(z_score(change * level.signum(), changes / 2.0));
        (count >= FEWEST_READINGS).then(|| Self {
            other,
            level,
            change,
            persistence,
            acf_distance: a.acf_distance(b),
            z_score,
            signed_z: z_score.copysign(level),
            z_variance: 1.0,
            weight: rate * count,
            copy: level.abs() > TIGHT && anomalies::are_copies(from.scores, to.scores, level.signum()),
            comparable: a.is_switch == b.is_switch && from.identity.is_comparable_to(to.identity),
            distinct: from.identity.is_distinct_from(to.identity),
            dormant: false,
            broken: false,
        })
    }

    /// A newcomer, taken to have been no closer than the `weakest` link in the past, unless it is far closer now.
    pub(super) fn doubted(self, weakest: f32, rate: f32) -> Self {
        if !(weakest..=2.0 * weakest).contains(&self.level.abs()) {
            return self;
        }
        let level = (weakest + rate * (self.level.abs() - weakest)).copysign(self.level);
        Self { level, weight: self.weight / rate, ..self }
    }

    /// Its z-score over all windows together. A slow relation may show in none of them alone.
    pub(super) fn lifelong_z(&self) -> f32 {
        self.z_score.max(self.signed_z.abs() / self.z_variance.sqrt())
    }

    /// Whether it rests on no more than two windows' worth.
    pub(super) fn is_young(&self) -> bool {
        self.z_variance >= 0.5
    }

    pub(super) fn is_plausible(&self) -> bool {
        self.z_score > PLAUSIBLE
    }

    /// The link after a window, in which it may not have been possible to measure it.
    pub(super) fn moved_to(&self, new: Option<Self>, rate: f32) -> Option<Self> {
        let past = (1.0 - rate) * self.weight;
        let Some(new) = new else {
            return (past > 0.0).then_some(Self { dormant: true, broken: false, weight: past, ..*self });
        };
        let is_tight = |link: &Self| link.level.abs() > TIGHT && link.is_plausible();
        if past == 0.0 || is_tight(&new) && self.level / new.level < NEW {
            return Some(new);
        }
        let is_broken = self.level.abs() > CLOSE && new.level / self.level < BROKEN;
        let added = new.weight * if is_broken && is_tight(self) { SPOILT } else { 1.0 };
        let rate = added / (past + added);
        let towards = |old: f32, new: f32| old + rate * (new - old);
        Some(Self {
            level: towards(self.level, new.level),
            change: towards(self.change, new.change),
            persistence: towards(self.persistence, new.persistence),
            acf_distance: towards(self.acf_distance, new.acf_distance),
            z_score: towards(self.z_score, new.z_score),
            signed_z: towards(self.signed_z, new.signed_z),
            z_variance: (1.0 - rate).powi(2) * self.z_variance + rate * rate,
            weight: past + added,
            dormant: is_broken,
            broken: is_broken,
            ..new
        })
    }
}
