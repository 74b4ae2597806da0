//! The noise test: a Bernoulli CUSUM of zigzags that are far larger than the channel's own.

use serde::{Deserialize, Serialize};

use crate::network::faults::{Baseline, Evidence, Finding, Nature, POLICY, Run, Test, baseline::zigzag};

/// The zigzag that counts. Gusts, storms and sunflecks are no noise, so a channel with a long upper tail has none.
pub fn limit(baseline: &Baseline, nature: &Nature) -> f64 {
    let limit = (POLICY.zigzag_multiple * baseline.zigzag.max(baseline.resolution))
        .max(POLICY.zigzag_widths * baseline.width());
    let is_gusty = baseline.is_bursty || baseline.has_long_tail_towards(baseline.high);
    if nature.is_direction || is_gusty { f64::MAX } else { limit }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Zigzags {
    /// The CUSUM statistic, and its greatest value since it was zero.
    statistic: f32,
    peak: f32,
}

impl Zigzags {
    /// Takes in the last three values, and says whether the statistic is at a new peak.
    #[inline(always)]
    pub fn add(&mut self, values: [f64; 3], limit: f64) -> bool {
        self.statistic += f32::from(zigzag(values) > limit) - POLICY.zigzag_share;
        if self.statistic <= (self.peak - POLICY.recovery_threshold).max(0.0) {
            *self = Self::default();
        }
        let rises = self.statistic > self.peak;
        self.peak = self.peak.max(self.statistic);
        rises
    }

    #[inline(always)]
    pub fn is_quiet(&self) -> bool {
        self.peak == 0.0
    }

    pub fn evidence(&self) -> Evidence {
        // Turbulence is noise too, so it takes peers to fail a reading.
        Test::Noise.doubts(self.peak / POLICY.zigzags)
    }
}

pub fn scan(runs: &[Run], baseline: &Baseline, nature: &Nature) -> Vec<Finding> {
    let (limit, mut findings, mut from) = (limit(baseline, nature), Vec::new(), 0);
    let values = |three: &[Run]| [0, 1, 2].map(|k| three[k].value);
    while let Some(skipped) = runs[from..].windows(3).position(|three| zigzag(values(three)) > limit) {
        let (start, mut zigzags, mut peak) = (from + skipped, Zigzags::default(), None);
        for (at, three) in (start..).zip(runs[start..].windows(3)) {
            from = at + 1;
            if zigzags.add(values(three), limit) {
                peak = Some((runs[start + 1].start as usize..three[1].end as usize, zigzags.evidence()));
            } else if zigzags.is_quiet() {
                break;
            }
        }
        findings.extend(
            peak.filter(|peak| peak.1.strength >= POLICY.faintest).map(|(r, e)| Finding::growing(r, e)),
        );
    }
    findings
}
