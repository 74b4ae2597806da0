//! A fault that peers have shown, while it lasts: how bad it is, and when it is over.

use serde::{Deserialize, Serialize};

use super::{case::Case, model::ChannelModel, watch::Observation};
use crate::network::{
    Fault,
    faults::{
        Evidence, POLICY, Standing, Test,
        agents::residual::{self, FAMILIAR, increment},
    },
};

/// With peers to ask, a jump is kept from them for this many readings, until the CUSUM can decide.
const LONGEST_JUMP: usize = 16;
/// The weight of each reading in the recent error.
const RECENT: f32 = 0.125;
/// An error that falls to this share in one step has snapped back.
const SNAP: f32 = 0.25;
/// This much less keeps a fault open than it took to declare it.
const HYSTERESIS: f32 = 1.25;
/// A drift is given this many times as long to settle, to show whether it goes on.
const DRIFT_PATIENCE: usize = 4;

/// What one reading says.
#[derive(Default)]
pub struct Signs {
    /// The residual and its roughness, in tolerances.
    pub ratios: [f32; 2],
    /// How far off the peers are themselves.
    pub unrest: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Departure {
    pub case: Case,
    pub readings: usize,
    /// The CUSUM statistic for its end.
    recovery: f32,
    /// Whether it began with a jump. The world drifts apart smoothly.
    pub abrupt: bool,
    /// Whether it is no fault after all, but a repair or an order, which the model has yet to learn.
    pub is_excused: bool,
    /// Whether any of its readings has been flagged.
    pub is_flagged: bool,
    /// Whether the last reading was proved wrong.
    pub is_proved: bool,
    /// The last error and the recent ones, in tolerances.
    error: f32,
    severity: f32,
}

impl Departure {
    pub fn new(case: Case, abrupt: bool, is_excused: bool) -> Self {
        let severity = POLICY.severe;
        Self {
            case,
            readings: 0,
            recovery: 0.0,
            abrupt,
            is_excused,
            is_flagged: false,
            is_proved: true,
            error: 0.0,
            severity,
        }
    }

    pub fn is_reported(&self) -> bool {
        self.is_flagged && !self.is_excused
    }

    pub fn is_spike(&self) -> bool {
        self.case.test == Test::Spike
    }

    /// Whether the channel's readings are kept from its neighbours, whatever each one looks like.
    pub fn withholds(&self, standing: Standing) -> bool {
        // Partners who disagree must go on seeing each other, or they would never agree again.
        let is_disagreement = standing == Standing::Paired && self.case.test == Test::Residual;
        !(self.is_spike() || is_disagreement)
    }

    /// Whether one more jump would still be part of a spike.
    pub fn admits_jump(&self, standing: Standing) -> bool {
        self.is_spike()
            && self.readings < if standing == Standing::Paired { POLICY.longest_spike } else { LONGEST_JUMP }
    }

    /// Weighs a reading, and says whether the fault is over.
    pub fn is_ended_by(&mut self, seen: &Observation, signs: &Signs) -> bool {
        let ratio = if self.case.test == Test::Noise { signs.ratios[1] } else { signs.ratios[0].abs() };
        let snapped_back = ratio < 1.0 && SNAP * std::mem::replace(&mut self.error, ratio) > 1.0;
        self.error = ratio;
        self.severity += RECENT * (ratio.min(POLICY.gross) - self.severity);
        match self.case.test {
            Test::Spike => seen.jump == 0.0,
            // The world may pass by the value that a sensor is stuck at.
            _ if seen.repeats && self.case.tally.is_repeating() => {
                self.recovery = 0.0;
                false
            }
            Test::Residual if snapped_back => true,
            _ => {
                self.recovery = (self.recovery - increment(HYSTERESIS * ratio)).max(0.0);
                self.recovery > POLICY.recovery_threshold
            }
        }
    }

    /// Whether one that `seen` ends is worth an episode.
    pub fn was_real(&self, seen: &Observation, model: &ChannelModel) -> bool {
        let has_returned = self.case.has_returned(seen.reading, model.profile.reading(seen.expected));
        self.is_reported() && (!self.is_spike() || (has_returned && !seen.repeats))
    }

    /// Counts a reading in, and gives the evidence against it.
    pub fn weigh(&mut self, seen: &Observation, signs: &Signs, model: &ChannelModel) -> Evidence {
        self.readings += 1;
        if self.recovery == 0.0 {
            self.case.last = seen.now.time;
            self.case.tally.add(seen.reading, model.profile.reading(seen.expected));
        }
        // While peers are off themselves, or where the model has hardly seen them, they prove only a gross error.
        let is_familiar = signs.unrest < POLICY.severe && seen.expected.abs() < FAMILIAR;
        let error = signs.ratios[0].abs();
        let vouched = model.standing == Standing::Vouched && (is_familiar || error > POLICY.gross);
        let (severity, conclusive) = if self.is_spike() {
            (seen.jump, vouched && (self.is_proved || seen.jump > POLICY.gross))
        } else {
            (self.severity.min(error), vouched && self.abrupt)
        };
        let evidence = residual::evidence(self.case.test, severity / POLICY.live_margin, conclusive);
        self.is_proved = conclusive && evidence.strength >= POLICY.failing;
        evidence
    }

    /// Whether it has lasted long enough to be the sensor's new normal, unless it is proved wrong.
    pub fn has_settled(&self, standing: Standing) -> bool {
        match self.case.tally.diagnose(self.case.test, false).0 {
            _ if self.is_excused => self.readings >= POLICY.settling / DRIFT_PATIENCE,
            Fault::Stuck => false,
            Fault::Drift if standing == Standing::Vouched => {
                self.readings >= DRIFT_PATIENCE * POLICY.settling
            }
            _ => self.readings >= POLICY.settling,
        }
    }
}
